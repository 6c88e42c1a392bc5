"""Phrase triples from files, frames and lists."""

import os
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tallynet._files import FilePath
from tallynet._tabular import TextColumn, open_table
from tallynet.errors import FormatError, ModelError
from tallynet.tensor import SparseTensor

_ROLES = (
    ("subject", "subj", "head", "source", "arg1", "s"),
    ("relation", "predicate", "verb", "rel", "pred", "p"),
    ("object", "obj", "tail", "target", "arg2", "o"),
)
_HEADINGS = [name for names in _ROLES for name in names]
_CHUNK_LINES = 1 << 20


class Triples(NamedTuple):
    """Each row numbers a noun, a verb and a noun. Both lists of phrases are sorted."""

    nouns: list[str]
    verbs: list[str]
    rows: NDArray[np.int64]


def _has_three(items: Any) -> bool:
    in_order = hasattr(items, "__len__") and not isinstance(items, (str, bytes, dict, set))
    return in_order and len(items) == 3


def _by_role(names: Sequence[object]) -> list[int] | None:
    """The subject, relation and object columns: by their usual names, or else the only three."""
    folded = [str(name).strip().casefold() for name in names]
    found = [[folded.index(name) for name in role if name in folded] for role in _ROLES]
    if all(found):
        return [positions[0] for positions in found]
    named = [at for at, name in enumerate(folded) if name or at]  # A saved row index has no name.
    return named if len(named) == 3 else None


def _read(
    path: FilePath, columns: Sequence[str] | None, header: bool | None
) -> Iterator[list[TextColumn]]:
    named = [name for name in columns or () if not name.isdigit()]
    # Most phrases occur once, so a header is known only by its names.
    rule: Any = (bool(named) or "expected") if header is None else header
    with open_table(path, header=rule, expect=named or _HEADINGS) as table:
        positions = list(map(table.position, columns)) if columns else _by_role(table.names)
        if positions is None:
            cause = f"name the subject, relation and object columns among {table.names[:20]}"
            raise FormatError.at(path, table.header_line, cause)
        for chunk in table.chunks(positions, _CHUNK_LINES):
            for at, (_, texts) in enumerate(chunk.columns):
                if "" in texts:
                    cause = f"column '{table.names[positions[at]]}' has no phrase"
                    raise FormatError.at(path, chunk.line_of(at, texts.index("")), cause)
            yield chunk.columns


def _from_frame(frame: Any, columns: Sequence[Any] | None) -> list[TextColumn]:
    names = list(frame.columns)
    if columns and all(name in names for name in columns):
        positions: list[int] | None = [names.index(name) for name in columns]
    else:
        positions = None if columns else _by_role(names)
    if positions is None:
        raise ModelError(f"name the subject, relation and object columns among {names[:20]}")
    return [_checked(frame.iloc[:, at].tolist()) for at in positions]


def _from_rows(given: Iterable[Sequence[str]]) -> list[TextColumn]:
    rows = list(given)
    for number, row in enumerate(rows):
        if not _has_three(row):
            raise ModelError(f"row {number}: a triple has three phrases, but this is {row!r:.80}")
    return [_checked([row[at] for row in rows]) for at in range(3)]


def _checked(cells: list[Any]) -> TextColumn:
    if set(map(type, cells)) != {str}:
        for number, cell in enumerate(cells):
            if not isinstance(cell, str | int | np.integer):
                raise ModelError(f"row {number}: a phrase must be text, not {cell!r:.80}")
        cells = list(map(str, cells))
    codes, texts = TextColumn.of(cells)
    texts = [text.strip() for text in texts]
    if "" in texts:
        raise ModelError(f"row {np.argmax(codes == texts.index(''))}: a phrase is empty")
    return TextColumn(codes, texts)


def _numbered(columns: list[TextColumn]) -> tuple[list[str], list[NDArray[np.int64]]]:
    phrases = sorted({text for column in columns for text in column.texts})
    numbers = {phrase: number for number, phrase in enumerate(phrases)}
    return phrases, [
        np.array([numbers[text] for text in texts], np.int64)[codes] for codes, texts in columns
    ]


def as_triples(data: Any, columns: Sequence[Any] | None, header: bool | None) -> Triples:
    if columns is not None and not _has_three(columns):
        raise ModelError(f"columns must name a subject, a relation and an object: {columns!r}")
    columns = None if columns is None else list(columns)
    if isinstance(data, SparseTensor):
        data = data.to_frame().iloc[:, :-1]
    if isinstance(data, str | os.PathLike):
        chunks = list(_read(data, columns and list(map(str, columns)), header))
    elif hasattr(data, "columns"):
        chunks = [_from_frame(data, columns)]
    elif columns is None and isinstance(data, Iterable):
        chunks = [_from_rows(data)]
    else:
        raise ModelError("give a file or a DataFrame, or, without columns, a list of triples")
    nouns, ends = _numbered([chunk[at] for at in (0, 2) for chunk in chunks])
    verbs, middles = _numbered([chunk[1] for chunk in chunks])
    rows = np.concatenate(
        [np.empty(0, np.int64), *ends[: len(chunks)], *middles, *ends[len(chunks) :]]
    )
    return Triples(nouns, verbs, rows.reshape(3, -1).T)
