"""Cases as the core takes them: each cell holds the position of a state, or -1 for a gap."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from tallynet._support.files import FilePath
from tallynet.errors import EvidenceError
from tallynet.network._arguments import listed

States = tuple[list[int], NDArray[np.int32], NDArray[np.uintp] | None]
"""The `variables`, `states` and `row_starts` of some cases."""


class Cases(NamedTuple):
    """A full table of states or, with `row_starts`, a sparse one.

    In a sparse table `variables` and `states` have an item for each observed cell, and row r has
    those from row_starts[r] to row_starts[r + 1].
    """

    variables: list[int]
    states: NDArray[np.int32]  # Variables x rows.
    extra: Sequence[tuple[Any, Any]] = ()  # The columns that are no variables, as (label, cells).
    row_labels: Any = None  # A DataFrame's index, or the lines of the file at `path`.
    path: FilePath | None = None
    weights: NDArray[np.float64] | None = None
    row_starts: NDArray[np.uintp] | None = None

    @classmethod
    def unobserved(cls, rows: int) -> Self:
        return cls([], np.empty((0, rows), np.int32))

    @property
    def rows(self) -> int:
        return self.states.shape[1] if self.row_starts is None else len(self.row_starts) - 1

    def place(self, row: int) -> str:
        """Names a row in an error."""
        label = self.row_labels[row]
        return f"row {label}" if self.path is None else f"{self.path}:{label}"

    def part(self, start: int, stop: int) -> States:
        if self.row_starts is None:
            return self.variables, np.ascontiguousarray(self.states[:, start:stop]), None
        starts = self.row_starts[start : stop + 1]
        cells = slice(int(starts[0]), int(starts[-1]))
        return self.variables[cells], self.states[cells], starts - starts[0]

    def full(self) -> Self:
        """The same cases as a full table."""
        if self.row_starts is None:
            return self
        variables, columns = np.unique(self.variables, return_inverse=True)
        rows = np.arange(self.rows).repeat(np.diff(self.row_starts).astype(np.intp))
        states = np.full((len(variables), self.rows), -1, np.int32)
        states[columns, rows] = self.states
        return self._replace(variables=variables.tolist(), states=states, row_starts=None)


def listed_dicts(given: Any) -> list[Any]:
    rows = listed(given)
    if not all(issubclass(kind, Mapping) for kind in set(map(type, rows))):
        kinds = "a table, a file, a mapping of columns or a list of dicts"
        raise EvidenceError(f"cases must be {kinds}")
    return rows
