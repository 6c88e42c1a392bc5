"""The periods that `bins=` puts times in."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tallynet._support.columns import MONTHS, WEEKDAYS
from tallynet.errors import TooLarge

Times = NDArray[np.datetime64]

MOST_PERIODS = 10_000_000


class Bin(NamedTuple):
    """How a mode was made from a column of times, so that later events can be read alike."""

    column: str
    unit: str
    dayfirst: bool | None = None
    zone: str | None = None
    """The time zone whose clock was used, or "local" for each time's own."""
    offsets: Sequence[int] = ()
    """The offsets from UTC, in minutes, of the times that were left on their own clock."""


def _count(times: Times, unit: str) -> NDArray[np.int64]:
    """Whole units since Thursday, 1 January 1970."""
    return times.astype(f"M8[{unit}]").astype(np.int64)


def _dates(numbers: NDArray[np.int64], unit: str) -> list[str]:
    return [text.replace("T", " ") for text in numbers.astype(f"M8[{unit}]").astype(str).tolist()]


class Unit(NamedTuple):
    """A way to bin times. Consecutive periods have consecutive numbers."""

    number: Callable[[Times], NDArray[np.int64]]
    labels: Callable[[NDArray[np.int64]], list[str]]
    cycle: int = 0
    """How many periods there are, if they come round again."""

    def span(self, numbers: NDArray[Any]) -> NDArray[np.int64]:
        """Every period of the cycle, or else from the first of `numbers` to the last."""
        if self.cycle or not len(numbers):
            return np.arange(self.cycle)
        ends = np.array([numbers.min(), numbers.max()])
        if (periods := int(ends[1] - ends[0]) + 1) > MOST_PERIODS:
            first, last = self.labels(ends)
            message = f"there are {periods:,} periods from {first} to {last}; use longer bins"
            raise TooLarge(message, periods, MOST_PERIODS)
        return np.arange(ends[0], ends[1] + 1)


def _cycle(number: Callable[[Times], NDArray[np.int64]], names: Sequence[object]) -> Unit:
    def labels(numbers: NDArray[np.int64]) -> list[str]:
        return [str(names[at]) for at in numbers.tolist()]

    return Unit(lambda times: number(times) % len(names), labels, len(names))


UNITS = {
    "minute": Unit(lambda t: _count(t, "m"), lambda n: _dates(n, "m")),
    "hour": Unit(lambda t: _count(t, "h"), lambda n: _dates(60 * n, "m")),
    "day": Unit(lambda t: _count(t, "D"), lambda n: _dates(n, "D")),
    "week": Unit(lambda t: (_count(t, "D") + 3) // 7, lambda n: _dates(7 * n - 3, "D")),
    "month": Unit(lambda t: _count(t, "M"), lambda n: _dates(n, "M")),
    "quarter": Unit(
        lambda t: _count(t, "M") // 3,
        lambda n: [f"{1970 + at // 4}-Q{at % 4 + 1}" for at in n.tolist()],
    ),
    "year": Unit(lambda t: _count(t, "Y"), lambda n: _dates(n, "Y")),
    "hour_of_day": _cycle(lambda t: _count(t, "h"), range(24)),
    "weekday": _cycle(lambda t: _count(t, "D") + 3, WEEKDAYS),
    "day_of_month": _cycle(lambda t: _count(t, "D") - _count(t.astype("M8[M]"), "D"), range(1, 32)),
    "month_of_year": _cycle(lambda t: _count(t, "M"), MONTHS),
}
UNITS["day_of_week"] = UNITS["weekday"]
