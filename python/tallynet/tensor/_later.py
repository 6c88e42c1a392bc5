"""Reads a table of later events in the modes and bins of an earlier tensor."""

from typing import Any

import numpy as np
import pandas as pd

from tallynet._support.columns import Coded, distinct, folded
from tallynet._support.tables import Table, filled, read_table
from tallynet.tensor._axes import Axes
from tallynet.tensor._clock import TimeReader
from tallynet.tensor._events import add_up
from tallynet.tensor._periods import UNITS
from tallynet.tensor._roles import Mode, count_column
from tallynet.tensor._sparse import SparseTensor


def _column_names(axes: Axes) -> list[str]:
    return [*axes.modes, *(known.column for known in axes.bins.values())]


def _modes_in(table: Table, axes: Axes) -> list[Mode]:
    """A binned mode comes from its column of times or, failing that, from one of its periods."""
    names, modes = set(map(folded, table.names)), []
    for name in axes.modes:
        known = axes.bins.get(name)
        if known and (folded(known.column) in names or folded(name) not in names):
            modes.append(Mode(name, table.position(known.column), known.unit))
        else:
            modes.append(Mode(name, table.position(name)))
    return modes


def key_columns(axes: Axes, cells: Any) -> list[Coded]:
    """What each row of a table or a file holds for each mode."""
    table = read_table(cells, expect=_column_names(axes))
    modes, frame, columns = _modes_in(table, axes), table.whole(), []
    for name, at, unit in modes:
        if unit:
            times = TimeReader(table, axes.bins[name]).read(frame.iloc[:, at])
            codes, periods = distinct(pd.Series(UNITS[unit].number(times)))
            columns.append((codes, UNITS[unit].labels(np.array(periods, np.int64))))
        else:
            codes, values = filled(table, frame.iloc[:, at])
            used = np.bincount(codes, minlength=len(values)) > 0  # Categories may be unused.
            columns.append(((np.cumsum(used) - 1)[codes], [values[at] for at in used.nonzero()[0]]))
    return columns


def events_like(axes: Axes, source: Any) -> SparseTensor | None:
    """The events as a tensor with labels of its own, or None if the table is a cross table."""
    if isinstance(source, pd.DataFrame) and not set(source.columns.names) <= {None}:
        return None
    table = read_table(source, header=None, expect=_column_names(axes))
    names = set(map(folded, table.names))
    if names.isdisjoint(map(folded, _column_names(axes))):
        return None
    modes = _modes_in(table, axes)
    count: Any = False if axes.count == "" else None
    if axes.count and folded(axes.count) in names:
        count = axes.count
    counted = count_column(table, count, [mode.column for mode in modes])
    readers = {at: TimeReader(table, axes.bins[name]) for name, at, unit in modes if unit}
    return add_up(table, modes, counted, readers, like=axes)
