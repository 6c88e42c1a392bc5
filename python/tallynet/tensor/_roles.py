"""Decides which columns of a table of events are modes and counts, and refuses summaries."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from tallynet._support.columns import folded
from tallynet._support.tables import Table
from tallynet._support.tables._cells import GROUP_SIZES, holds_numbers, looks_grouped
from tallynet.errors import ModelError
from tallynet.tensor._periods import UNITS
from tallynet.tensor._sparse import MOST_MODES, SparseTensor

_NAMELESS = ("", "Unnamed: 0")
_TOTALS = ("all", "(all)", "sum", "total", "totals", "subtotal")


class Mode(NamedTuple):
    name: str
    column: int
    unit: str | None = None


def count_column(table: Table, count: Any, modes: Sequence[int] | None) -> int | None:
    """By default the column named 'count', or the last of a table that was grouped and counted."""
    if count is not None:
        return None if count is False else table.position(count)
    names = list(map(folded, table.names))
    free = [at for at in range(len(names)) if modes is None or at not in modes]
    if any(names[at] == "count" for at in free):
        return table.position("count")
    last = len(names) - 1
    if last < 2 or last not in free or not looks_grouped(table):
        return None
    if names[last] in GROUP_SIZES:
        return last
    if modes is not None:
        return None
    raise table.fault(
        f"does the column {table.names[last]!r} hold counts? If so give it as count= (--count), "
        "and if it is a mode name it among columns= (--columns)"
    )


def _refuse_matrix(table: Table) -> None:
    """Refuses a saved cross table: distinct names beside numbers, with zeros or an empty corner."""
    side, body = table.first.iloc[:1000, 0], table.first.iloc[:1000, 1:]
    if body.shape[1] < 2 or len(side) < 2 or holds_numbers(side):
        return
    is_numeric = all(holds_numbers(cells) for _, cells in body.items())
    if not is_numeric or not side.astype(str).is_unique:
        return
    if side.name in _NAMELESS or (body.to_numpy().astype(float) == 0).any():
        raise table.fault(
            "this looks like a matrix, not a row for each event. If it is one, give "
            "frame.set_index(its first column).stack(); if not, name the columns= (--columns)"
        )


def refuse_totals(table: Table, tensor: SparseTensor) -> None:
    """Rows of totals would count every event again. They show by their labels and their sum."""
    summed = np.zeros(tensor.nnz, np.int64)  # For each cell, a bit for each mode that it sums.
    for mode, labels in enumerate(tensor.labels):
        marks = [text in _TOTALS or text.endswith(" total") for text in map(str.lower, labels)]
        if any(marks):
            summed |= np.array(marks, np.int64)[tensor.indices[:, mode]] << mode
    plain = tensor.values[summed == 0]
    for modes in np.unique(summed[summed > 0]):
        totals = np.flatnonzero(summed == modes)
        if len(totals) < len(plain) and np.isclose(
            tensor.values[totals].sum(), plain.sum(), atol=0
        ):
            cell = zip(tensor.labels, tensor.indices[totals[0]], strict=True)
            raise table.fault(
                f"the table holds its own totals, such as {[labels[at] for labels, at in cell]}; "
                "leave them out, as with margins=False"
            )


def _default_columns(table: Table, count: int | None) -> list[int]:
    """Every column but the counts and a row index. A named index stays if it must be a mode."""
    chosen = [at for at in range(len(table.names)) if at != count]
    is_index = any(name in _NAMELESS for name in table.names[:1])
    is_index |= table.index_levels == 1 and len(chosen) > 2
    return [at for at in chosen if at or not is_index]


def checked_bins(bins: Mapping[Any, str | Sequence[str]] | None) -> dict[Any, list[str]]:
    if bins is not None and not isinstance(bins, Mapping):
        raise ModelError(f"bins must be a dict such as {{'time': 'week'}}, not {bins!r}")
    checked: dict[Any, list[Any]] = {}
    for column, given in (bins or {}).items():
        units = checked[column] = list(given) if isinstance(given, list | tuple) else [given]
        if not units or not all(isinstance(unit, str) and unit in UNITS for unit in units):
            raise ModelError(f"the bins of {column!r} must be among {list(UNITS)}, not {given!r}")
    return checked


def choose_modes(
    table: Table,
    named: list[int] | None,
    count: int | None,
    bins: Mapping[Any, list[str]],
) -> list[Mode]:
    """A binned column gives a mode for each unit, named after the unit if that name is free."""
    if named is None and count is None and not bins:
        _refuse_matrix(table)
    units = {table.position(column): given for column, given in bins.items()}
    chosen = _default_columns(table, count) if named is None else named
    chosen = [at for at in units if at not in chosen] + chosen
    if named is None and (nameless := [at + 1 for at in chosen if table.names[at] == ""]):
        cause = f"column {nameless[0]} has no name; keep one row of names, or give columns="
        raise table.fault(f"{cause} (--columns)")
    names = {at: str(table.names[at]) or str(at + 1) for at in chosen}
    modes = [Mode(unit or names[at], at, unit) for at in chosen for unit in units.get(at, [None])]
    taken = [mode.name for mode in modes]
    if not 2 <= len(modes) <= MOST_MODES:
        counts = "" if count is None else f", beside the counts in {table.names[count]!r}"
        raise table.fault(f"a tensor needs from 2 to {MOST_MODES} columns: {taken[:40]}{counts}")
    return [
        mode._replace(name=f"{names[mode.column]} {mode.unit}")
        if mode.unit and taken.count(mode.name) > 1
        else mode
        for mode in modes
    ]
