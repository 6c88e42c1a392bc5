"""Finds the cells that a user gives by label: as tuples, dicts, arrays, tables or files."""

import os
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tallynet._support.columns import Coded, distinct, folded, is_table
from tallynet.errors import ModelError
from tallynet.tensor._alignment import cells_of
from tallynet.tensor._axes import Axes, Numbered
from tallynet.tensor._sparse import SparseTensor


def locate(
    axes: Axes, cells: Any, *, positions: bool = False, unseen: bool = False
) -> NDArray[Any]:
    """The indices, a row a cell, of one cell, rows of cells, a table, a file or a tensor.

    An integer is a label like any other, unless `positions` makes it an index from 0. A label
    that no slice has is an error, or with `unseen` gets the index -1.
    """
    if isinstance(cells, SparseTensor):
        return cells_of(axes, cells, unseen=unseen)
    if not is_table(cells) and (hasattr(cells, "keys") or hasattr(cells, "_fields")):
        cells = [cells]
    if axes.bins and isinstance(cells, list | tuple) and (records := records_of(axes, cells)):
        import pandas as pd

        cells = pd.DataFrame(map(dict, records))  # They may hold times yet to be binned.
    if is_table(cells) or isinstance(cells, str | os.PathLike):
        from tallynet.tensor._later import key_columns

        columns = key_columns(axes, cells)
    else:
        rows = _rows(axes, cells)
        if rows.dtype.kind in "iu" and _are_indices(axes, rows, positions):
            return rows.astype(np.int64, copy=False)
        columns = list(map(_coded, rows.T))
    found = []
    for mode, (codes, keys) in enumerate(columns):
        indices = _positions(axes, mode, keys) if positions else axes.indices_of(mode, keys)
        if not unseen and indices.min(initial=0) < 0:
            key = keys[int(np.argmin(indices))]
            advice = "; for indices, give positions=True" if isinstance(key, int) else ""
            raise ModelError(f"'{axes.modes[mode]}' has no slice labelled {key!r}{advice}")
        found.append(indices.take(codes))
    return np.column_stack(found)


def records_of(axes: Axes, cells: Sequence[Any]) -> list[Any] | None:
    """The cells as mappings, or None if they go by position.

    Named tuples go by position only if none of their fields is named like a mode.
    """
    kinds = set(map(type, cells))
    fields = {folded(field) for kind in kinds for field in getattr(kind, "_fields", ())}
    names = map(folded, [*axes.modes, *(binned.column for binned in axes.bins.values())])
    if fields.isdisjoint(names) and not any(hasattr(kind, "keys") for kind in kinds):
        return None
    if not all(hasattr(kind, "keys") or hasattr(kind, "_fields") for kind in kinds):
        raise ModelError(f"only some of the cells name their modes, {axes.modes}")
    return [cell._asdict() if hasattr(cell, "_fields") else cell for cell in cells]


def _rows(axes: Axes, cells: Any) -> NDArray[Any]:
    """A dict, a Series or a named tuple is a cell whose labels go by the modes' names."""
    order = len(axes.shape)
    if isinstance(cells, list | tuple) and (records := records_of(axes, cells)):
        try:
            cells = [[record[mode] for mode in axes.modes] for record in records]
        except LookupError:
            raise ModelError(f"a cell needs a label for each of {axes.modes}") from None
    rows = np.atleast_2d(cells if isinstance(cells, np.ndarray) else np.array(cells, object))
    if rows.size == 0:
        return np.empty((0, order), dtype=np.int64)
    if rows.ndim != 2 or rows.shape[1] != order:
        raise ModelError(f"a cell has {order} labels, one for each of {axes.modes}")
    return rows


def _are_indices(axes: Axes, rows: NDArray[Any], positions: bool) -> bool:
    """Whether the integers need no lookup: they are positions, or slices count from 0."""
    modes = zip(rows.T, axes.labels, strict=True)
    return all(
        (positions or labels == Numbered(range(len(labels))))
        and (not len(column) or (column.min() >= 0 and column.max() < len(labels)))
        for column, labels in modes
    )


def _positions(axes: Axes, mode: int, keys: list[Any]) -> NDArray[np.int64]:
    for key in keys:
        if not isinstance(key, int | np.integer) or not 0 <= key < axes.shape[mode]:
            raise ModelError(f"{key!r} is no index of '{axes.modes[mode]}' in {axes.shape}")
    return np.array(keys, np.int64)


def _coded(column: NDArray[Any]) -> Coded:
    if column.dtype.kind in "iu":
        keys, codes = np.unique(column, return_inverse=True)
        return codes, keys.tolist()
    try:
        codes, values = distinct(list(column) if column.dtype.kind == "M" else column)
    except TypeError as error:
        raise ModelError(f"a cell holds something that is no label ({error})") from None
    if codes.min(initial=0) < 0:
        raise ModelError(f"row {np.argmin(codes)}: a label is missing")
    return codes, values
