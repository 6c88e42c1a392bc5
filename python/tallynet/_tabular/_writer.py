"""Writes a table chunk by chunk."""

from collections.abc import Callable, Iterable, Sequence
from itertools import chain
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tallynet import _core
from tallynet._files import FilePath, format_suffix, open_to_replace
from tallynet._tabular._cells import TextColumn, protect_all

Column = TextColumn | NDArray[Any] | Sequence[Any]

_NOTHING: NDArray[Any] = np.empty(0)


def _prepare(column: Column) -> tuple[NDArray[Any], NDArray[Any], tuple[str, ...]]:
    if isinstance(column, np.ndarray) and column.dtype.kind == "f":
        return column, _NOTHING, ()
    if not isinstance(column, TextColumn):
        cells = column.tolist() if isinstance(column, np.ndarray) else column
        column = TextColumn.of("" if cell is None or cell != cell else str(cell) for cell in cells)
    return _NOTHING, column.codes, tuple(protect_all(column.texts))


def write_rows(
    write: Callable[[bytes], object],
    names: Sequence[str],
    chunks: Iterable[Sequence[Column]],
    separator: str = ",",
) -> None:
    """Passes the header, then each chunk, to `write` as UTF-8. A chunk is a list of columns.

    Float arrays and TextColumns are the fast kinds. None and NaN become empty cells.
    """
    first_row = np.zeros(1, np.int32)
    for chunk in chain([[TextColumn(first_row, [name]) for name in names]], chunks):
        columns = list(map(_prepare, chunk))
        numbers, codes, _ = columns[0]
        write(_core.join_rows(columns, max(len(numbers), len(codes)), separator))


def write_table(path: FilePath, names: Sequence[str], chunks: Iterable[Sequence[Column]]) -> None:
    """Writes all of the table or nothing: TSV if the name says so, else CSV."""
    with open_to_replace(path) as stream:
        separator = "\t" if format_suffix(path) in (".tsv", ".tab") else ","
        write_rows(stream.write, names, chunks, separator)
