"""Lines up a tensor, or another model, with a model's modes and labels."""

import re
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tallynet.errors import ModelError
from tallynet.tensor._axes import Axes, Numbered
from tallynet.tensor._sparse import SparseTensor

Indices = NDArray[np.int64]


def _has_names(axes: Axes) -> bool:
    """The modes of an array, or of a table without a header, are only numbered."""
    return not all(re.fullmatch("(mode)?[0-9]+", mode) for mode in axes.modes)


def _are_alike(ours: Axes, theirs: Axes) -> bool:
    return ours.modes == theirs.modes and ours.labels == theirs.labels


def mode_order(ours: Axes, theirs: Axes) -> list[int]:
    """For each of our modes, its number among theirs."""
    if set(ours.modes) == set(theirs.modes):
        return list(map(theirs.modes.index, ours.modes))
    named = _has_names(ours) and _has_names(theirs)
    if len(ours.modes) != len(theirs.modes) or (named and ours.labels != theirs.labels):
        raise ModelError(f"the model's modes are {ours.modes}, not {theirs.modes}")
    return list(range(len(ours.modes)))


def places(ours: Axes, mode: int, labels: Sequence[str], *, may_grow: bool = False) -> Indices:
    """Our index for each of another's labels in one mode, or -1 if we do not have it.

    Slices that have no labels go by position. There must then be as many as ours, unless the mode
    `may_grow`.
    """
    own, positions = ours.labels[mode], np.arange(len(labels))
    if own == labels:
        return positions
    by_position = isinstance(labels, Numbered) or (
        isinstance(own, Numbered) and not all(map(str.isdigit, labels))
    )
    if not by_position:
        return ours.indices_of(mode, labels)
    both_unlabelled = isinstance(own, Numbered) and isinstance(labels, Numbered)
    if len(labels) != len(own) and not (may_grow and both_unlabelled):
        raise ModelError(
            f"'{ours.modes[mode]}' has {len(own)} slices in the model, not {len(labels)}, "
            "and there are no labels to match them by"
        )
    return np.where(positions < len(own), positions, -1)


def cells_of(ours: Axes, tensor: SparseTensor, *, unseen: bool = False) -> NDArray[Any]:
    """Our indices of a tensor's nonzeros. A label that we lack gives -1 if `unseen`."""
    if _are_alike(ours, tensor.axes):
        return tensor.indices
    columns = []
    for mode, theirs in enumerate(mode_order(ours, tensor.axes)):
        indices = tensor.indices[:, theirs]
        columns.append(places(ours, mode, tensor.labels[theirs])[indices])
        if not unseen and columns[-1].min(initial=0) < 0:
            label = tensor.labels[theirs][indices[np.argmin(columns[-1])]]
            raise ModelError(f"'{ours.modes[mode]}' has no slice labelled {label!r}")
    return np.column_stack(columns)


def on_axes(ours: Axes, tensor: SparseTensor, *, drop_unseen: bool = False) -> SparseTensor:
    """The same counts under our modes and labels. A label that we lack is an error by default."""
    if _are_alike(ours, tensor.axes):
        return tensor
    cells = cells_of(ours, tensor, unseen=drop_unseen)
    seen = (cells >= 0).all(axis=1)
    return SparseTensor._on(ours, cells[seen], tensor.values[seen])


def extended(
    ours: Axes, tensor: SparseTensor, along: int | None
) -> tuple[SparseTensor, list[Indices]]:
    """The counts under our labels followed by their new ones, and the index of each of theirs.

    In the mode `along`, unlabelled slices are all new unless there are as many as ours.
    """
    if _are_alike(ours, tensor.axes):
        return SparseTensor._from_core(tensor.core, ours), list(map(np.arange, ours.shape))
    labels, moved, columns = list(ours.labels), [], []
    for mode, theirs in enumerate(mode_order(ours, tensor.axes)):
        given, size = tensor.labels[theirs], ours.shape[mode]
        if mode == along and isinstance(given, Numbered) and len(given) != size:
            found, labels[mode] = np.full(len(given), -1), [""] * size
        else:
            found = places(ours, mode, given)
        if len(new := np.flatnonzero(found < 0)):
            found[new] = np.arange(size, size + len(new))
            labels[mode] = [*labels[mode], *map(given.__getitem__, new.tolist())]
        moved.append(found)
        columns.append(found.astype(np.int32)[tensor.indices[:, theirs]])
    axes = Axes(list(map(len, labels)), ours.modes, labels, bins=ours.bins)
    return SparseTensor._from_columns(axes, columns, tensor.values), moved
