"""What to observe next, and what an answer rests on. Each question is a few ordinary queries."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from tallynet import _core
from tallynet._support.arguments import probability, real
from tallynet._support.files import FilePath
from tallynet.errors import EvidenceError, ModelError
from tallynet.network._evidence import NamedEvidence, findings, variable_and_state
from tallynet.network._queries import Names, Queries, exact_query
from tallynet.network.modelling._rankings import Influences, Sensitivities

if TYPE_CHECKING:
    import pandas as pd


class Diagnosis(Queries):
    """`options` are those of every query: `threads`, `memory`, `time_limit` and `progress`."""

    __slots__ = ()

    def independent(self, a: Names, b: Names, given: Names | NamedEvidence = ()) -> bool:
        """Whether the graph alone makes `a` independent of `b` once `given` is observed.

        In a Bayesian network this is d-separation.
        """
        core = self.core
        for name, value in given.items() if isinstance(given, Mapping) else ():
            if core.finding(core.index(name), value)[0] < 0:
                raise EvidenceError(f"`given` must fix {name!r} in one state, not {value!r}")
        return _core.independent(core, a, b, given)

    def value_of_information(
        self,
        target: str,
        evidence: NamedEvidence | None = None,
        costs: Mapping[str, float] | None = None,
        *,
        plot: FilePath | None = None,
        **options: Any,
    ) -> pd.Series[float]:
        """The bits that each unobserved variable would tell about the target, most first.

        With `costs`, only the variables that have one are ranked, by bits for each unit of cost.
        `plot` names a file for a bar chart.
        """
        import pandas as pd

        core = self.core
        target, known = self._target_and_findings(target, evidence)
        prices = self._by_own_names(costs)
        for name, cost in prices.items():
            if not 0 < real(f"the cost of {name!r}", cost) < np.inf:
                raise ModelError(f"the cost of {name!r} must be above 0, not {cost}")
        names = [
            name
            for name in (core.names() if costs is None else prices)
            if name != target and name not in known and not _is_decision(core, name)
        ]
        now = self.infer(known, [*names, target], **options)
        bits = np.zeros(len(now.probabilities))
        # Mutual information is the mean divergence that knowing the target's state would cause.
        for state, chance in zip(now.states(target), now[target], strict=True):
            if chance > 0:
                then = self.infer(known | {target: state}, [*names, target], **options)
                bits += chance * _bits_between(then.probabilities, now.probabilities)
        sums = np.add.reduceat(bits, now.offsets[:-1].astype(np.intp))[:-1].clip(0)
        if costs is not None:
            sums /= [prices[name] for name in names]
        unit = "bits" if costs is None else "bits per cost"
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
        import pandas as pd

        names_state = isinstance(target, tuple | list)
        name, state = variable_and_state("target", target) if names_state else (target, None)
        name, known = self._target_and_findings(name, evidence)
        now = self.infer(known, name, **options)
        at = self.core.state(self.core.index(name), state) if names_state else now[name].argmax()
        rows = []
        for finding, seen in known.items():
            others = {other: value for other, value in known.items() if other != finding}
            without = self.infer(others, name, **options)[name]
            bits = max(_bits_between(now[name], without).sum(), 0.0)
            rows.append((finding, str(seen), without[at], now[name][at] - without[at], bits))
        frame = pd.DataFrame(rows, columns=["finding", "state", "without", "change", "bits"])
        frame = frame.sort_values("change", key=abs, ascending=False, kind="stable")
        event = f"P({name}={now.states(name)[at]})"
        return Influences(event, float(now[name][at]), frame.set_index("finding"))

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
        of = variable_and_state("of", of)
        found = _core.sensitivity(exact_query(self.core, evidence, **options), *of)
        return Sensitivities.of(
            self.core, f"P({of[0]}={of[1]})", probability("spread", spread), *found
        )

    def _by_own_names(self, given: NamedEvidence | None) -> dict[str, Any]:
        """The same mapping with each key checked, and spelled as the network spells it."""
        core = self.core
        return {core.name(core.index(name)): value for name, value in findings(given).items()}

    def _target_and_findings(
        self, target: Any, evidence: NamedEvidence | None
    ) -> tuple[str, dict[str, Any]]:
        core, known = self.core, self._by_own_names(evidence)
        name = core.name(core.index(target))
        if name in known:
            raise EvidenceError(f"the target {name!r} must not be among the findings")
        return name, known


def _bits_between(p: NDArray[np.float64], q: NDArray[np.float64]) -> Any:
    """The terms of the Kullback-Leibler divergence. Where q is 0, p is 0 up to underflow."""
    both = (p > 0) & (q > 0)
    return p * (np.log2(p, where=both, out=0 * p) - np.log2(q, where=both, out=0 * p))


def _is_decision(core: _core.Model, name: str) -> bool:
    return core.is_bayesian and core.gate_kind(core.index(name)) == _core.GateKind.Decision
