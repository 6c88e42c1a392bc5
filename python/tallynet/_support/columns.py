"""What can be said of a table's columns and cells without loading NumPy or pandas."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

from tallynet import _core

if TYPE_CHECKING:
    from numpy.typing import NDArray

Coded = tuple["NDArray[Any]", list[Any]]
"""A column as (codes, values): row r holds values[codes[r]], so each value is handled once."""

NUMBER = re.compile(r"[+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([eE][+-]?[0-9]+)?")
WEEKDAYS = ("Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun")
MONTHS = ("Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec")

# As R, pandas, SQL, spreadsheets, Netica and Weka write a missing value.
_GAPS = frozenset(("", "na", "nan", "none", "null", "n/a", "#n/a", "<na>", "*", "?"))
_NO_BREAK_SPACE = re.compile("[\u00a0\u2007\u202f]")


def is_table(data: object) -> bool:
    """Whether this is a DataFrame or table of pandas, Polars, Arrow or the like."""
    return hasattr(type(data), "columns")


def is_gap(cell: object) -> bool:
    """Whether the cell is a missing value, or a usual word for one."""
    if isinstance(cell, str):
        return cell.strip().casefold() in _GAPS
    try:
        return cell is None or bool(cell != cell)  # NaN and NaT differ from themselves.
    except TypeError:  # Comparing pandas' NA gives NA, which has no truth value.
        return True


def normalised(texts: list[str]) -> list[str]:
    """One spelling for what looks alike: accents joined to their letters, and plain spaces."""
    joined = " ".join(texts)
    if unicodedata.is_normalized("NFC", joined) and not _NO_BREAK_SPACE.search(joined):
        return texts
    return [_NO_BREAK_SPACE.sub(" ", unicodedata.normalize("NFC", text)) for text in texts]


def as_labels(cells: Iterable[object]) -> list[str]:
    """The cells as a table would be read: in one spelling, and without the spaces around them."""
    return normalised(list(map(str.strip, map(str, cells))))


def folded(name: object) -> str:
    """A column's name without its letter case and the spaces around it."""
    text = str(name)
    return (text if text.isascii() else normalised([text])[0]).strip().casefold()


def distinct(column: Any) -> Coded:
    """Codes a Series, an array or a list. None and NaN get the code -1.

    A categorical column keeps all its categories, in their order. A cell that cannot be hashed
    raises TypeError.
    """
    if hasattr(column, "factorize"):
        cells = column.array
        if hasattr(cells, "categories"):
            return cells.codes, _listed(cells.categories)
        if column.dtype != object and getattr(cells.dtype, "storage", None) != "python":
            codes, values = cells.factorize()
            return codes, _listed(values)
        column = cells.__array__()
    return _core.distinct_cells(_listed(column) if hasattr(column, "tolist") else list(column))


def _listed(array: Any) -> list[Any]:
    """A float32 0.1 stands for 0.1, not for the 0.10000000149 that it widens to."""
    if array.dtype.kind == "f":
        floats = array.to_numpy() if hasattr(array, "to_numpy") else array
        if floats.itemsize < 8:
            array = floats.astype(str).astype(float)
    cells: list[Any] = array.tolist()
    return cells
