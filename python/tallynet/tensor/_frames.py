"""Tensors from tables in memory, which may be events or counts under their labels."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from tallynet._support.columns import folded
from tallynet._support.tables import Table, read_table
from tallynet.errors import ModelError
from tallynet.tensor._axes import told_apart
from tallynet.tensor._events import Bins, from_events, listed_columns
from tallynet.tensor._sparse import SparseTensor

_COUNTS = "(counts)"  # A column name that no level of an index has.


def _is_matrix(frame: pd.DataFrame) -> bool:
    """Whether the cells are counts, as in a cross table, and not the labels of events."""
    kinds = {kind.kind for kind in frame.dtypes}
    if frame.empty or not kinds <= set("biuf") or "count" in map(folded, frame.columns):
        return False
    if kinds == {"b"} or frame.columns.nlevels > 1 or frame.columns.name is not None:
        return True
    cells = frame.head(1000).to_numpy(float, na_value=np.nan)
    has_row_labels = frame.index.nlevels > 1 or frame.index.dtype.kind not in "iu"
    if (
        (has_row_labels and frame.index.is_unique)
        or (cells % 1 > 0).any()
        or np.isin(cells, (0, 1)).all()
    ):
        raise ModelError(
            "these numbers could be counts or labels. For a matrix of counts give frame.stack(); "
            "for a row of labels for each event, name the columns= or the count="
        )
    return False


def _levels(index: "pd.Index[Any]") -> list["pd.Index[Any]"]:
    return [index.get_level_values(level) for level in range(index.nlevels)]


def _cell_table(levels: list["pd.Index[Any]"], counts: Any) -> Table:
    """A column for each level, and then the counts."""
    names = [f"mode{at}" if level.name is None else level.name for at, level in enumerate(levels)]
    frame = pd.DataFrame(dict(enumerate([*(level.array for level in levels), counts])))
    return Table([*told_apart(names), _COUNTS], [frame])


def _in_own_order(axis: "pd.Index[Any]", places: NDArray[np.intp]) -> list["pd.Index[Any]"]:
    """Categories are not sorted, so an array of the frame's shape lines up with the tensor."""
    if axis.nlevels > 1 or isinstance(axis, pd.CategoricalIndex):
        return _levels(axis.take(places))
    codes, labels = axis.factorize()
    return [pd.Index(pd.Categorical.from_codes(codes[places], pd.Index(labels)), name=axis.name)]


def _matrix_table(frame: pd.DataFrame) -> Table:
    counts = frame.to_numpy(float, na_value=np.nan)
    if np.isnan(counts).any():
        raise ModelError("this matrix has gaps; if they mean no events, give frame.fillna(0)")
    wanted = counts != 0
    wanted[:1], wanted[:, :1] = True, True  # A row or column of zeros is a slice too.
    rows, columns = np.nonzero(wanted)
    levels = [*_in_own_order(frame.index, rows), *_in_own_order(frame.columns, columns)]
    return _cell_table(levels, counts[rows, columns])


def from_frame(
    data: Any, columns: Sequence[Any] | None, count: Any, bins: Bins | None, **options: Any
) -> SparseTensor:
    """From a table of events, a cross table, or a Series of counts under a MultiIndex."""
    plain = columns is None and count is None
    if isinstance(data, pd.Series):
        if data.index.nlevels < 2 or count is not None:
            raise ModelError("a Series holds the counts, with a level of its index for each mode")
        table, count = _cell_table(_levels(data.index), data.array), _COUNTS
    elif plain and isinstance(data, pd.DataFrame) and _is_matrix(data):
        table, count = _matrix_table(data), _COUNTS
    else:
        table = read_table(data)
        if plain and not isinstance(data, pd.DataFrame) and _is_matrix(frame := table.whole()):
            table, count = _matrix_table(frame), _COUNTS
    return from_events(table, listed_columns(columns), count, bins, **options)
