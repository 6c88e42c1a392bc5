"""A tensor that comes in several files or tables."""

import os
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np

from tallynet.errors import ModelError
from tallynet.tensor import SparseTensor, as_tensor, read_tensor
from tallynet.tensor._alignment import Indices, places
from tallynet.tensor._axes import Axes, Numbered
from tallynet.tensor._periods import UNITS, Bin

# For each mode of the whole: the part's number for that mode, and where its slices go.
Placement = list[tuple[int, Indices]]


class Parts:
    """One tensor as the sum of several files or tables, or of a Dask frame's partitions.

    Nothing is read until a fit needs it. `options` go to `read_tensor` or `as_tensor`.
    """

    def __init__(self, parts: Any, **options: Any) -> None:
        if hasattr(parts, "to_delayed"):
            parts = parts.to_delayed()
        if not isinstance(parts, list | tuple) or not parts:
            raise ModelError(f"give a list of files or tables, or a Dask frame, not {parts!r:.80}")
        self.sources = list(parts)
        self.read: Callable[[Any], SparseTensor | None] = partial(_read, options)

    def to_tensor(self) -> SparseTensor:
        """Reads all the parts into this process."""
        found = (self.read(s.compute() if hasattr(s, "dask") else s) for s in self.sources)
        tensors = [tensor for tensor in found if tensor is not None]
        if len(tensors) == 1:
            return tensors[0]
        axes, placements = unite([tensor.axes for tensor in tensors])
        return SparseTensor._from_core(add_parts(axes.shape, placements, *tensors).core, axes)


def is_path(part: object) -> bool:
    return isinstance(part, str | os.PathLike)


def _read(options: dict[str, Any], source: Any) -> SparseTensor | None:
    """None for a table with no rows, as a filter often leaves in a Dask frame."""
    if is_path(source):
        return read_tensor(source, **options)
    return None if hasattr(source, "columns") and not len(source) else as_tensor(source, **options)


def parts_of(data: Any) -> Parts | None:
    """None unless the data come in parts."""
    if isinstance(data, Parts):
        return data
    listed = isinstance(data, list | tuple) and len(data) > 0
    if listed and all(
        is_path(p) or isinstance(p, SparseTensor) or hasattr(p, "columns") for p in data
    ):
        return Parts(data)
    return Parts(data) if hasattr(data, "to_delayed") and hasattr(data, "columns") else None


def whole_tensor(data: Any) -> SparseTensor:
    parts = parts_of(data)
    return as_tensor(data) if parts is None else parts.to_tensor()


def _united_labels(lists: list[Sequence[str]], binned: Bin | None) -> Sequence[str]:
    """The labels that one mode would have if the rows of all the parts were in one table."""
    from tallynet._support.times import readings
    from tallynet.tensor._labels import sorted_labels

    if all(labels == lists[0] for labels in lists):
        return lists[0]
    if all(isinstance(labels, Numbered) and labels[:1] == lists[0][:1] for labels in lists):
        return max(lists, key=len)
    if binned is None:
        return sorted_labels([label for labels in lists for label in labels])[1]
    unit = UNITS[binned.unit]
    ends, _ = readings([label for labels in lists for label in (*labels[:1], *labels[-1:])])
    return unit.labels(unit.span(unit.number(ends[None])))


def unite(parts: Sequence[Axes]) -> tuple[Axes, list[Placement]]:
    """The axes of the whole tensor, and where each part lies on them."""
    from tallynet.tensor._clock import united_bin

    if not parts:
        raise ModelError("the parts hold no events")
    first, modes = parts[0], parts[0].modes
    for number, part in enumerate(parts):
        if set(part.modes) != set(modes):
            raise ModelError(f"part {number} has the modes {part.modes}, not {modes}")
    bins = {m: united_bin([part.bins[m] for part in parts if m in part.bins]) for m in first.bins}
    labels = [
        _united_labels([part.labels[part.position(mode)] for part in parts], bins.get(mode))
        for mode in modes
    ]
    axes = Axes(list(map(len, labels)), modes, labels, bins, first.count)
    return axes, [
        [
            (at, places(axes, mode, part.labels[at], may_grow=True))
            for mode, at in enumerate(map(part.position, modes))
        ]
        for part in parts
    ]


def add_parts(
    shape: Sequence[int], placements: list[Placement], *tensors: SparseTensor
) -> SparseTensor:
    cells = np.empty((sum(tensor.nnz for tensor in tensors), len(shape)), np.int32)
    first = 0
    for tensor, placement in zip(tensors, placements, strict=True):
        for mode, (theirs, slices) in enumerate(placement):
            cells[first : first + tensor.nnz, mode] = slices[tensor.indices[:, theirs]]
        first += tensor.nnz
    return SparseTensor(cells, np.concatenate([tensor.values for tensor in tensors]), shape)
