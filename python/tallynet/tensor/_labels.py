"""The order of labels that come from a table."""

import calendar
import re
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from tallynet import _core
from tallynet._support.columns import MONTHS, NUMBER, WEEKDAYS, Coded
from tallynet._support.tables import spelled
from tallynet._support.times import Times, are_clocks, in_utc, readings

# Such as 'week 9' or '2024-W05', which sort by time as they stand.
_STEP = re.compile(r"(?i)(w|week|day|month|t)[ _]?[0-9]+|[0-9]{4}[-/][0-9 :/.TWQZ+-]+")
_CALENDARS = [
    {name.casefold(): at for names in spellings for at, name in enumerate(names)}
    for spellings in ((WEEKDAYS, calendar.day_name), (MONTHS, calendar.month_name[1:]))
]


def _times(
    labels: Sequence[str], dayfirst: bool | None = None, *, utc: bool = False
) -> list[Times]:
    """Each way to read all the labels as times. A plain number is not a time."""
    if not len(labels) or NUMBER.fullmatch(labels[0]):
        return []
    found, offsets = readings(labels, dayfirst)
    sound = [times for times in found.values() if not np.isnat(times).any()]
    return [in_utc(times, offsets) for times in sound] if utc else sound


def _agreed(found: list[NDArray[Any]]) -> NDArray[Any] | None:
    """The one result that all readings give, or None."""
    return found[0] if found and all(np.array_equal(found[0], x) for x in found[1:]) else None


def times_of(labels: Sequence[str]) -> Times | None:
    """The labels as times, if they are that in one way only."""
    return _agreed(_times(labels))


def _value_order(labels: Sequence[str], dayfirst: bool | None = None) -> NDArray[Any] | None:
    """The positions that sort numbers, weekdays, months, or times whose order is not in doubt."""
    if all(map(NUMBER.fullmatch, labels)):
        return np.argsort(list(map(float, labels)), kind="stable")
    for places in _CALENDARS:
        if all(label.casefold() in places for label in labels):
            return np.argsort([places[label.casefold()] for label in labels], kind="stable")
    orders = [np.argsort(times, kind="stable") for times in _times(labels, dayfirst, utc=True)]
    return _agreed(orders)


def is_series(labels: Sequence[str]) -> bool:
    """Whether the labels are numbers or times, not names."""
    return all(map(_STEP.fullmatch, labels)) or _value_order(labels) is not None


def sorted_labels(values: list[Any], dayfirst: bool | None = None) -> Coded:
    """Each value's place, and the labels: numbers and times by value, 'a9' before 'a10'."""
    texts = spelled(values)
    if values and all(
        isinstance(value, pd.Timedelta | pd.Period | pd.Interval) for value in values
    ):
        places, ordered = pd.factorize(pd.Index(values), sort=True)
        return places, spelled(ordered.tolist())
    places, labels = _core.sort_naturally(texts)
    if not all(map(str.isdigit, labels)) and (order := _value_order(labels, dayfirst)) is not None:
        places = np.argsort(order).astype(np.int32)[places]
        labels = list(map(labels.__getitem__, order.tolist()))
    return places, labels


def are_raw_times(values: list[Any], events: float) -> bool:
    """Whether distinct values are the instants of single events, not periods that events share."""
    found = _times(spelled(values[:1000]))
    if not found or are_clocks(found[0]):  # A clock alone may be a duration.
        return False
    # A period starts on a whole minute, and mostly on a fifth one; and several events share it.
    clock = (found[0] - found[0].astype("M8[D]")) / np.timedelta64(1, "m")
    scattered = len(values) > 100 and ((clock % 5).any() or 2 * len(values) > events)
    return bool((clock % 1).any() or (clock.any() and scattered))
