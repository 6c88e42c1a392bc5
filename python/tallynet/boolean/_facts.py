"""The result of fact discovery."""

from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from tallynet._support.arguments import whole
from tallynet._support.files import FilePath
from tallynet.boolean._model import BooleanTucker
from tallynet.tensor._archive import load_archive, save_archive

if TYPE_CHECKING:
    import pandas as pd

_PAIR_COLUMNS = {"phrase": str, "other": str, "kind": str, "rule": str, "score": float}
PairRow = tuple[str, str, str, str, float]


def _pair_frame(rows: Sequence[PairRow]) -> "pd.DataFrame":
    import pandas as pd

    return pd.DataFrame(list(rows), columns=list(_PAIR_COLUMNS)).astype(_PAIR_COLUMNS)


class Facts:
    """Phrases grouped into `entities` and `relations`, and the `facts` stated about them.

    Every phrase is in one group, the commonest phrase of a group first, and every triple counts
    towards the `support` of one fact. `merges` says how many joins each kind of evidence made.
    `model` is the Boolean Tucker3 model that structure was read from, if it was.
    """

    model: BooleanTucker | None = None  # Pickles from 0.1.0 lack these three.
    _joins: Sequence[PairRow] = ()
    _suggestions: Sequence[PairRow] = ()

    def __init__(
        self,
        entities: list[list[str]],
        relations: list[list[str]],
        cells: NDArray[np.int32],
        support: NDArray[np.int64],
        merges: dict[str, int],
        joins: Sequence[PairRow] = (),
        suggestions: Sequence[PairRow] = (),
        model: BooleanTucker | None = None,
    ) -> None:
        self.entities = entities
        self.relations = relations
        self.support = support
        self.merges = merges
        self.model = model
        self._cells = cells
        self._joins = joins
        self._suggestions = suggestions

    @property
    def joins(self) -> "pd.DataFrame":
        """The pairs that were joined: phrase, other, kind, rule and score, the highest first."""
        return _pair_frame(self._joins)

    @property
    def suggestions(self) -> "pd.DataFrame":
        """The doubtful pairs, likewise. Pass rows of it as `same=` or `different=`."""
        return _pair_frame(self._suggestions)

    @cached_property
    def facts(self) -> list[tuple[int, int, int]]:
        """Positions in `entities`, `relations` and `entities`; the best supported come first."""
        return list(zip(*self._cells.T.tolist(), strict=True))

    def named(self, most: int | None = None) -> list[tuple[str, str, str, int]]:
        """Each fact, or the first `most`, in its groups' commonest phrases, with its support."""
        most = None if most is None else whole("most", most, 63)
        rows = zip(*self._cells[:most].T.tolist(), self.support[:most].tolist(), strict=True)
        return [
            (self.entities[subject][0], self.relations[verb][0], self.entities[target][0], support)
            for subject, verb, target, support in rows
        ]

    def to_frame(self) -> "pd.DataFrame":
        import pandas as pd

        return pd.DataFrame(self.named(), columns=["subject", "relation", "object", "support"])

    def save(self, path: FilePath) -> None:
        """Writes an .npz file for `load_facts`."""
        described, arrays = (None, {}) if self.model is None else self.model._packed()
        header = {"entities": self.entities, "relations": self.relations, "merges": self.merges}
        pairs = {"joins": self._joins, "suggestions": self._suggestions}
        arrays |= {"cells": self._cells, "support": self.support}
        save_archive(path, "set of facts", {**header, **pairs, "model": described}, arrays)

    def __repr__(self) -> str:
        groups = f"{len(self.entities):,} entities, {len(self.relations):,} relations"
        pairs = f"{len(self._joins):,} joins, {len(self._suggestions):,} suggestions"
        return f"<Facts: {groups}, {len(self.support):,} facts; {pairs}>"


def load_facts(path: FilePath) -> Facts:
    """Reads what `Facts.save` wrote."""
    with load_archive(path, "set of facts") as (header, arrays):
        entities, relations = header["entities"], header["relations"]
        support = arrays["support"].astype(np.int64, casting="safe")
        cells = arrays["cells"].astype(np.int32, casting="safe").reshape(len(support), 3)
        sizes = len(entities), len(relations), len(entities)
        if ((cells < 0) | (cells >= sizes)).any() or not all(entities + relations):
            raise ValueError("a fact names no phrase")
        joins, suggestions = (
            [(a, b, kind, rule, float(score)) for a, b, kind, rule, score in header.get(name, ())]
            for name in ("joins", "suggestions")
        )
        model = header.get("model") and BooleanTucker._unpacked(header["model"], arrays)
        return Facts(
            entities, relations, cells, support, header["merges"], joins, suggestions, model
        )
