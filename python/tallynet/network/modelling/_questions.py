"""Questions about diagnosis and decisions. Each is a few ordinary queries."""

from __future__ import annotations

import copy
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any, Self, cast

import numpy as np

from tallynet import _core
from tallynet._support.arguments import probability, real
from tallynet._support.files import FilePath
from tallynet.errors import EvidenceError, ModelError
from tallynet.network._evidence import NamedEvidence, findings
from tallynet.network._queries import Names, Queries, call_on
from tallynet.network.fitting._fit import Fitting
from tallynet.network.modelling._diagnosis import Influences, Sensitivities, bits_between
from tallynet.network.modelling._strategy import Strategy

if TYPE_CHECKING:
    import pandas as pd


class Modelling(Queries, Fitting):
    """`options` are those of every query: `threads`, `memory`, `time_limit` and `progress`."""

    __slots__ = ()
    core: _core.Network

    def independent(self, a: Names, b: Names, given: Names = ()) -> bool:
        """Whether the arcs alone make `a` independent of `b`, given the others: d-separation."""
        return _core.independent(self.core, a, b, given)

    def value_of_information(
        self,
        target: str,
        evidence: NamedEvidence | None = None,
        costs: Mapping[str, float] | None = None,
        *,
        plot: FilePath | None = None,
        **options: Any,
    ) -> pd.Series[float]:
        """The bits that each unobserved variable would tell about the target, falling.

        With `costs`, only the variables that have one are ranked, by bits for each unit of cost.
        `plot` names a file for a bar chart.
        """
        import pandas as pd

        core = self.core
        target, known = self._target_and_findings(target, evidence)
        prices = (
            {core.name(core.index(name)): cost for name, cost in findings(costs)}
            if costs is not None
            else None
        )
        for name, cost in (prices or {}).items():
            if not 0 < real(f"the cost of {name!r}", cost) < np.inf:
                raise ModelError(f"the cost of {name!r} must be above 0, not {cost}")
        names = [
            name
            for name in (core.names() if prices is None else prices)
            if name != target and name not in known and not _is_decision(core, name)
        ]
        now = self.infer(known, [*names, target], **options)
        bits = np.zeros(len(now.probabilities))
        for state, chance in zip(now.states(target), now[target], strict=True):
            if chance > 0:
                then = self.infer(known | {target: state}, [*names, target], **options)
                bits += chance * bits_between(then.probabilities, now.probabilities)
        sums = np.add.reduceat(bits, now.offsets[:-1].astype(np.intp))[:-1].clip(0)
        if prices is not None:
            sums /= [prices[name] for name in names]
        unit = "bits" if prices is None else "bits per cost"
        ranking = pd.Series(sums, pd.Index(names, name="variable"), name=unit)
        ranking = ranking.sort_values(ascending=False, kind="stable")
        if plot is not None:
            from tallynet.network.plots._ranking import plot_ranges

            plot_ranges(ranking.index, 0, ranking, 0, f"{unit} about {target}", plot)
        return ranking

    def explain(
        self, target: str | tuple[str, object], evidence: NamedEvidence, **options: Any
    ) -> Influences:
        """How far each finding moved the answer, given all the others.

        `target` is a (variable, state) pair, or a variable, whose likeliest state is then taken.
        """
        pair = _pair("target", target) if isinstance(target, tuple | list) else None
        name, known = self._target_and_findings(pair[0] if pair else cast(str, target), evidence)
        now = self.infer(known, name, **options)
        state = int(now[name].argmax())
        if pair:
            state = self.core.state(self.core.index(name), pair[1])
        without = {
            finding: self.infer({k: v for k, v in known.items() if k != finding}, name, **options)[
                name
            ]
            for finding in known
        }
        return Influences.of(name, now.states(name), state, now[name], known, without)

    def sensitivity(
        self,
        of: tuple[str, object],
        evidence: NamedEvidence | None = None,
        spread: float = 0.1,
        **options: Any,
    ) -> Sensitivities:
        """The slope of P(variable = state | evidence) by each parameter, rows still summing to 1.

        The result also has the exact answers when a parameter p moves down and up by `spread` times
        the smaller of p and 1 - p.
        """
        of = _pair("of", of)
        found = _core.sensitivity(call_on(self.core, evidence, **options), *of)
        return Sensitivities.of(
            self.core, f"P({of[0]}={of[1]})", probability("spread", spread), *found
        )

    def decide(self, evidence: NamedEvidence | None = None, **options: Any) -> Strategy[Self]:
        """The policies with the greatest expected utility. A decision in the evidence is made.

        A decision knows the evidence, its parents, the decisions before it and their parents.
        """
        known = dict(findings({} if evidence is None else evidence))
        value, policies, core = _core.decide(call_on(self.core, known, **options))
        options.pop("progress", None)  # It belongs to this call, and might not pickle.
        return Strategy(value, self._with_core(core), policies, copy.copy(self), known, options)

    def _target_and_findings(
        self, target: str, evidence: NamedEvidence | None
    ) -> tuple[str, dict[str, Any]]:
        """Both by the variables' own names."""
        core = self.core
        given: Iterable[tuple[Any, Any]] = findings({} if evidence is None else evidence)
        known = {core.name(core.index(name)): value for name, value in given}
        name = core.name(core.index(target))
        if name in known:
            raise EvidenceError(f"the target {name!r} must not be among the findings")
        return name, known


def _pair(argument: str, given: object) -> tuple[str, object]:
    if not (isinstance(given, tuple | list) and len(given) == 2):
        raise EvidenceError(f"`{argument}` must be a (variable, state) pair, not {given!r}")
    return given[0], given[1]


def _is_decision(core: _core.Model, name: str) -> bool:
    return core.gate_kind(core.index(name)) == _core.GateKind.Decision
