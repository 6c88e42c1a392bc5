"""Reads a column of times, and puts them all on one clock."""

import warnings
from collections.abc import Collection, Sequence
from contextlib import suppress
from typing import Any

import numpy as np
import pandas as pd

from tallynet._support.tables import Table, fault_at, labels
from tallynet._support.times import ISO, Offsets, in_utc, readings, without_zone
from tallynet.errors import ModelError
from tallynet.tensor._periods import UNITS, Bin, Times

_LOCAL = "local"
_REMEDY = (
    "make the tensor with timezone='UTC' or another zone (--timezone), "
    f"or with '{_LOCAL}' to keep each time on its own clock"
)


def checked_zone(zone: object) -> str | None:
    try:
        if zone not in (None, _LOCAL):
            pd.Timestamp(0, tz=str(zone))
    except (LookupError, OSError, ValueError):
        cause = f"timezone must be a name such as 'Europe/Oslo', 'UTC' or '{_LOCAL}', not {zone!r}"
        raise ModelError(cause) from None
    return None if zone is None else str(zone)


def _several_clocks(column: str, offsets: Collection[int]) -> str:
    """Why these offsets are not those of one place in winter and summer, or else ""."""
    low, high = min(offsets, default=0), max(offsets, default=0)
    # An offset of 0 is more often UTC than London in winter.
    if low == high or (high - low <= 60 and 0 not in offsets):
        return ""
    shown = (f"UTC{'-' if x < 0 else '+'}{abs(x) // 60:02}:{abs(x) % 60:02}" for x in (low, high))
    return f"'{column}' has times at {' and at '.join(shown)}; {_REMEDY}"


def united_bin(parts: Sequence[Bin]) -> Bin:
    """The bin of a mode that was read in several parts, which must keep to one clock."""
    column, zones = parts[0].column, sorted({part.zone for part in parts if part.zone})
    offsets = sorted({offset for part in parts for offset in part.offsets})
    if cause := _several_clocks(column, offsets):
        raise ModelError(cause)
    if len(zones) > 1 or (zones and any(part.offsets and not part.zone for part in parts)):
        raise ModelError(f"only some parts have '{column}' in the zone {zones[0]}; {_REMEDY}")
    orders = {part.dayfirst for part in parts} - {None}
    dayfirst = orders.pop() if len(orders) == 1 else None
    return Bin(column, parts[0].unit, dayfirst, zones[0] if zones else None, offsets)


def _as_timestamps(column: "pd.Series[Any]") -> "pd.DatetimeIndex | None":
    """The column, if it holds timestamps, or ISO 8601 text that pandas can read in one go."""
    if len(column) and isinstance(first := column.iloc[0], str) and ISO.fullmatch(first):
        # At mixed offsets old versions of pandas warn, and new ones raise.
        with (
            warnings.catch_warnings(action="ignore", category=FutureWarning),
            suppress(ValueError, TypeError),
        ):
            if not column.isin(["now", "today"]).any():
                column = pd.to_datetime(column, format="ISO8601", cache=False)
    return pd.DatetimeIndex(column) if column.dtype.kind == "M" and not column.hasnans else None


class TimeReader:
    """Reads one column chunk by chunk, and keeps to the clock and order of days that it found."""

    def __init__(self, table: Table, known: Bin) -> None:
        self._table = table
        self._bin = known

    def bin(self, unit: str) -> Bin:
        """How the column was read. One that had no offset but 0 is in the zone UTC."""
        zone = self._bin.zone or ("UTC" if list(self._bin.offsets) == [0] else None)
        return self._bin._replace(unit=unit, zone=zone)

    def read(self, column: "pd.Series[Any]") -> Times:
        if (stamps := _as_timestamps(column)) is None:
            return self._on_one_clock(*self._read_texts(column))
        times = without_zone(stamps)
        if stamps.tz is None:
            return times
        named = getattr(stamps.tz, "key", getattr(stamps.tz, "zone", None))
        if named and not self._bin.zone and not self._bin.offsets:
            self._bin = self._bin._replace(zone=named)
        utc = without_zone(stamps.tz_convert("UTC"))
        return self._on_one_clock(times, (times - utc) / np.timedelta64(1, "m"))

    def _on_one_clock(self, times: Times, offsets: Offsets) -> Times:
        known, has_offset = self._bin, ~np.isnan(offsets)
        if known.zone == _LOCAL:
            return times
        if known.zone is not None:
            moved = pd.DatetimeIndex(in_utc(times, offsets), tz="UTC").tz_convert(known.zone)
            return np.where(has_offset, without_zone(moved), times)
        seen = sorted({*known.offsets, *map(int, pd.unique(offsets[has_offset]))})
        if cause := _several_clocks(known.column, seen):
            raise self._table.fault(cause)
        self._bin = known._replace(offsets=seen)
        return times

    def _read_texts(self, column: "pd.Series[Any]") -> tuple[Times, Offsets]:
        codes, texts = labels(self._table, column)
        found, offsets = readings(texts, self._bin.dayfirst)
        if not texts:
            return np.empty(0, "M8[us]"), offsets
        sound = {order: times for order, times in found.items() if not np.isnat(times).any()}
        if not sound:
            at = int(max((np.argmax(np.isnat(times)) for times in found.values()), default=0))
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
            self._bin = self._bin._replace(dayfirst=order)
        return times.take(codes), offsets.take(codes)


def period_label(time: Any, known: Bin) -> str:
    """The label of the period that one time falls in."""
    unit, column = UNITS[known.unit], pd.Series([pd.Timestamp(time)])
    return unit.labels(unit.number(TimeReader(Table([], ()), known).read(column)))[0]
