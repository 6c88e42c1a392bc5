"""One top event with its plan, solved for many times or many random draws."""

from collections.abc import Iterator
from typing import NamedTuple, TypedDict

import numpy as np

from tallynet import _core
from tallynet._support.progress import Progress
from tallynet.reliability._curve import Array
from tallynet.reliability._terms import Defined, Definition
from tallynet.reliability._values import Values

MEASURES = ("birnbaum", "criticality", "fussell_vesely", "raw", "rrw")
_CHANCES_AT_ONCE = 1 << 22


class Options(TypedDict, total=False):
    """As for the queries of a network."""

    threads: int | None
    memory: float | None
    time_limit: float | None
    progress: Progress | None


def core_options(options: Options) -> _core.PlantOptions:
    if unknown := [name for name in options if name not in Options.__annotations__]:
        hint = _core.suggest_name(unknown[0], [*Options.__annotations__])
        raise TypeError(f"unexpected keyword argument {unknown[0]!r}{hint}")
    return _core.PlantOptions(**options)


class TopEvent(NamedTuple):
    name: str
    events: list[Definition]  # The basic events whose probabilities each call gives the core.
    core: _core.TopEvent
    defined: Defined

    def chances(self, time: float) -> Array:
        """One row of the events' probabilities. It refuses any number that is unsound."""
        return Values(self.defined, time).chances(self.events)

    def at_times(self, times: Array, options: Options) -> Array:
        found = times.copy()
        for part in self._in_parts(found):
            chances = Values(self.defined, part, len(part)).chances(self.events)
            part[:] = self.core.probabilities(chances, core_options(options))
        return found

    def draws(self, count: int, seed: int, time: float, options: Options) -> tuple[Array, int]:
        """The probability in each draw, and how many draws had a number cut to [0, 1]."""
        self.chances(time)  # A draw may stray, but the means must be sound.
        found, random, clipped = np.empty(count), np.random.default_rng(seed), 0
        for part in self._in_parts(found):
            values = Values(self.defined, time, len(part), random)
            part[:] = self.core.probabilities(values.chances(self.events), core_options(options))
            clipped += values.clipped
        return found, clipped

    def importance(self, time: float, options: Options) -> tuple[list[str], dict[str, Array]]:
        """The events from the most critical, and their probabilities and `MEASURES`."""
        [chances] = self.chances(time)
        total, absent, occurs, birnbaum = self.core.importance(chances, core_options(options))
        with np.errstate(all="ignore"):
            criticality, diagnosis = birnbaum * chances / total, chances * occurs / total
            figures = chances, birnbaum, criticality, diagnosis, occurs / total, total / absent
        order = np.argsort(-criticality, kind="stable")
        columns = zip(("probability", *MEASURES), (each[order] for each in figures), strict=True)
        return [self.events[at].key for at in order], dict(columns)

    def _in_parts(self, rows: Array) -> Iterator[Array]:
        """Views that are short enough for all their events' probabilities to be held at once."""
        step = max(_CHANCES_AT_ONCE // (len(self.events) + 1), 1)
        return (rows[start : start + step] for start in range(0, len(rows), step))
