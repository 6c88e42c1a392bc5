"""Networks that repeat at each step of time."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any, Literal, NoReturn

import numpy as np
from numpy.typing import NDArray

from tallynet import _core
from tallynet._support.arguments import real, whole
from tallynet._support.columns import is_table
from tallynet._support.files import FilePath
from tallynet.errors import ModelError
from tallynet.network._arguments import listed, pairs
from tallynet.network._batch import BatchPosterior, encode_table
from tallynet.network._evidence import Evidence
from tallynet.network._network import Network, from_core
from tallynet.network._posterior import Posterior
from tallynet.network._queries import Names, call_on
from tallynet.network.cases._rows import Cases
from tallynet.network.fitting._result import Fit
from tallynet.network.fitting._ties import Parameters, maximiser

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure


_TIMES = ("datetime64", "datetime", "date", "period", "timedelta64")  # As pandas calls them.
_ISO_DATE = re.compile(r"\d{4}-\d\d-\d\d($|[ T]\d)")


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
        noted = {
            name: network.notes[name]["previous"]
            for name in network
            if "previous" in network.notes[name]
        }
        if previous is None and not noted:
            raise ModelError(
                "give `previous`: the roots that stand for the step before, each with its variable"
            )
        core = network.core
        links = [
            (core.index(root), core.index(now))
            for root, now in pairs(noted if previous is None else previous, "previous")
        ]
        self._core = _core.Dynamic(core, links)
        self._previous = {core.name(root): core.name(now) for root, now in links}
        for name in noted:
            del network.notes[name]["previous"]
        for root, now in self._previous.items():
            network.notes[root]["previous"] = now

    @property
    def network(self) -> Network:
        """A copy of one step. Its notes hold `previous`, so it can be saved and read again."""
        return self._network.copy()

    @property
    def previous(self) -> dict[str, str]:
        return dict(self._previous)

    def filter(self, steps: Any, targets: Names | None = None, **options: Any) -> Trajectory:
        """Each step's posteriors, given the steps so far."""
        return self._follow(self._encode(steps, options), targets, False, options)

    def smooth(self, steps: Any, targets: Names | None = None, **options: Any) -> Trajectory:
        """Each step's posteriors, given all steps."""
        return self._follow(self._encode(steps, options), targets, True, options)

    def forecast(
        self, steps: Any, ahead: int, targets: Names | None = None, **options: Any
    ) -> Trajectory:
        """The posteriors of `ahead` further steps, after those in the table."""
        import pandas as pd

        seen, ahead = self._encode(steps, options), whole("ahead", ahead)
        states = np.pad(seen.states, [(0, 0), (0, ahead)], constant_values=-1)
        call = call_on(self._network.core, None, targets, **options)
        found, tables, log_evidence, figures = self._core.follow(
            call, (seen.variables, states), False
        )
        last = (
            found,
            [table[seen.rows :].copy() for table in tables],
            0 * log_evidence[seen.rows :],
            figures,
        )
        future = Cases([], states, [], pd.RangeIndex(1, ahead + 1, name="ahead"))
        return Trajectory(call.variables(), last, future)

    def track(self) -> Tracker:
        """A filter that takes one step at a time, in constant memory."""
        return Tracker(self._network.core, _core.Tracker(self._core))

    def likeliest_path(self, steps: Any, **options: Any) -> pd.DataFrame:
        """The most probable state of every variable at every step, all together."""
        cases = self._encode(steps, options)
        whole_net, places, evidence = self._unrolled(cases)
        best = whole_net.mpe(evidence, **options).assignment
        return self._frame(np.array([*best.values()], dtype=object), places, cases.row_labels)

    def sample(self, steps: Any, *, seed: int = 0, **options: Any) -> pd.DataFrame:
        """One sequence: of so many steps, or drawn from the posterior of a table of them."""
        if isinstance(steps, int | np.integer):
            cases = Cases([], np.empty((0, whole("steps", steps)), np.int32), [])
        else:
            cases = self._encode(steps, options)
        whole_net, places, evidence = self._unrolled(cases)
        drawn = call_on(whole_net.core, evidence, **options).sample(1, whole("seed", seed, 63))[
            :, 0
        ]
        frame = self._frame(drawn, places, cases.row_labels)
        for name in self._names():
            frame[name] = np.take(self._network.states(name), frame[name].to_numpy(np.intp))
        return frame

    def unroll(self, steps: int) -> Network:
        """An ordinary network of so many steps, in which "rain" at step 2 is "rain[2]"."""
        return self._unrolled(Cases([], np.empty((0, whole("steps", steps)), np.int32), []))[0]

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
        core = self._network.core
        is_one = isinstance(sequences, str | os.PathLike | Mapping) or is_table(sequences)
        tables = [sequences] if is_one else list(sequences)
        if tables and all(map(_is_one_step, tables)):
            tables = [tables]
        reading = _take_reading(options)
        every = [self._encode(table, dict(reading)) for table in tables]
        fitted, *progress = self._core.fit(
            call_on(core, **options),
            [(cases.variables, cases.states) for cases in every],
            maximiser(core, prior, prior_from, fixed, tied),
            whole("starts", starts, least=1),
            whole("max_iterations", max_iterations, least=1),
            real("tolerance", tolerance),
            whole("seed", seed, 64),
        )
        seen = {core.name(variable) for cases in every for variable in cases.variables}
        hidden = [name for name in self._names() if name not in seen]
        rows = sum(cases.rows for cases in every)
        return Fit(self._network._with_core(fitted), *progress, rows, hidden)  # type: ignore[arg-type,call-arg]

    def _names(self) -> list[str]:
        return [name for name in self._network if self._previous.get(name, name) == name]

    def _encode(self, steps: Any, options: dict[str, Any]) -> Cases:
        """A whole table of states. Takes the options for reading it out of `options`."""
        cases = encode_table(self._network.core, steps, are_steps=True, **_take_reading(options))
        _check_times(cases)
        if cases.row_starts is None:
            return cases
        variables, columns = np.unique(cases.variables, return_inverse=True)
        states = np.full((len(variables), cases.rows), -1, np.int32)
        states[columns, np.arange(cases.rows).repeat(np.diff(cases.row_starts).astype(np.intp))] = (
            cases.states
        )
        return cases._replace(variables=variables.tolist(), states=states, row_starts=None)

    def _follow(
        self, cases: Cases, targets: Names | None, smooths: bool, options: dict[str, Any]
    ) -> Trajectory:
        call = call_on(self._network.core, None, targets, **options)
        return Trajectory(
            call.variables(),
            self._core.follow(call, (cases.variables, cases.states), smooths),
            cases,
        )

    def _unrolled(self, cases: Cases) -> tuple[Network, NDArray[np.int32], Any]:
        """The network, the place in it of each step's variables, and the evidence by position."""
        core, places = self._core.unroll(cases.rows)
        seen = cases.states >= 0
        network = from_core(core)
        assert isinstance(network, Network)
        # A root's cell and its variable's cell a step earlier are one finding, if they agree.
        findings = np.unique([places.T[cases.variables][seen], cases.states[seen]], axis=1)
        return network, places, tuple(findings)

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


def _check_times(cases: Cases) -> None:
    """If the index or the other columns hold times, some must rise. Text counts in ISO form."""
    if cases.row_labels is None and not cases.extra:
        return
    import pandas as pd

    rows = pd.RangeIndex(0) if cases.row_labels is None else cases.row_labels
    levels = [
        (name or "the index", rows.get_level_values(at)) for at, name in enumerate(rows.names)
    ]
    rising = {}
    for name, cells in [*levels, *cases.extra]:
        times = pd.Index(cells).dropna()
        if times.inferred_type == "string" and len(times) and _ISO_DATE.match(times[0]):
            times = pd.to_datetime(times, format="ISO8601", errors="coerce", utc=True).dropna()
        if times.inferred_type in _TIMES:
            rising[str(name)] = times.is_monotonic_increasing
    if rising and not any(rising.values()):
        raise ModelError(
            f"the steps' times do not rise in {', '.join(rising)}; sort the rows, as with "
            "sort_index or sort_values, and give each sequence its own table"
        )


def _take_reading(options: dict[str, Any]) -> dict[str, Any]:
    return {key: options.pop(key) for key in ("carry", "separator", "encoding") if key in options}


def _is_one_step(item: object) -> bool:
    """Whether this is a dict of states, and not a dict of columns."""
    return isinstance(item, Mapping) and not any(np.ndim(cell) for cell in item.values())


class Tracker:
    """Filters one step at a time. Made by `Dynamic.track`; one thread at a time may use it."""

    def __init__(self, step: _core.Model, core: _core.Tracker) -> None:
        self._step, self._core = step, core

    def update(
        self, evidence: Evidence | None = None, targets: Names | None = None, **options: Any
    ) -> Posterior:
        """Moves on a step, and gives its posteriors. Impossible evidence changes nothing."""
        call = call_on(self._step, evidence, targets, **options)
        return Posterior(call.variables(), *self._core.update(call))

    def copy(self) -> Tracker:
        """A tracker that goes on by itself, such as to look ahead."""
        return Tracker(self._step, self._core.copy())

    __copy__ = copy

    def __deepcopy__(self, memo: object) -> Tracker:
        return self.copy()

    def __reduce__(self) -> NoReturn:
        raise TypeError("a Tracker cannot be pickled; keep its Dynamic and the steps instead")
