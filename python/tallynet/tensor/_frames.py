"""Tensors to and from DataFrames. Importing this loads pandas."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from tallynet import _core
from tallynet._tabular import TextColumn
from tallynet.errors import ModelError
from tallynet.tensor._labels import composed, sorted_labels
from tallynet.tensor._sparse import SparseTensor


def _names(frame: pd.DataFrame) -> list[Any]:
    if not isinstance(frame, pd.DataFrame):
        raise ModelError(f"a table must be a pandas DataFrame, not {type(frame)}")
    return frame.columns.tolist()


def _column(frame: pd.DataFrame, name: Any) -> "pd.Series[Any]":
    names = _names(frame)
    if (found := names.count(name)) != 1:
        raise ModelError(f"{found or 'no'} columns are named {name!r} among {names[:20]}")
    return frame.iloc[:, names.index(name)]


def _is_ordered(column: "pd.Series[Any]") -> bool:
    """Numbers and times are sorted before they become text."""
    return column.dtype.kind in "iufmM"


def _whole_numbers(numbers: NDArray[Any]) -> TextColumn | None:
    """Numbers that lie close together need neither hashing nor sorting."""
    if not len(numbers) or (span := int(numbers.max()) - int(least := numbers.min())) > len(
        numbers
    ):
        return None
    offsets = np.subtract(numbers, least, dtype=np.int64)
    present = np.zeros(span + 1, bool)
    present[offsets] = True
    codes = (np.cumsum(present, dtype=np.int32) - 1).take(offsets)
    return TextColumn(codes, list(map(str, (np.flatnonzero(present) + least).tolist())))


def _texts(column: "pd.Series[Any]") -> TextColumn:
    if isinstance(column.array, pd.arrays.NumpyExtensionArray):
        cells = np.asarray(column.array)
        if (
            encoded := _whole_numbers(cells)
            if cells.dtype.kind == "i"
            else _core.encode_texts(cells)
        ):
            return TextColumn(*encoded)
    codes: NDArray[Any]
    kinds: Any
    try:
        if isinstance(column.dtype, pd.CategoricalDtype):
            codes, kinds = np.asarray(column.cat.codes), column.cat.categories
        else:
            codes, kinds = column.factorize(sort=_is_ordered(column))
        spelled = kinds if kinds.dtype.kind == "i" else kinds.astype(str)
    except (TypeError, UnicodeError) as error:
        raise ModelError(f"'{column.name}' holds something that is no label ({error})") from None
    if codes.min(initial=0) < 0:
        row = column.index[int(np.argmin(codes))]
        raise ModelError(f"row {row}: '{column.name}' is missing; give it a label or drop the row")
    return TextColumn(codes, list(map(str, spelled.to_numpy().tolist())))


def _slices(column: "pd.Series[Any]") -> TextColumn:
    """Categories stay as declared, and anything else is sorted."""
    codes, texts = found = _texts(column)
    if _is_ordered(column):
        return found
    if not all(texts) and (empty := codes == texts.index("")).any():
        row = column.index[int(np.argmax(empty))]
        raise ModelError(f"row {row}: '{column.name}' is empty; give it a label or drop the row")
    if not isinstance(column.dtype, pd.CategoricalDtype):
        return sorted_labels(found)
    places, labels = TextColumn.of(composed(texts))  # 1 and "1" are one label.
    return TextColumn(places[codes], labels)


def _counts(column: "pd.Series[Any]") -> NDArray[np.float64]:
    if column.dtype.kind in "cmM":
        raise ModelError(f"the counts in '{column.name}' must be real numbers, not {column.dtype}")
    counts = pd.to_numeric(column, errors="coerce").to_numpy(dtype=float, na_value=np.nan)
    if (unfit := (counts < 0) | ~np.isfinite(counts)).any():
        at = int(np.argmax(unfit))
        cause = f"a count must be finite and not negative, but this is {column.iloc[at]}"
        raise ModelError(f"row {column.index[at]}: {cause}")
    return counts


def from_frame(frame: pd.DataFrame, columns: Sequence[Any] | None, count: Any) -> SparseTensor:
    modes = [name for name in frame.columns if name != count] if columns is None else list(columns)
    if len(modes) < 2:
        raise ModelError(f"a tensor needs two or more columns: {modes}")
    values = None if count is None else _counts(_column(frame, count))
    return SparseTensor._labelled(modes, [_slices(_column(frame, name)) for name in modes], values)


def label_columns(frame: pd.DataFrame, modes: Sequence[str]) -> list[TextColumn]:
    """The labels under each mode's name."""
    names = _names(frame)
    named = frame.set_axis(list(map(str, names)), axis=1)
    return [_texts(_column(named, mode)) for mode in modes]


def to_frame(tensor: SparseTensor) -> pd.DataFrame:
    columns: list[Any] = []
    for labels, indices in zip(tensor.labels, tensor.indices.T, strict=True):
        if len(labels) > tensor.nnz:  # Most slices are empty, and there may be billions.
            used, indices = np.unique(indices, return_inverse=True)
            labels = [labels[at] for at in used.tolist()]
        columns.append(pd.Index(labels[:]).array.take(indices))
    frame = pd.DataFrame(dict(enumerate([*columns, tensor.values.copy()])), copy=False)
    frame.columns = pd.Index([*tensor.modes, "count"])
    return frame
