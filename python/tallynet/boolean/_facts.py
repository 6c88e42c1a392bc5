"""The result of fact discovery."""

from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from tallynet._arguments import whole
from tallynet._files import FilePath
from tallynet.tensor._archive import load_archive, save_archive

if TYPE_CHECKING:
    import pandas as pd

COLUMNS = ("subject", "relation", "object", "support")


class Facts:
    """Phrases grouped into `entities` and `relations`, and the `facts` stated about them.

    Every phrase is in one group, the commonest phrase of a group first, and every triple counts
    towards the `support` of one fact. `merges` says how many joins each kind of evidence made.
    """

    def __init__(
        self,
        entities: list[list[str]],
        relations: list[list[str]],
        cells: NDArray[np.int32],
        support: NDArray[np.int64],
        merges: dict[str, int],
    ) -> None:
        self.entities = entities
        self.relations = relations
        self.support = support
        self.merges = merges
        self._cells = cells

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

        return pd.DataFrame(self.named(), columns=list(COLUMNS))

    def save(self, path: FilePath) -> None:
        """Writes an .npz file for `load_facts`."""
        header = {"entities": self.entities, "relations": self.relations, "merges": self.merges}
        save_archive(path, "set of facts", header, {"cells": self._cells, "support": self.support})

    def __repr__(self) -> str:
        groups = f"{len(self.entities):,} entities, {len(self.relations):,} relations"
        return f"<Facts: {groups}, {len(self.support):,} facts>"


def load_facts(path: FilePath) -> Facts:
    """Reads what `Facts.save` wrote."""
    with load_archive(path, "set of facts") as (header, arrays):
        entities, relations = header["entities"], header["relations"]
        support = arrays["support"].astype(np.int64, casting="safe")
        cells = arrays["cells"].astype(np.int32, casting="safe").reshape(len(support), 3)
        sizes = len(entities), len(relations), len(entities)
        if ((cells < 0) | (cells >= sizes)).any() or not all(entities + relations):
            raise ValueError("a fact names no phrase")
        return Facts(entities, relations, cells, support, header["merges"])
