"""Tensors from tables of events, a row an event."""

import re
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tallynet._files import FilePath
from tallynet._tabular import Chunk, Table, TextColumn, open_table
from tallynet._tabular._cells import NUMBER
from tallynet.errors import FormatError, ModelError
from tallynet.tensor._axes import listed
from tallynet.tensor._labels import sorted_labels
from tallynet.tensor._sparse import MOST_MODES, SparseTensor

_GROUPED = re.compile(r"[1-9][0-9]{0,2}[.,][0-9]{3}")
# Repeated cells are added up this often, so a long log needs the memory of its tensor only.
_CHUNK_LINES = 1 << 24


def listed_columns(columns: Sequence[Any] | None) -> list[Any] | None:
    if isinstance(columns, str):
        raise ModelError(f"columns is a list of names, not the one text '{columns}'")
    return None if columns is None else listed("columns", columns)


def _counts(table: Table, chunk: Chunk, column: int) -> NDArray[np.float64]:
    codes, texts = chunk.columns[column]
    numbers = np.empty(len(texts))
    for code, text in enumerate(texts):
        plain = text.strip().replace(",", ".") if table.separator == ";" else text.strip()
        number = numbers[code] = float(plain) if NUMBER.fullmatch(plain) else -1
        if number != 0 and not 1e-50 <= number <= 1e50:
            cause = f"a count must be a finite number, not negative, such as 1200 or 0.5: '{text}'"
        elif table.separator == ";" and _GROUPED.fullmatch(text):
            cause = f"'{text}' is ambiguous; drop a thousands mark, or add a 0 to a decimal"
        else:
            continue
        raise FormatError.at(table.path, chunk.line_of(column, code), cause)
    return numbers[codes] + chunk.counts if len(chunk.counts) else numbers[codes]


def _added_up(table: Table, chunk: Chunk, modes: list[str]) -> SparseTensor:
    """The chunk has a column for each mode, and then any counts."""
    for at, (mode, (_, texts)) in enumerate(zip(modes, chunk.columns, strict=False)):
        if not all(texts):
            cause = f"column '{mode}' is empty; give it a label or drop the row"
            raise FormatError.at(table.path, chunk.line_of(at, texts.index("")), cause)
    counts = _counts(table, chunk, len(modes)) if len(chunk.columns) > len(modes) else None
    return SparseTensor._labelled(modes, map(sorted_labels, chunk.columns[: len(modes)]), counts)


def _sum(parts: list[SparseTensor]) -> SparseTensor:
    if len(parts) == 1:
        return parts[0]
    columns = []
    for mode in range(parts[0].ndim):
        codes, texts = [], list[str]()
        for part in parts:
            codes.append(part.indices[:, mode] + len(texts))
            texts += part.labels[mode]
        columns.append(sorted_labels(TextColumn(np.concatenate(codes), texts)))
    values = np.concatenate([part.values for part in parts])
    return SparseTensor._labelled(parts[0].modes, columns, values)


def _position(table: Table, column: str | int) -> int:
    if isinstance(column, str):
        return table.position(column)
    if not isinstance(column, int | np.integer) or not 0 <= column < len(table.names):
        most = len(table.names) - 1
        raise ModelError(f"give a column's name, or its number from 0 to {most}, not {column!r}")
    return column


def read_events(
    path: FilePath,
    columns: Sequence[str | int] | None,
    count: str | int | None,
    header: bool | None,
) -> SparseTensor:
    named = [x for x in (*(columns or ()), count) if isinstance(x, str) and not x.isdigit()]
    with open_table(
        path, header=(bool(named) or "guess") if header is None else header, expect=named
    ) as table:
        counted = None if count is None else _position(table, count)
        if columns is None:  # An unnamed first column is a saved row index.
            chosen = [at for at, name in enumerate(table.names) if at != counted and (name or at)]
        else:
            chosen = [_position(table, column) for column in columns]
        modes = [table.names[at] or str(at + 1) for at in chosen]
        if not 2 <= len(modes) <= MOST_MODES:
            cause = f"a tensor needs from 2 to {MOST_MODES} columns: {modes[:40]}"
            raise FormatError.at(path, table.header_line, cause)
        parts: list[SparseTensor] = []
        wanted = chosen if counted is None else [*chosen, counted]
        plain = counted is not None and table.separator != ";"  # There 1.200 may mean 1200.
        for chunk in table.chunks(wanted, _CHUNK_LINES, counted=plain):
            parts.append(_added_up(table, chunk, modes))
            if sum(part.nnz for part in parts) > 3 * parts[0].nnz:
                parts = [_sum(parts)]
    if not parts:
        raise FormatError.at(path, 0, "the table has no rows")
    return _sum(parts)
