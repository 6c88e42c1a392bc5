"""The `missing=` argument: the cells that were not observed."""

import re
from collections.abc import Iterable, Iterator, Mapping, Set
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tallynet._support.columns import is_table
from tallynet.errors import ModelError
from tallynet.tensor import as_tensor
from tallynet.tensor._axes import Axes
from tallynet.tensor._locate import locate

_DAY = re.compile("[0-9]{4}-[0-9]{2}-[0-9]{2}")


class Mask(NamedTuple):
    """Missing cells by their indices, as the core takes them."""

    blocks: list[list[list[int]]]
    """For each block and mode, its slices; an empty list stands for all."""
    cells: NDArray[np.int32]
    """An index for each mode of each cell, flat."""


NOTHING_MISSING = Mask([], np.empty(0, np.int32))


def mask_of(axes: Axes, missing: Any) -> Mask:
    """From a block, a list of blocks and cells, a table, a tensor, or Booleans in its shape."""
    if missing is None or isinstance(missing, Mask):
        return missing or NOTHING_MISSING
    blocks: list[Any] = []
    if isinstance(missing, Mapping):
        blocks, missing = [missing] if missing else [], []
    elif isinstance(missing, list | tuple | Set | Iterator):
        missing = list(missing)
        blocks = [item for item in missing if isinstance(item, Mapping)]
        missing = [item for item in missing if not isinstance(item, Mapping)]
    elif _is_boolean_matrix(missing, axes):
        missing = as_tensor(missing)
    elif is_table(missing):
        from tallynet._support.tables import read_table

        table = read_table(missing)
        for name, kind in table.first.dtypes.items():
            if kind.kind == "b" and name not in axes.modes:
                raise ModelError(f"missing: every row would count; select them by {name!r} first")
        if set(map(str, table.names)) < set(axes.modes):
            blocks, missing = table.whole().drop_duplicates().to_dict("records"), []
    found = (_block(axes, block) for block in blocks)
    cells = _cells(axes, missing).astype(np.int32).ravel()
    return Mask([block for block in found if block is not None], cells)


def _is_boolean_matrix(data: Any, axes: Axes) -> bool:
    """Whether this is a pandas frame or Series of Booleans that are not themselves labels."""
    if not hasattr(data, "iloc"):
        return False
    if data.ndim == 1:
        return bool(data.dtype.kind == "b")
    return {kind.kind for kind in data.dtypes} == {"b"} and not set(data.columns) & set(axes.modes)


def _cells(axes: Axes, cells: Any) -> NDArray[Any]:
    if isinstance(cells, np.ndarray) and cells.dtype == bool:
        if cells.shape != axes.shape:
            raise ModelError(f"missing has the shape {cells.shape}, the tensor {axes.shape}")
        return np.argwhere(cells)
    return locate(axes, cells)


def _block(axes: Axes, block: Mapping[Any, Any]) -> list[list[int]] | None:
    """None for a block that takes no slice of some mode, and so no cell."""
    slices = {
        axes.position(mode): _slices(axes, axes.position(mode), block[mode]) for mode in block
    }
    if not all(slices.values()):
        return None
    return [slices.get(mode, []) for mode in range(len(axes.shape))]


def _slices(axes: Axes, mode: int, given: Any) -> list[int]:
    """Of one label, several, or a `slice` of labels, which includes both of its ends."""
    if isinstance(given, slice):
        first = 0 if given.start is None else _slices(axes, mode, [given.start])[0]
        last = axes.shape[mode] - 1 if given.stop is None else _slices(axes, mode, [given.stop])[-1]
        if last < first or given.step is not None:
            raise ModelError(f"missing: {given} must run forwards, with no step")
        return list(range(first, last + 1))
    labels = list(given) if isinstance(given, Iterable) and not isinstance(given, str) else [given]
    found: list[int] = axes.indices_of(mode, labels).tolist()
    if -1 in found:
        label = labels[found.index(-1)]
        raise ModelError(f"missing: '{axes.modes[mode]}' has no slice labelled {label!r}")
    names = axes.labels[mode]
    for label, at in zip(labels, found.copy(), strict=True):
        if _DAY.fullmatch(day := str(label)):  # Among hours, a date stands for its whole day.
            while (at := at + 1) < len(names) and names[at].startswith((f"{day} ", f"{day}T")):
                found.append(at)
    return found
