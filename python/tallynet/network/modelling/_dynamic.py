"""Networks that repeat at each step of time."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any, Literal

import numpy as np
from numpy.typing import NDArray

from tallynet import _core
from tallynet._support.arguments import whole
from tallynet._support.files import FilePath
from tallynet.errors import ModelError
from tallynet.network._arguments import listed, pairs
from tallynet.network._batch import BatchAnswer, BatchPosterior
from tallynet.network._network import Network, network_of
from tallynet.network._queries import Names, exact_query
from tallynet.network.cases._rows import Cases
from tallynet.network.fitting._fit import em_options
from tallynet.network.fitting._result import Fit
from tallynet.network.fitting._ties import Parameters, maximiser
from tallynet.network.modelling._tracker import Tracker

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure


class Trajectory(BatchPosterior):
    """A row for each step. `log_evidence` is that of each step, given the steps before it."""

    def plot(
        self, path: FilePath | None = None, ax: Axes | None = None, variables: Names | None = None
    ) -> Figure:
        """The probabilities over time: of the first six targets, or of `variables`."""
        from tallynet.network.plots._steps import plot_steps

        names = self.variables[: 6 if ax is None else 1] if variables is None else listed(variables)
        return plot_steps(
            [(name, self.states(name), self[name]) for name in names], self._row_labels, path, ax
        )


class Dynamic:
    """One step's network, in which some roots stand for variables of the step before.

    `previous` maps each such root to its variable. The roots' own tables give the state before the
    first step. By default the map comes from the roots' notes, as in a file from GeNIe.

    `steps` is a table with a row for each step in order, in any form that `infer_batch` takes.
    `options` are `threads`, `memory`, `time_limit`, `progress`, and for a table `carry`,
    `separator` and `encoding`.
    """

    def __init__(self, network: Network, previous: Mapping[str, str] | None = None) -> None:
        if not isinstance(network, Network):
            raise ModelError(f"expected a Bayesian network, not a {type(network).__name__}")
        self._network = network = network.copy()
        core, notes = network.core, network.notes
        noted = {name: notes[name].pop("previous") for name in network if "previous" in notes[name]}
        if previous is None and not noted:
            raise ModelError(
                "give `previous`: the roots that stand for the step before, each with its variable"
            )
        given = pairs(noted if previous is None else previous, "previous")
        links = [(core.index(root), core.index(now)) for root, now in given]
        self._core = _core.Dynamic(core, links)
        self._previous = {core.name(root): core.name(now) for root, now in links}
        for root, now in self._previous.items():
            notes[root]["previous"] = now

    @property
    def network(self) -> Network:
        """A copy of one step. Its notes hold `previous`, so it can be saved and read again."""
        return self._network.copy()

    @property
    def previous(self) -> dict[str, str]:
        return dict(self._previous)

    def filter(self, steps: Any, targets: Names | None = None, **options: Any) -> Trajectory:
        """Each step's posteriors, given the steps so far."""
        cases = self._read(steps, options)
        return Trajectory(*self._follow(cases, targets, options, smooths=False), cases)

    def smooth(self, steps: Any, targets: Names | None = None, **options: Any) -> Trajectory:
        """Each step's posteriors, given all steps."""
        cases = self._read(steps, options)
        return Trajectory(*self._follow(cases, targets, options, smooths=True), cases)

    def forecast(
        self, steps: Any, ahead: int, targets: Names | None = None, **options: Any
    ) -> Trajectory:
        """The posteriors of `ahead` further steps, after those in the table."""
        import pandas as pd

        seen, ahead = self._read(steps, options), whole("ahead", ahead)
        padded = seen._replace(states=np.pad(seen.states, [(0, 0), (0, ahead)], constant_values=-1))
        core, (found, tables, _, figures) = self._follow(padded, targets, options, smooths=False)
        answer = found, [table[seen.rows :].copy() for table in tables], np.zeros(ahead), figures
        index = pd.RangeIndex(1, ahead + 1, name="ahead")
        return Trajectory(core, answer, Cases.unobserved(ahead)._replace(row_labels=index))

    def track(self) -> Tracker:
        """A filter that takes one step at a time, in constant memory."""
        return Tracker(self._network.core, _core.Tracker(self._core))

    def likeliest_path(self, steps: Any, **options: Any) -> pd.DataFrame:
        """The most probable state of every variable at every step, all together."""
        cases = self._read(steps, options)
        unrolled, places, evidence = self._unrolled(cases)
        best = unrolled.mpe(evidence, **options).assignment
        return self._frame(np.array([*best.values()], dtype=object), places, cases.row_labels)

    def sample(self, steps: Any, *, seed: int = 0, **options: Any) -> pd.DataFrame:
        """One sequence: of so many steps, or drawn from the posterior of a table of them."""
        if isinstance(steps, int | np.integer):
            cases = Cases.unobserved(whole("steps", steps))
        else:
            cases = self._read(steps, options)
        unrolled, places, evidence = self._unrolled(cases)
        drawn = exact_query(unrolled.core, evidence, **options).sample(1, whole("seed", seed, 63))
        frame = self._frame(drawn[:, 0], places, cases.row_labels)
        for name in self._names():
            frame[name] = np.take(self._network.states(name), frame[name].to_numpy(np.intp))
        return frame

    def unroll(self, steps: int) -> Network:
        """An ordinary network of so many steps, in which "rain" at step 2 is "rain[2]"."""
        return network_of(self._core.unroll(whole("steps", steps))[0])

    def fit(
        self,
        sequences: Any,
        prior: float = 1,
        fixed: Iterable[Parameters] = (),
        tied: Iterable[Iterable[Parameters]] = (),
        starts: int = 1,
        max_iterations: int = 500,
        tolerance: float = 1e-6,
        seed: int = 0,
        *,
        prior_from: Literal["uniform", "network"] = "uniform",
        **options: Any,
    ) -> Fit[Network]:
        """Fits the step's numbers to a table of steps, or a list of such tables, as `net.fit` does.

        `Dynamic(fit.network)` is the fitted chain.
        """
        from tallynet.network.modelling._steps import read_sequences

        core = self._network.core
        every = read_sequences(core, sequences, options)
        fitted, log_likelihood, history, converged = self._core.fit(
            exact_query(core, **options),
            [(cases.variables, cases.states) for cases in every],
            maximiser(core, prior, prior_from, fixed, tied),
            *em_options(starts, max_iterations, tolerance, seed),
        )
        seen = {c.variables[at] for c in every for at in np.flatnonzero((c.states >= 0).any(1))}
        hidden = [name for name in self._names() if core.index(name) not in seen]
        rows = sum(cases.rows for cases in every)
        return Fit(network_of(fitted), log_likelihood, history, converged, rows, hidden)

    def _names(self) -> list[str]:
        """The variables of one step, without the roots that stand for another variable."""
        return [name for name in self._network if self._previous.get(name, name) == name]

    def _read(self, steps: Any, options: dict[str, Any]) -> Cases:
        from tallynet.network.modelling._steps import read_steps

        return read_steps(self._network.core, steps, options)

    def _follow(
        self, cases: Cases, targets: Names | None, options: dict[str, Any], smooths: bool
    ) -> tuple[_core.Model, BatchAnswer]:
        query = exact_query(self._network.core, None, targets, **options)
        return query.variables(), self._core.follow(query, (cases.variables, cases.states), smooths)

    def _unrolled(self, cases: Cases) -> tuple[Network, NDArray[np.int32], Any]:
        """The network, the place in it of each step's variables, and the evidence by position."""
        core, places = self._core.unroll(cases.rows)
        seen = cases.states >= 0
        # A root's cell and its variable's cell a step earlier are one finding, if they agree.
        findings = np.unique([places.T[cases.variables][seen], cases.states[seen]], axis=1)
        return network_of(core), places, tuple(findings)

    def _frame(self, by_place: NDArray[Any], places: NDArray[np.int32], index: Any) -> pd.DataFrame:
        import pandas as pd

        core = self._network.core
        return pd.DataFrame(
            {name: by_place[places[:, core.index(name)]] for name in self._names()}, index
        )

    def __reduce__(self) -> tuple[Any, ...]:
        return Dynamic, (self._network, self._previous)

    def __repr__(self) -> str:
        return (
            f"<Dynamic: {len(self._names())} variables, of which {len(self._previous)} carry over>"
        )
