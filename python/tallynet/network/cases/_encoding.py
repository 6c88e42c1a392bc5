"""Turns cases of any form into `Cases`, all at once. A list of dicts does not need pandas."""

import os
from collections.abc import Mapping
from dataclasses import replace
from itertools import chain
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tallynet import _core
from tallynet._support.columns import distinct, is_table
from tallynet.errors import EvidenceError
from tallynet.network._arguments import listed
from tallynet.network.cases._matching import ONE_STATE, StateMatcher, match_columns
from tallynet.network.cases._rows import Cases, listed_dicts

# A list of dicts becomes a full table only if that has at most this many cells for each one given.
_MOST_PADDING = 8


def encode_table(
    core: _core.Model,
    cases: Any,
    carry: Any = (),
    separator: str | None = None,
    encoding: str = "utf-8",
    are_steps: bool = False,
) -> Cases:
    """All the rows of a table, a file, a mapping of columns or a list of dicts.

    With `are_steps`, a blank line in a file of one column is refused. It may be a step with
    nothing observed, and skipping it would shift all later ones in time.
    """
    carried = {*map(str, listed(carry))}
    if not isinstance(cases, str | os.PathLike | Mapping) and not is_table(cases):
        return _encode_dicts(core, cases, carried)
    from tallynet.network.cases._tables import CaseReader, case_table

    is_file = isinstance(cases, str | os.PathLike)
    table = case_table(cases, core.names() if is_file else (), separator, encoding)
    reader = CaseReader(core, replace(table, frames=[table.whole()]), carried)
    found = reader.encode(next(iter(reader)))
    if are_steps and table.is_text and len(table.names) == 1:
        lines = np.append(table.header_line, found.row_labels)
        if len(before_blank := lines[:-1][np.diff(lines) > 1]):
            cause = "is this blank line a step? If so write NA in it, and if not delete it"
            raise table.fault(cause, before_blank[0] + 1)
    if is_file:  # The index held the lines of the file.
        extra = [(label, cells.reset_index(drop=True)) for label, cells in found.extra]
        return found._replace(extra=extra, row_labels=None)
    if isinstance(cases, Mapping):  # A list comes back as a list.
        extra = [(k, c if hasattr(cases[k], "dtype") else c.tolist()) for k, c in found.extra]
        return found._replace(extra=extra)
    return found


def _encode_dicts(core: _core.Model, given: Any, carry: set[str]) -> Cases:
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
    # Each value is matched once for each column in which it occurs.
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


def _distinct_pairs(
    first: NDArray[Any], second: NDArray[Any], seconds: int
) -> tuple[NDArray[Any], list[tuple[int, int]]]:
    """As `distinct`, for the pairs (first[i], second[i]). Each `second` is below `seconds`."""
    joint = first.astype(np.int64) * seconds + second
    if joint.max(initial=0) < len(joint):  # Counting is quicker than sorting.
        occurs = np.bincount(joint) > 0
        found, codes = np.flatnonzero(occurs), (np.cumsum(occurs) - 1).take(joint)
    else:
        found, codes = np.unique(joint, return_inverse=True)
    return codes, [divmod(pair, seconds) for pair in found.tolist()]
