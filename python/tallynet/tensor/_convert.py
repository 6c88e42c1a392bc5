"""Tensors from other libraries' objects. None of those libraries is imported."""

import os
from collections.abc import Sequence
from typing import Any

import numpy as np

from tallynet.errors import ModelError
from tallynet.tensor._axes import Axes
from tallynet.tensor._events import listed_columns
from tallynet.tensor._read import read_tensor
from tallynet.tensor._sparse import SparseTensor, real_array


def as_tensor(
    data: Any, columns: Sequence[Any] | None = None, count: Any | None = None
) -> SparseTensor:
    """A tensor from a DataFrame of events, a file, or a NumPy, SciPy or pyttb array.

    For events, `columns` names the modes (default: every column but `count`), and `count` the
    column that says how often a row happened (default: once).
    """
    if isinstance(data, str | os.PathLike):
        return read_tensor(data, columns, count)
    if hasattr(data, "columns"):
        from tallynet.tensor._frames import from_frame

        return from_frame(data, listed_columns(columns), count)
    if columns is not None or count is not None:
        raise ModelError("columns and count apply only to a table of events")
    if isinstance(data, SparseTensor):
        return data
    if hasattr(data, "tocoo"):
        coo = data.tocoo()
        coordinates = coo.coords if hasattr(coo, "coords") else (coo.row, coo.col)
        return SparseTensor._from_columns(Axes(coo.shape), coordinates, coo.data)
    if hasattr(data, "subs"):
        return SparseTensor(data.subs.reshape(-1, len(data.shape)), data.vals.ravel(), data.shape)
    dense = real_array(data.data if hasattr(data, "to_sptensor") else data, "a tensor")
    if dense.ndim < 2:
        raise ModelError(
            f"a tensor has two or more modes; this {type(data).__name__} has {dense.ndim}"
        )
    if np.ma.is_masked(data):
        raise ModelError("a tensor cannot have masked cells: every cell left out counts as 0")
    places = np.flatnonzero(dense != 0)
    values = dense.take(places) if dense.flags.c_contiguous else dense.flat[places]
    if (unfit := (values < 0) | ~np.isfinite(values)).any():
        cell = tuple(map(int, np.unravel_index(places[np.argmax(unfit)], dense.shape)))
        raise ModelError(f"cell {cell}: a count must be finite and not negative: {dense[cell]}")
    return SparseTensor._from_columns(
        Axes(dense.shape), np.unravel_index(places, dense.shape), values
    )
