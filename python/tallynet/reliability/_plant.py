"""A plant's fault trees and event trees, and the questions that can be asked of them."""

from __future__ import annotations

import copy
import os
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from typing import TYPE_CHECKING, Any, Unpack, overload

import numpy as np
from numpy.typing import ArrayLike

from tallynet import _core
from tallynet._support.arguments import probability, whole
from tallynet._support.files import FilePath
from tallynet._support.views import listing
from tallynet.errors import ModelError
from tallynet.network import Network
from tallynet.reliability._curve import Array, jump_times, trace
from tallynet.reliability._definitions import Definitions
from tallynet.reliability._event_trees import sequence_probabilities
from tallynet.reliability._networks import NetworkBuilder, events_below, is_basic
from tallynet.reliability._reader import Reader
from tallynet.reliability._results import Curve, CutSets, Uncertainty
from tallynet.reliability._top_event import MEASURES, Options, TopEvent, core_options
from tallynet.reliability._values import Values

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

YEAR = 8760.0
_MOST_PLANS = 4


def _times(time: ArrayLike) -> Array:
    times = np.asarray(time)
    if times.dtype.kind not in "iuf" or not np.all(np.isfinite(times) & (times >= 0)):
        raise ModelError(f"time must be in hours, finite and not negative, not {time!r}")
    return times.astype(float)


def _one_time(time: float) -> float:
    if (times := _times(time)).ndim > 0:
        raise ModelError("time must be one number here; only probability() takes several")
    return float(times)


class Plant(Definitions):
    """Fault trees, event trees and their numbers. `Plant()` is empty.

    Every answer is exact. `top` is any gate, and may be left out if the plant has only one top
    gate. `time` is in hours. The options are those of a network's queries: `threads`, `memory`,
    `time_limit` and `progress`.
    """

    def __init__(self) -> None:
        super().__init__()
        self._plans: dict[object, _core.TopEvent] = {}

    @overload
    def probability(
        self, top: str | None = None, time: float = YEAR, **options: Unpack[Options]
    ) -> float: ...
    @overload
    def probability(
        self, top: str | None = None, time: ArrayLike = YEAR, **options: Unpack[Options]
    ) -> Array | float: ...
    def probability(
        self, top: str | None = None, time: ArrayLike = YEAR, **options: Unpack[Options]
    ) -> Array | float:
        """The probability of the top event. An array of times gives an array."""
        times = _times(time)
        with self._planned(top, simplify=True) as planned:
            found = planned.at_times(times.ravel(), options)
        return found.reshape(times.shape) if times.ndim else float(found[0])

    def curve(
        self, top: str | None = None, time: float = YEAR, **options: Unpack[Options]
    ) -> Curve:
        """The probability from 0 to `time`, on both sides of every periodic test, and its mean."""
        if (end := _one_time(time)) == 0:
            raise ModelError("a curve needs a time above 0")
        with self._planned(top, simplify=True) as planned:
            planned.chances(end)  # Refuses an unsound test.
            jumps = jump_times(self._defined, planned.events, end)
            traced = trace(partial(planned.at_times, options=options), end, jumps)
        return Curve(planned.name, *traced)

    def importance(
        self, top: str | None = None, time: float = YEAR, **options: Unpack[Options]
    ) -> pd.DataFrame:
        """A row for each basic event below the top, from the most critical.

        With P the top's probability, P1 and P0 that with and without the event, and p the event's
        own `probability`: `birnbaum` is P1 - P0, `criticality` is (P - P0) / P, `fussell_vesely`
        is p P1 / P, `raw` is P1 / P and `rrw` is P / P0.
        """
        import pandas as pd

        events, columns = self._importance(top, time, options)
        return pd.DataFrame(columns, pd.Index(events, name="event"))

    def cut_sets(
        self,
        top: str | None = None,
        max_order: int | None = None,
        cutoff: float = 0,
        time: float = YEAR,
        **options: Unpack[Options],
    ) -> CutSets:
        """The minimal cut sets of up to `max_order` events and a probability of `cutoff` or more.

        Under negation, these are the least sets that cause the top while no other event occurs.
        """
        order = None if max_order is None else whole("max_order", max_order)
        cutoff = probability("the cutoff", cutoff)
        with self._planned(top, simplify=False) as planned:
            chances = planned.chances(_one_time(time))
            core = planned.core.cut_sets(chances, order, cutoff, core_options(options))
        limits = Options(threads=options.get("threads"), memory=options.get("memory"))
        again = partial(Plant.cut_sets, copy.copy(self), top, order, cutoff, time, **limits)
        return CutSets(planned.name, core, [event.key for event in planned.events], again)

    def uncertainty(
        self,
        top: str | None = None,
        samples: int = 10_000,
        seed: int = 0,
        time: float = YEAR,
        **options: Unpack[Options],
    ) -> Uncertainty:
        """Draws every uncertain number `samples` times, and solves each draw on one plan."""
        samples, seed = whole("samples", samples, least=2), whole("the seed", seed, bits=64)
        with self._planned(top, simplify=True) as planned:
            return Uncertainty(
                planned.name, *planned.draws(samples, seed, _one_time(time), options)
            )

    def sequences(
        self, initiating_event: str | None = None, time: float = YEAR, **options: Unpack[Options]
    ) -> dict[str, float]:
        """The probability of each sequence given its initiating event, successes included.

        The event may be left out unless two of them lead to the same sequence.
        """
        names = self.initiating_events if initiating_event is None else [initiating_event]
        starts = [self._find("initiating-event", name) for name in names]
        if not starts or not starts[0].body:
            raise ModelError("there is no initiating event with an event tree")
        found: dict[str, float] = {}
        for start in starts:
            more = sequence_probabilities(self._defined, start, _one_time(time), **options)
            if shared := [sequence for sequence in more if sequence in found]:
                message = f"several initiating events lead to {shared[0]!r}; name one of them"
                raise ModelError(f"{message} with initiating_event=: {listing(names)}")
            found |= more
        return found

    def network(self, time: float = YEAR) -> Network:
        """All events and gates as a Bayesian network, in which state "1" means that one occurs."""
        events = events_below(self._defined, self._defined["event"])
        chances = Values(self._defined, _one_time(time)).chances([*filter(is_basic, events)])
        return NetworkBuilder(self._defined, events, chances[0].tolist()).network

    def plot(
        self,
        top: str | None = None,
        path: FilePath | None = None,
        ax: Axes | None = None,
        *,
        depth: int | None = None,
    ) -> Figure:
        """Draws the fault tree, by default to as many levels as stay readable."""
        from tallynet.reliability._plot_tree import plot_tree

        levels = None if depth is None else whole("depth", depth, least=1)
        return plot_tree(self._defined["event"], self._top(top), levels, path, ax)

    def plot_importance(
        self,
        top: str | None = None,
        path: FilePath | None = None,
        ax: Axes | None = None,
        *,
        measure: str = "criticality",
        count: int = 15,
        time: float = YEAR,
        **options: Unpack[Options],
    ) -> Figure:
        """Draws the `count` most important basic events as bars."""
        from tallynet.reliability._plots import plot_importance

        if measure not in MEASURES:
            raise ModelError(f"the measures are {', '.join(MEASURES)}, not {measure!r}")
        events, columns = self._importance(top, time, options)
        count = whole("count", count, least=1)
        return plot_importance(self._top(top), events, measure, columns[measure], count, path, ax)

    def write(self, path: FilePath) -> None:
        """Saves the plant as one Open-PSA file, all or nothing."""
        from tallynet.reliability._writer import Writer

        Writer(self._defined, self._containers).write(path)

    def __repr__(self) -> str:
        kinds = Counter(event.kind for event in self._defined["event"].values())
        sizes = f"{kinds['gate']} gates, {len(self.basic_events)} basic events"
        return f"<Plant: {sizes}, {len(self._defined['event-tree'])} event trees>"

    def __getstate__(self) -> dict[str, Any]:
        defined = {space: dict(known) for space, known in self._defined.items()}
        return {**vars(self), "_defined": defined, "_plans": {}}

    def _top(self, top: str | None) -> str:
        if top is not None:
            return self._find("event", top).key
        if len(tops := self.tops) != 1:
            raise ModelError(f"the plant has {len(tops)} top gates; name one: {listing(tops)}")
        return tops[0]

    @contextmanager
    def _planned(self, top: str | None, simplify: bool) -> Iterator[TopEvent]:
        """With `simplify`, events whose probability is written as 0 or 1 are constants of the plan.

        The plan leaves the cache while it is in use, so that no two threads share it.
        """
        top = self._top(top)
        events = events_below(self._defined, [top])
        basic = [*filter(is_basic, events)]
        constants = {e.key: e.body for e in events if e.kind == "house-event"}
        constants |= {e.key: e.body for e in basic if simplify and e.body in (0, 1)}
        varying = [event for event in basic if event.key not in constants]
        key = (top, *constants.items())
        if (core := self._plans.pop(key, None)) is None:
            builder = NetworkBuilder(
                self._defined, events, (constants.get(e.key, 0.5) for e in basic)
            )
            node = top if events[-1].kind == "gate" else builder.add(top, top)
            core = _core.TopEvent(builder.network.core, node, [event.key for event in varying])
        yield TopEvent(top, varying, core, self._defined)
        self._plans = dict([*self._plans.items(), (key, core)][-_MOST_PLANS:])

    def _importance(
        self, top: str | None, time: float, options: Options
    ) -> tuple[list[str], dict[str, Array]]:
        with self._planned(top, simplify=False) as planned:
            return planned.importance(_one_time(time), options)


def read(*paths: FilePath) -> Plant:
    """Reads a plant from one or more Open-PSA files, which may be gzipped."""
    if not paths or not all(isinstance(path, str | os.PathLike) for path in paths):
        raise ModelError("name each file to read as an argument: read('trees.xml', 'data.xml')")
    plant = Plant()
    reader = Reader(plant)
    for path in paths:
        reader.declare_file(path)
    reader.finish()
    return plant
