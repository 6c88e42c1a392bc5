"""Dates and times as people spell them."""

import re
from collections.abc import Sequence
from datetime import datetime

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from tallynet._support.columns import MONTHS, WEEKDAYS, distinct

Times = NDArray[np.datetime64]
Offsets = NDArray[np.float64]
"""Minutes ahead of UTC, with NaN for a time that does not say."""

ISO = re.compile(r"[0-9]{4}([-/][0-9][0-9T :./+Z-]*(UTC)?|[0-9]{4}(T[0-9Z+-]+)?)?")
_QUARTER = re.compile(r"([0-9]{4})-?Q([1-4])")
_AFTER_ISO_DAY = re.compile(r"[T ] *")
# Web servers put a colon after the year.
_AFTER_DAY = re.compile(r"(?i)(?:^|[ T,]+|:(?<=/\d{4}:))(?=\d\d?(?::\d\d| ?[ap]m))")
_CLOCK = re.compile(
    r"""(?ix) (?P<hour> [01]?\d|2[0-3])
    (?: :?(?P<minute> [0-5]\d) (?: :?(?P<second> [0-5]\d(?:[.,]\d+)?) )? )?
    \ ?(?P<half> [ap]m)?
    \ ?(?P<zone> Z | UTC | GMT | (?P<sign> [+-]) (?P<hours> \d\d) :?(?P<minutes> \d\d)? )?"""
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


def _day_and_clock(text: str, boundary: re.Pattern[str]) -> tuple[str, str]:
    found = boundary.search(text)
    return (text[: found.start()], text[found.end() :]) if found else (text, "0")


def _fields(day: str) -> str:
    """'Fri, 5-Jan-2024' becomes '5 Jan 2024'. A clock alone gets the first day of 1900."""
    return _BETWEEN_FIELDS.sub(" ", _WEEKDAY.sub("", day)) if day else "1900 1 1"


def _seconds_and_offset(clock: str) -> tuple[float, float]:
    if (found := _CLOCK.fullmatch(clock)) is None:
        return np.nan, np.nan
    hour, offset = int(found["hour"]), np.nan
    if found["half"]:
        hour = hour % 12 + 12 * (found["half"].lower() == "pm")
    if found["zone"]:
        offset = 60 * int(found["hours"] or 0) + int(found["minutes"] or 0)
    second = float((found["second"] or "0")[:9].replace(",", "."))
    seconds = 3600 * hour + 60 * int(found["minute"] or 0) + second
    return seconds, -offset if found["sign"] == "-" else offset


def _fits(day: str, spelling: str) -> bool:
    try:
        return bool(datetime.strptime(day, spelling))
    except ValueError:
        return False


def without_zone(times: "pd.DatetimeIndex") -> Times:
    """The times as their own clock shows them."""
    return np.asarray(times.tz_localize(None), "M8[us]")


def _parsed(days: list[str], spelling: str) -> Times:
    dated = [day if day not in ("now", "today") else "" for day in days]  # pandas would read them.
    return without_zone(pd.to_datetime(dated, format=spelling, errors="coerce", utc=True))


def _read_days(days: list[str], dayfirst: bool | None) -> dict[bool | None, Times]:
    """The days under each value of `dayfirst` that can read the first of them."""
    has_points = re.match(r"\d+\.\d+\.", days[0])
    days = list(map(_fields, days))
    first = days[0]
    orders: tuple[bool | None, ...] = (None, True, False)
    if dayfirst is not None or has_points:  # Nobody writes 12.31.2024.
        orders = (None, dayfirst is None or dayfirst)
    spellings = {order: s for order in orders for s in _DAYS[order][::-1] if _fits(first, s)}
    if "May" in first.title():
        # "May" does not show whether the other months are spelled out, so all are cut short.
        days = [re.sub(r"(?<=[A-Za-z]{3})[A-Za-z]+", "", day) for day in days]
    found = {order: _parsed(days, spelling) for order, spelling in spellings.items()}
    if found and dayfirst is None and re.fullmatch(r"\d\d \d\d \d\d", first):
        # 24-01-05 may be 5 January 2024, unless another reading puts the days closer together.
        times = _parsed(days, "%y %m %d")
        if not np.isnat(times).any() and not any(np.ptp(x) < np.ptp(times) for x in found.values()):
            found[None] = times
    return found


def readings(
    texts: Sequence[str], dayfirst: bool | None = None
) -> tuple[dict[bool | None, Times], Offsets]:
    """The times under each value of `dayfirst` that can read the first text, and their offsets.

    Each time is on its own clock, and is NaT if it cannot be read. A log has far fewer days and
    times of day than instants, so each day and each time of day is read once.
    """
    first = texts[0][:60] if len(texts) else ""
    if _QUARTER.fullmatch(first):
        texts = [
            _QUARTER.sub(lambda found: f"{found[1]}-{3 * int(found[2]) - 2}", t) for t in texts
        ]
    is_iso = _QUARTER.fullmatch(first) or ISO.fullmatch(first)
    boundary = _AFTER_ISO_DAY if is_iso else _AFTER_DAY
    if not (is_iso or (first and _LIKE_A_DAY.search(_fields(_day_and_clock(first, boundary)[0])))):
        return {}, np.empty(0)
    halves = [half for text in texts for half in _day_and_clock(text, boundary)]
    (day_codes, days), (clock_codes, clocks) = distinct(halves[::2]), distinct(halves[1::2])
    seconds, offsets = np.array(list(map(_seconds_and_offset, clocks))).T
    since_midnight = np.round(seconds * 1e6).astype("m8[us]").take(clock_codes)
    found = {None: _parsed(days, "ISO8601")} if is_iso else _read_days(days, dayfirst)
    times = {order: day.take(day_codes) + since_midnight for order, day in found.items()}
    return times, offsets.take(clock_codes)


def in_utc(times: Times, offsets: Offsets) -> Times:
    """A time without an offset stays as it is."""
    return np.asarray(times - np.nan_to_num(offsets).astype("m8[m]"))


def are_clocks(times: Times) -> bool:
    """Whether there were only times of day, which are read as on the first day of 1900."""
    return len(times) > 0 and bool((times.astype("M8[D]") == np.datetime64("1900-01-01")).all())
