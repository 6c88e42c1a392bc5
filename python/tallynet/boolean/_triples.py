"""Phrase triples from files, tables and lists."""

import os
from collections.abc import Iterable, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from tallynet._support.columns import Coded, folded, is_table
from tallynet.boolean._groups import Numbers
from tallynet.boolean._words import is_verb_phrase
from tallynet.errors import ModelError
from tallynet.tensor import SparseTensor

if TYPE_CHECKING:
    import pandas as pd

    from tallynet._support.tables import Table

_ROLES = (
    ("subject", "subj", "head", "source", "entity1", "arg1", "s"),
    ("relation", "predicate", "verb", "relationship", "property", "rel", "pred", "p"),
    ("object", "obj", "tail", "target", "entity2", "arg2", "o"),
)
_HEADINGS = [name for names in _ROLES for name in names]


class Triples(NamedTuple):
    """Each row numbers a noun, a verb and a noun. Both lists of phrases are sorted."""

    nouns: list[str]
    verbs: list[str]
    rows: Numbers


def _has_three(items: Any) -> bool:
    in_order = hasattr(items, "__len__") and not isinstance(items, (str, bytes, dict, set))
    return in_order and len(items) == 3


def _from_rows(given: Iterable[Sequence[str]]) -> "pd.DataFrame":
    import pandas as pd

    rows = list(given)
    for number, row in enumerate(rows):
        if not _has_three(row):
            raise ModelError(f"row {number}: a triple has three phrases, but this is {row!r:.80}")
    if rows and all(hasattr(row, "_asdict") for row in rows):  # Named tuples go by their fields.
        return pd.DataFrame([row._asdict() for row in rows], dtype=object)  # type: ignore[attr-defined]
    return pd.DataFrame(rows, columns=[role[0] for role in _ROLES], dtype=object)


def _by_role(table: "Table") -> list[int]:
    """The subject, relation and object columns: by their usual names, or else the only three."""
    names = list(map(folded, table.names))
    found = [[names.index(name) for name in role if name in names] for role in _ROLES]
    if all(found):
        return [positions[0] for positions in found]
    # A saved row index has no name.
    others = [at for at, name in enumerate(names) if name or at]
    others = others if len(others) == 3 else others[table.index_levels :]
    if len(others) != 3:
        raise table.fault(f"name the subject, relation and object columns among {table.names[:20]}")
    named = [next((at for at in positions if at in others), None) for positions in found]
    if named.count(None) == 1:  # As in source, target, type: the third column has the third role.
        [rest] = set(others).difference(named)
        return [rest if at is None else at for at in named]
    if any(at not in (None, usual) for at, usual in zip(named, others, strict=True)):
        raise table.fault(f"say with columns= (--columns) which of {table.names} is the subject")
    return others


def _has_header(table: "Table", named: Sequence[str]) -> bool:
    """Most phrases occur once, so the reader's test of recurring cells is not enough here."""
    if not table.header_line:
        middle = table.first.iloc[0, 1] if len(table.names) == 3 and len(table.first) else ""
        return folded(middle) in _ROLES[1][:-1]  # "p" could be a phrase.
    if named or not set(map(folded, table.names)).isdisjoint(_HEADINGS):
        return True
    if any(map(is_verb_phrase, table.names[1:-1])):
        return False
    raise table.fault("a header or a triple? Give header=True or False (--header, --no-header)")


def _phrases(table: "Table", column: "pd.Series[Any]") -> Coded:
    from tallynet._support.tables import labels

    codes, texts = labels(table, column)
    used, codes = np.unique(codes, return_inverse=True)  # A category may have no rows.
    return codes, [texts[at] for at in used.tolist()]


def _numbered(*columns: Coded) -> tuple[list[str], list[Numbers]]:
    phrases = sorted({text for _, texts in columns for text in texts})
    numbers = {phrase: number for number, phrase in enumerate(phrases)}
    return phrases, [
        np.array([numbers[text] for text in texts], np.int64)[codes] for codes, texts in columns
    ]


def as_triples(
    data: Any, columns: Sequence[Any] | None, header: bool | None, **reading: Any
) -> Triples:
    from tallynet._support.tables import read_table

    if columns is not None and not _has_three(columns):
        raise ModelError(f"columns must name a subject, a relation and an object: {columns!r}")
    columns = [] if columns is None else list(columns)
    if isinstance(data, str | os.PathLike):
        columns = list(map(str, columns))  # Without a header, they are named "1", "2", ...
    elif isinstance(data, SparseTensor):
        data = data.to_frame().iloc[:, :-1]
    elif not is_table(data):
        if columns or not isinstance(data, Iterable):
            raise ModelError("give a file or a table, or, without columns, a list of triples")
        data = _from_rows(data)
    named = [name for name in map(str, columns) if not name.isdigit()]
    read = partial(read_table, data, expect=named or _HEADINGS, **reading)
    table = read(header=header)
    if header is None and table.is_text:
        header = _has_header(table, named)
        table = table if header == bool(table.header_line) else read(header=header)
    frame = table.whole()
    positions = list(map(table.position, columns)) or _by_role(table)
    first, middle, last = (_phrases(table, frame.iloc[:, at]) for at in positions)
    nouns, (subjects, objects) = _numbered(first, last)
    verbs, (relations,) = _numbered(middle)
    return Triples(nouns, verbs, np.column_stack([subjects, relations, objects]))
