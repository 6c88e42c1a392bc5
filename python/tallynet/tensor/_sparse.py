"""The tensor type."""

import math
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from tallynet import _core
from tallynet._support.files import FilePath, format_suffix
from tallynet.errors import ModelError, TooLarge
from tallynet.tensor._archive import save_archive
from tallynet.tensor._axes import Axes, Labelled, listed_labels

if TYPE_CHECKING:
    import pandas as pd

MOST_MODES = 32
MOST_DENSE_CELLS = 1 << 28


def real_array(values: ArrayLike, what: str) -> NDArray[Any]:
    try:
        array = np.asarray(values)
        return array if array.dtype.kind in "biuf" else array.astype(object).astype(float)
    except (TypeError, ValueError, OverflowError) as error:
        raise ModelError(f"{what} must be an array of real numbers ({error})") from None


def _whole(values: ArrayLike, what: str) -> NDArray[Any]:
    """Whole numbers in a type that the core takes: aligned uint16, int32 or int64."""
    array = real_array(values, what)
    if array.dtype in (np.uint16, np.int32, np.int64) and array.flags.aligned:
        return array
    if array.dtype.kind == "f" or array.itemsize == 8:
        unfit = (array != np.round(array)) | (np.abs(array.astype(float)) >= 2.0**63)
        if unfit.any():
            place = f"row {np.argwhere(unfit)[0][0]}: " if array.ndim == 2 else ""
            raise ModelError(f"{place}{what} must be whole numbers below 2^63")
    return array.astype(np.int32 if array.itemsize <= 2 else np.int64)


def listed_sizes(shape: Sequence[int] | None) -> list[int]:
    """Empty if the shape is to be inferred."""
    return [] if shape is None else _whole(shape, "the shape").ravel().tolist()


def _narrowed(array: NDArray[Any]) -> NDArray[Any]:
    """Whole numbers in the smallest type that holds them, which shrinks most files to a third."""
    if (largest := array.max(initial=0)) >= 1 << 16:
        return array
    narrow = array.astype(np.min_scalar_type(int(largest)))
    return narrow if array.dtype.kind == "i" or np.array_equal(narrow, array) else array


class SparseTensor(Labelled):
    """Non-negative values at some cells of a tensor of two or more modes. Immutable.

    `indices` has a row for each cell, counted from 0. `values` defaults to ones. Repeated cells
    add up. `shape` defaults to the labels' lengths, else to the largest indices.
    """

    def __init__(
        self,
        indices: ArrayLike,
        values: ArrayLike | None = None,
        shape: Sequence[int] | None = None,
        *,
        modes: Iterable[object] | None = None,
        labels: Sequence[Sequence[object] | None] | None = None,
    ) -> None:
        texts = [] if labels is None else listed_labels(labels)
        if shape is None and None not in texts:
            shape = [len(names or ()) for names in texts]
        sizes = listed_sizes(shape)
        cells = _whole(indices, "indices")
        if cells.size == 0 and cells.ndim == 1:
            cells = cells.reshape(0, len(sizes))
        counts = None if values is None else real_array(values, "values")
        if cells.ndim != 2 or (counts is not None and counts.ndim != 1):
            raise ModelError("give a row of indices and one value for each cell")
        if counts is not None and len(counts) != len(cells):
            raise ModelError(f"there are {len(counts)} values for {len(cells)} rows of indices")
        self.core = _core.SparseTensor(list(cells.T), counts, sizes)
        if not sizes and len(texts) == cells.shape[1]:  # Only some modes have labels.
            found = zip(self.core.shape, texts, strict=True)
            sizes = [size if names is None else len(names) for size, names in found]
            if sizes != self.core.shape:
                self.core = _core.SparseTensor(list(cells.T), counts, sizes)
        self.axes = Axes(self.core.shape, modes, None if labels is None else texts)

    @classmethod
    def _from_core(cls, core: _core.SparseTensor, axes: Axes) -> "SparseTensor":
        tensor = cls.__new__(cls)
        tensor.core, tensor.axes = core, axes
        return tensor

    @classmethod
    def _on(cls, axes: Axes, indices: ArrayLike, values: ArrayLike) -> "SparseTensor":
        """The cells on axes that exist. Pickles call this by its name."""
        return cls._from_core(cls(indices, values, axes.shape).core, axes)

    @classmethod
    def _from_columns(
        cls, axes: Axes, columns: Iterable[NDArray[Any]], values: NDArray[Any] | None
    ) -> "SparseTensor":
        indices = [_whole(column, "indices") for column in columns]
        counts = None if values is None else real_array(values, "values")
        return cls._from_core(_core.SparseTensor(indices, counts, axes.shape), axes)

    def __reduce__(self) -> tuple[object, ...]:
        return self._on, (self.axes, self.indices, self.values)

    @property
    def indices(self) -> NDArray[np.int32]:
        """Nonzeros x modes, from 0; the rows are distinct and sorted."""
        return np.reshape(self.core.indices, (-1, self.ndim))

    @property
    def values(self) -> NDArray[np.float64]:
        return np.asarray(self.core.values)

    @property
    def ndim(self) -> int:
        return len(self.shape)

    @property
    def nnz(self) -> int:
        return len(self.values)

    def __repr__(self) -> str:
        sizes = " x ".join(f"{n:,} {mode}" for n, mode in zip(self.shape, self.modes, strict=True))
        return f"<SparseTensor {sizes}, {self.nnz:,} nonzeros>"

    def to_dense(self) -> NDArray[np.float64]:
        if (cells := math.prod(self.shape)) > MOST_DENSE_CELLS:
            message = f"{cells:,} cells are too many to make dense"
            raise TooLarge(message, 8 * cells, 8 * MOST_DENSE_CELLS)
        dense = np.zeros(self.shape)
        self.core.fill(dense)
        return dense

    def to_frame(self) -> "pd.DataFrame":
        """A row for each nonzero: its labels, then its value under 'count'."""
        import pandas as pd

        columns: list[Any] = []
        for labels, indices in zip(self.labels, self.indices.T, strict=True):
            if len(labels) > self.nnz:  # Most slices are empty, and there may be billions.
                used, indices = np.unique(indices, return_inverse=True)
                labels = [labels[at] for at in used.tolist()]
            columns.append(pd.Index(labels[:]).array.take(indices))
        frame = pd.DataFrame(dict(enumerate([*columns, self.values.copy()])), copy=False)
        frame.columns = pd.Index([*self.modes, "count"])
        return frame

    def to_pyttb(self) -> Any:
        from pyttb import sptensor

        indices = self.indices.astype(np.int64, order="F")
        return sptensor(indices, self.values[:, None].copy(), self.shape, copy=False)

    def save(self, path: FilePath) -> None:
        """Writes an .npz file, labels included, for `read_tensor`."""
        if format_suffix(path) != ".npz":
            raise ModelError(f"a tensor is saved as .npz, which '{path}' does not end in")
        arrays = {"indices": _narrowed(self.indices), "values": _narrowed(self.values)}
        save_archive(path, "tensor", {"axes": self.axes.to_json()}, arrays)
