"""The spelling and the order of labels that come from a table."""

import re
import unicodedata
from collections.abc import Sequence
from contextlib import suppress
from datetime import datetime
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tallynet import _core
from tallynet._tabular import TextColumn
from tallynet._tabular._cells import NUMBER

# Such as 'week 9', '2024-01-31' or '2024-Q1', which sort by time as they stand.
_STEP = re.compile(r"(?i)(w|week|day|month|t)[ _]?[0-9]+|[0-9]{4}[-/][0-9 :/.TWQZ+-]+")
_YEAR_LAST = re.compile(r"([0-9].*[ ./-][0-9]{2}|[ ./-][0-9]{4})( [0-9:]+)?$")
_DAYS = ("%d/%m/%Y", "%m/%d/%Y", "%d/%m/%y", "%m/%d/%y", "%d.%m.%Y", "%d.%m.%y", "%d-%m-%Y")
_NAMED = (
    "%d %b %Y",
    "%d %B %Y",
    "%d-%b-%Y",
    "%d-%b-%y",
    "%b %d, %Y",
    "%B %d, %Y",
    "%b %Y",
    "%B %Y",
)
_DATES = [day + clock for day in _DAYS + _NAMED for clock in ("", " %H:%M", " %H:%M:%S")]


def composed(labels: list[str]) -> list[str]:
    """One spelling for an accent, which some systems save apart from its letter."""
    if unicodedata.is_normalized("NFC", " ".join(labels)):
        return labels
    return [unicodedata.normalize("NFC", label) for label in labels]


def _value_order(labels: Sequence[str]) -> NDArray[Any] | None:
    """The positions that sort numbers, or dates that end in their year and are not ambiguous."""
    if all(map(NUMBER.fullmatch, labels)):
        return np.argsort(list(map(float, labels)), kind="stable")
    orders, first = [], labels[0][:40]
    for spelling in _DATES if _YEAR_LAST.search(first) and not _STEP.fullmatch(first) else ():
        with suppress(ValueError):
            times = [datetime.strptime(label, spelling) for label in labels]
            orders.append(sorted(range(len(times)), key=times.__getitem__))
    return np.array(orders[0]) if orders and orders.count(orders[0]) == len(orders) else None


def is_series(labels: Sequence[str]) -> bool:
    """Whether the labels are numbers or times, not names."""
    return all(map(_STEP.fullmatch, labels)) or _value_order(labels) is not None


def sorted_labels(column: TextColumn) -> TextColumn:
    """The column over distinct labels: numbers and dates by value, else 'a9' before 'a10'."""
    places, labels = _core.sort_naturally(composed(column.texts))
    if not all(map(str.isdigit, labels)) and (order := _value_order(labels)) is not None:
        places = np.argsort(order).astype(np.int32)[places]
        labels = list(map(labels.__getitem__, order.tolist()))
    return TextColumn(places[column.codes], labels)
