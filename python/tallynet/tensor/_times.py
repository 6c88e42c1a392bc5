"""Dates and times as people spell them, and the periods that `bins=` puts them in."""

import re
from collections.abc import Callable, Sequence
from datetime import UTC, datetime
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from tallynet._support.tables import Table
from tallynet._support.tables._cells import fault_at, filled, spelled
from tallynet.errors import TooLarge

Times = NDArray[np.datetime64]

MOST_PERIODS = 10_000_000
WEEKDAYS = ("Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun")
MONTHS = ("Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec")

_ISO = re.compile(r"[0-9]{4}([-/][0-9][0-9T :./+Z-]*(UTC)?|[0-9]{4}(T[0-9Z+-]+)?)?")
_QUARTER = re.compile(r"([0-9]{4})-?Q([1-4])")
_ZONE = re.compile(r"([:T][0-9.]{2,}) ?(Z|UTC|[+-][0-9]{2}:?([0-9]{2})?)$", re.MULTILINE)
_CLOCK = re.compile(
    r"""(?ix) (?: ^ | [ T,]+ | (?<=/\d{4}): )  # Web servers put a colon after the year.
    ([01]?\d|2[0-3]) (?: :([0-5]\d) (?: :([0-5]\d(?:[.,]\d+)?) )? | (?=\ ?[ap]m) )
    \ ?([ap]m)? \ ?(?: Z | UTC | GMT | [+-]\d\d:?\d\d )? $"""
)
_WEEKDAY = re.compile(rf"(?i)^({'|'.join(WEEKDAYS)})[a-z]*,? ")
_LIKE_A_DAY = re.compile(rf"(?i)\d \d+ \d|{'|'.join(MONTHS)}")
_BETWEEN_FIELDS = re.compile(r"[-./, ]+")
# For each value of `dayfirst`, the spellings that it stands for. None means that it cannot matter.
_DAYS = {
    None: (
        "%Y %m %d",
        *(f"%d {month} {year}" for month in ("%b", "%B") for year in ("%Y", "%y")),
        *(f"{month} {rest}" for month in ("%b", "%B") for rest in ("%d %Y", "%Y")),
    ),
    True: ("%d %m %Y", "%d %m %y"),
    False: ("%m %d %Y", "%m %d %y"),
}


def _day_and_seconds(text: str) -> tuple[str, float]:
    found = _CLOCK.search(text)
    day = _BETWEEN_FIELDS.sub(" ", _WEEKDAY.sub("", text[: found.start()] if found else text))
    if found is None:
        return day, 0
    hour = int(found[1]) % 12 + 12 * (found[4].lower() == "pm") if found[4] else int(found[1])
    seconds = float((found[3] or "0").replace(",", "."))
    return day or "1900 1 1", 3600 * hour + 60 * int(found[2] or 0) + seconds


def _fits(day: str, spelling: str) -> bool:
    try:
        return bool(datetime.strptime(day, spelling))
    except ValueError:
        return False


def on_clock(times: Any, zone: str | None = None) -> Times:
    """The times on their local clock. Those that have a zone are first moved to `zone`."""
    index = pd.DatetimeIndex(times)
    index = index.tz_convert(zone) if zone and index.tz else index
    return np.asarray(index.tz_localize(None), "M8[us]")


def _may_begin_with_year(days: Sequence[str], others: list[Times]) -> Times | None:
    """Reads 24-01-05 as 5 January 2024, unless another reading puts the days closer together."""
    times = on_clock(pd.to_datetime([*days], format="%y %m %d", errors="coerce"))
    is_closer = (np.ptp(other) < np.ptp(times) for other in others)
    return None if np.isnat(times).any() or any(is_closer) else times


def readings(
    texts: Sequence[str], dayfirst: bool | None = None, *, local: bool = True
) -> dict[bool | None, Times]:
    """The times under each value of `dayfirst` that reads the first text; NaT where it fails.

    A time with a zone is read as it stands if `local`, and otherwise in UTC.
    """
    first = texts[0][:60] if len(texts) else ""
    if _QUARTER.fullmatch(first):
        texts = [
            _QUARTER.sub(lambda found: f"{found[1]}-{3 * int(found[2]) - 2}", t) for t in texts
        ]
    if _QUARTER.fullmatch(first) or _ISO.fullmatch(first):
        if local and _ZONE.search("\n".join(texts)):
            texts = [_ZONE.sub(r"\1", text) for text in texts]
        dated = [text if text[:1].isdigit() else "" for text in texts]  # pandas would read "now".
        return {None: on_clock(pd.to_datetime(dated, format="ISO8601", errors="coerce", utc=True))}
    day, _ = _day_and_seconds(first)
    if not _LIKE_A_DAY.search(day):  # Trying every spelling is slow.
        return {}
    has_short_year = dayfirst is None and re.fullmatch(r"\d\d \d\d \d\d", day)
    if dayfirst is None and re.match(r"\d+\.\d+\.", first):  # Nobody writes 12.31.2024.
        dayfirst = True
    orders = (None, True, False) if dayfirst is None else (None, dayfirst)
    spellings = {order: next((s for s in _DAYS[order] if _fits(day, s)), "") for order in orders}
    if not any(spellings.values()):
        return {}
    days, seconds = zip(*map(_day_and_seconds, texts), strict=True)
    clock = np.round(np.array(seconds) * 1e6).astype("m8[us]")
    if spellings[None] and re.search("%[bB]", spellings[None]) and "May" in day.title():
        # "May" does not show whether the other months are spelled out, so all are cut short.
        days = tuple(re.sub(r"(?<=[A-Za-z]{3})[A-Za-z]+", "", day) for day in days)
    found = {
        order: on_clock(pd.to_datetime([*days], format=spelling, errors="coerce"))
        for order, spelling in spellings.items()
        if spelling
    }
    if has_short_year and (times := _may_begin_with_year(days, [*found.values()])) is not None:
        found[None] = times
    return {order: times + clock for order, times in found.items()}


def are_clocks(times: Times) -> bool:
    """Whether there were only times of day, which are read as on the first day of 1900."""
    return len(times) > 0 and bool((times.astype("M8[D]") == np.datetime64("1900-01-01")).all())


class TimeReader:
    """Reads one column chunk by chunk, and keeps to the zone and order of days that it found."""

    def __init__(self, table: Table, dayfirst: bool | None, zone: str | None = None) -> None:
        self._table = table
        self.dayfirst, self.zone = dayfirst, zone

    def read(self, column: "pd.Series[Any]") -> Times:
        if column.dtype.kind == "M" and not column.hasnans:
            # A fixed offset is not kept, since the same place has another one in summer.
            own = getattr(column.dtype, "tz", None)
            named = "UTC" if own is UTC else getattr(own, "key", getattr(own, "zone", None))
            self.zone = self.zone or named
            return on_clock(column, self.zone)
        codes, values = filled(self._table, column)
        texts = spelled(values)
        if self.zone and all(map(_ZONE.search, texts)):
            instants = pd.to_datetime(texts, format="ISO8601", errors="coerce", utc=True)
            if not instants.hasnans:
                return on_clock(instants, self.zone).take(codes)
        found = readings(texts, self.dayfirst) or {None: np.full(len(texts), "NaT", "M8[us]")}
        sound = {order: times for order, times in found.items() if not np.isnat(times).any()}
        if not sound:
            at = int(max(np.argmax(np.isnat(times)) for times in found.values()))
            cause = (
                f"'{column.name}' must hold times in one spelling, such as 2024-01-31 09:30, "
                f"not {texts[at]!r}"
            )
            raise fault_at(self._table, column, codes == at, cause)
        (order, times), *others = sound.items()
        if len(unclear := np.flatnonzero(np.any([times != other for _, other in others], axis=0))):
            cause = (
                f"is {texts[unclear[0]]!r} day first or month first? "
                "Give dayfirst=True or False (--dayfirst, --no-dayfirst), "
                "or write the dates as in 2024-01-31"
            )
            raise fault_at(self._table, column, codes == unclear[0], cause)
        if not others and order is not None:
            self.dayfirst = order
        return times.take(codes)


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
