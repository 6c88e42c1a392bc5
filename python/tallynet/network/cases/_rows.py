"""Turns cases into state numbers: a list of dicts here, and any other table in `_tables`."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from itertools import chain
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from tallynet import _core
from tallynet._support.columns import distinct
from tallynet.errors import EvidenceError
from tallynet.network._arguments import listed
from tallynet.network.cases._matching import ONE_STATE, StateMatcher, match_columns

if TYPE_CHECKING:
    from numpy.typing import NDArray

States = tuple[Any, "NDArray[np.int32]", "NDArray[np.uintp] | None"]
"""The variables, states and row starts of some cases, as the core takes them."""

# A list of dicts becomes a full table only if that has at most this many cells for each one given.
_MOST_PADDING = 8


class Cases(NamedTuple):
    """A full table of states, or with `row_starts` a list of the observed cells.

    In a list, `variables` and `states` have an item for each cell, and row r has those from
    row_starts[r] to row_starts[r + 1].
    """

    variables: list[int]
    states: NDArray[np.int32]  # Variables x rows; -1 is unobserved.
    extra: list[tuple[Any, Any]]  # The other columns, as (label, cells).
    row_labels: Any = None  # A DataFrame's index.
    weights: NDArray[np.float64] | None = None
    place: Callable[[int], str] = "row {}".format  # Names a row in an error.
    row_starts: NDArray[np.uintp] | None = None

    @property
    def rows(self) -> int:
        return self.states.shape[1] if self.row_starts is None else len(self.row_starts) - 1

    def part(self, start: int, stop: int) -> States:
        if self.row_starts is None:
            return self.variables, np.ascontiguousarray(self.states[:, start:stop]), None
        starts = self.row_starts[start : stop + 1]
        cells = slice(int(starts[0]), int(starts[-1]))
        return self.variables[cells], self.states[cells], starts - starts[0]


def _distinct_pairs(
    first: NDArray[Any], second: NDArray[Any], seconds: int
) -> tuple[NDArray[Any], list[tuple[int, int]]]:
    """Codes pairs of codes, of which the second is below `seconds`."""
    joint = first.astype(np.int64) * seconds + second
    if joint.max(initial=0) < len(joint):  # Counting is quicker than sorting.
        occurs = np.bincount(joint) > 0
        found, codes = np.flatnonzero(occurs), (np.cumsum(occurs) - 1).take(joint)
    else:
        found, codes = np.unique(joint, return_inverse=True)
    return codes, [divmod(pair, seconds) for pair in found.tolist()]


def listed_dicts(given: Any) -> list[Any]:
    rows = listed(given)
    if not all(issubclass(kind, Mapping) for kind in set(map(type, rows))):
        kinds = "a table, a file, a mapping of columns or a list of dicts"
        raise EvidenceError(f"cases must be {kinds}")
    return rows


def encode_dicts(core: _core.Model, given: Any, carry: set[str]) -> Cases:
    """Costs in proportion to the cells given, however many variables the rows name between them."""
    rows = listed_dicts(given)
    row_of = np.repeat(np.arange(len(rows)), list(map(len, rows)))
    column_of, labels = distinct(chain.from_iterable(rows))
    if column_of.min(initial=0) < 0:
        raise EvidenceError(f"row {row_of[np.argmin(column_of)]}: a variable's name is missing")
    matches = np.array(match_columns(core, labels, carry), np.int32)
    cells = list(chain.from_iterable(row.values() for row in rows))
    extra = [
        (labels[at], [row.get(labels[at]) for row in rows]) for at in np.flatnonzero(matches < 0)
    ]
    if extra:
        wanted = matches[column_of] >= 0
        cells = np.fromiter(cells, object, len(cells))[wanted].tolist()
        row_of, column_of = row_of[wanted], column_of[wanted]
    try:
        codes, values = distinct(cells)
    except TypeError as error:
        raise EvidenceError(f"{ONE_STATE} ({error})") from None
    codes, pairs = _distinct_pairs(column_of, codes + 1, len(values) + 1)
    variables, values, found = matches.tolist(), [None, *values], list[int]()
    for column, value in pairs:
        try:
            found.append(StateMatcher(core, variables[column]).cell(values[value]))
        except EvidenceError as error:
            raise EvidenceError(f"row {row_of[np.argmax(codes == len(found))]}: {error}") from None
    states, observed = np.array(found, np.int32).take(codes), matches[matches >= 0]
    if len(observed) * len(rows) <= _MOST_PADDING * len(states):
        table = np.full((len(observed), len(rows)), -1, np.int32)
        table[(np.cumsum(matches >= 0) - 1)[column_of], row_of] = states
        return Cases(observed.tolist(), table, extra)
    seen = states >= 0
    starts = np.searchsorted(row_of[seen], np.arange(len(rows) + 1)).astype(np.uintp)
    return Cases(matches[column_of[seen]].tolist(), states[seen], extra, row_starts=starts)
