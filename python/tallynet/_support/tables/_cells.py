"""Reads a column as labels or as numbers."""

import re
from contextlib import suppress
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from tallynet._support.columns import NUMBER, Coded, distinct, folded, is_gap, normalised
from tallynet._support.tables._table import Table
from tallynet.errors import Error, ModelError

# What pandas, Polars, Arrow, SQL and R call the size of each group; and names that may mean that.
GROUP_SIZES = ("0", "counts", "count_all", "count(*)", "count_star()", "len", "freq", "proportion")
_PERHAPS_GROUP_SIZES = ("size", "n", "frequency")

# For each decimal mark, the marks between thousands that go with it.
_GROUPING = {".": r"[,'\s]", ",": r"[.'\s]"}
_SPELLING = {
    mark: re.compile(rf"[+-]?([1-9]\d{{0,2}}({group}\d{{3}})+|\d*)([{mark}]\d*)?([eE][+-]?\d+)?")
    for mark, group in _GROUPING.items()
}
_PADDED = re.compile(r"\.\d\d0 *$", re.MULTILINE)
_BARE = re.compile(r"^ *[+-]?[1-9]\d* *$", re.MULTILINE)


def fault_at(table: Table, column: "pd.Series[Any]", rows: NDArray[np.bool_], cause: str) -> Error:
    """The error about the first of the marked rows."""
    return table.fault(cause, column.index[int(np.argmax(rows))])


def _coded(table: Table, column: "pd.Series[Any]") -> Coded:
    try:
        return distinct(column)
    except TypeError as error:
        raise table.fault(f"'{column.name}' holds something that is no label ({error})") from None


def filled(table: Table, column: "pd.Series[Any]") -> Coded:
    """The column's codes and values, without the spaces around them. Refuses an empty cell."""
    codes, values = _coded(table, column)
    if table.is_text and all(values := list(map(str.strip, values))):
        return codes, values
    values = [value.strip() if isinstance(value, str) else value for value in values]
    cells = np.fromiter([*values, None], object)  # The code -1 takes the last.
    empty = pd.isna(cells)
    empty[~empty] = cells[~empty] == ""
    if (rows := empty.take(codes)).any():
        cause = f"column '{column.name}' is empty; give it a label or drop the row"
        raise fault_at(table, column, rows, cause)
    return codes, values


def spelled(values: list[Any]) -> list[str]:
    """Values as labels. Times that all fall on midnight are spelled as dates."""
    kinds = set(map(type, values))
    if kinds == {pd.Timestamp}:
        return list(pd.Index(values).astype(str))
    return normalised(values if kinds == {str} else list(map(str, values)))


def labels(table: Table, column: "pd.Series[Any]") -> Coded:
    """The column's codes and texts, of which two may be equal. Refuses an empty cell."""
    codes, values = filled(table, column)
    return codes, spelled(values)


def holds_numbers(column: "pd.Series[Any]") -> bool:
    return all(NUMBER.fullmatch(str(cell).strip()) for cell in column.iloc[:1000].tolist())


def looks_grouped(table: Table) -> bool:
    """Whether the rows are distinct, and end in numbers that are named like the size of a group."""
    return (
        len(table.names) > 1
        and folded(table.names[-1]) in (*GROUP_SIZES, *_PERHAPS_GROUP_SIZES)
        and holds_numbers(table.first.iloc[:, -1])
        and not table.first.iloc[:, :-1].astype(str).duplicated().any()
    )


def _number(cell: Any, mark: str) -> float | None:
    if is_gap(cell):
        return np.nan
    with suppress(TypeError, ValueError, OverflowError):
        if not isinstance(cell, str):
            return float(cell)
        if _SPELLING[mark].fullmatch(text := cell.strip()):
            return float(re.sub(_GROUPING[mark], "", text).replace(",", "."))
    return None


def _points_may_group(table: Table, values: list[Any]) -> bool:
    """Whether 1.200 may mean 1200.

    It may in a file with semicolons, and where the column also has a plain 3: a program that pads
    1.2 to 1.200 would have written 3.000.
    """
    lines = "\n".join(map(str, values))
    return table.separator == ";" or bool(_PADDED.search(lines) and _BARE.search(lines))


def numbers(
    table: Table,
    column: "pd.Series[Any]",
    decimal: str | None = None,
    remedy: str = "drop a mark between thousands, or add a 0 to a decimal",
) -> NDArray[np.float64]:
    """The column's numbers, with NaN for its gaps.

    Text may have either decimal mark, and marks between thousands. Without `decimal`, a column that
    reads differently under the two marks is refused.
    """
    if decimal not in (None, ".", ","):
        raise ModelError(f"decimal must be '.' or ',', not {decimal!r}")
    if column.dtype.kind in "biuf":
        return column.to_numpy(float, na_value=np.nan)
    if column.dtype.kind != "O":
        raise table.fault(f"'{column.name}' must hold real numbers, not {column.dtype}")
    codes, values = _coded(table, column)
    # As in a column of float32, such a number stands for the digits that it prints.
    values = [float(str(value)) if isinstance(value, np.floating) else value for value in values]
    if decimal == "." or (decimal is None and not _points_may_group(table, values)):
        with suppress(TypeError, ValueError, OverflowError):
            return np.array([*map(float, values), np.nan])[codes]
    readings = [[_number(cell, mark) for cell in values] for mark in decimal or ".,"]
    sound = [np.array([*reading, np.nan]) for reading in readings if None not in reading]
    if not sound:
        at = min(readings, key=lambda reading: reading.count(None)).index(None)
        cause = f"'{column.name}' must hold real numbers, such as 1200 or 0.5, not {values[at]!r}"
        raise fault_at(table, column, codes == at, cause)
    if len(unclear := np.flatnonzero(abs(sound[0] - sound[-1]) > 0)):
        at = int(unclear[0])
        either = f"{sound[0][at]:g} or {sound[1][at]:g}"
        cause = f"{values[at]!r} is ambiguous: it may be {either}; {remedy}"
        raise fault_at(table, column, codes == at, cause)
    return sound[0].take(codes)
