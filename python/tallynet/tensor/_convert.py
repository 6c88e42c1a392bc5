"""Tensors from other libraries' objects. None of those libraries is imported for an array."""

import os
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from tallynet._support.columns import is_table
from tallynet.errors import ModelError
from tallynet.tensor._axes import Axes
from tallynet.tensor._read import holds_events, read_tensor
from tallynet.tensor._sparse import SparseTensor, real_array


def as_tensor(
    data: Any,
    columns: Sequence[Any] | None = None,
    count: Any | None = None,
    *,
    bins: Mapping[Any, str | Sequence[str]] | None = None,
    dayfirst: bool | None = None,
    decimal: str | None = None,
    timezone: str | None = None,
    **reading: Any,
) -> SparseTensor:
    """A tensor from a table of events, a cross table, a Series of counts, a file or an array.

    The options are those of `read_tensor`, and apply to events; `reading` are those for a file.
    """
    options: dict[str, Any] = {"bins": bins, "dayfirst": dayfirst}
    options |= {"decimal": decimal, "timezone": timezone}
    if isinstance(data, str | os.PathLike):
        return read_tensor(data, columns, count, **options, **reading)
    if reading:
        raise ModelError(f"{next(iter(reading))} is no option for anything but a file")
    if is_table(data) or hasattr(data, "iloc"):
        from tallynet.tensor._frames import from_frame

        return from_frame(data, columns, count, **options)
    if any(option is not None for option in (columns, count, *options.values())):
        raise ModelError(
            "columns, count, bins, dayfirst, decimal and timezone apply only to a table"
        )
    if isinstance(data, SparseTensor):
        return data
    if hasattr(data, "dims") and hasattr(data, "indexes"):  # xarray
        labels = [[*data.indexes[d].astype(str)] if d in data.indexes else None for d in data.dims]
        return SparseTensor._from_core(
            as_tensor(data.data).core, Axes(data.shape, data.dims, labels)
        )
    if hasattr(data, "asformat"):  # SciPy, or the package sparse
        coo = data.asformat("coo")
        if getattr(coo, "fill_value", 0) != 0:
            raise ModelError(f"a sparse array's fill value must be 0, not {coo.fill_value}")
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


def tensor_like(axes: Axes, data: Any) -> SparseTensor:
    """New events, in the modes and bins of `axes` but on labels of their own.

    Whatever is not a table of events with those columns is converted as `as_tensor` would.
    """
    if holds_events(data) if isinstance(data, str | os.PathLike) else is_table(data):
        from tallynet.tensor._later import events_like

        if (found := events_like(axes, data)) is not None:
            return found
    return as_tensor(data)
