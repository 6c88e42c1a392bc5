"""Turns a table of cases into state numbers."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

from tallynet import _core
from tallynet._arrays import np
from tallynet.errors import EvidenceError
from tallynet.network._arguments import listed
from tallynet.network._matching import StateMatcher, match_columns

if TYPE_CHECKING:
    from numpy.typing import NDArray


class Cases(NamedTuple):
    variables: list[int]
    states: NDArray[np.int32]  # Variables x rows; -1 is unobserved.
    extra: list[tuple[Any, Any]]  # The other columns, as (label, cells).
    row_labels: Any = None  # A DataFrame's index.


def encode_column(
    core: _core.Model,
    variable: int,
    codes: NDArray[Any],
    distinct: Sequence[object],
    place: Callable[[int], str],
) -> NDArray[np.int32]:
    """The state in each row r, which holds distinct[codes[r]]. `place(r)` starts a complaint."""
    matcher = StateMatcher(core, variable)
    states = np.empty(len(distinct), dtype=np.int32)
    for code, cell in enumerate(distinct):
        try:
            states[code] = matcher.cell(cell)
        except EvidenceError as error:
            if (rows := np.flatnonzero(codes == code)).size:
                raise EvidenceError(f"{place(int(rows[0]))}: {error}") from None
    return states.take(codes)


def _distinct(cells: Any) -> tuple[NDArray[Any], list[object]]:
    if hasattr(cells, "factorize"):
        if cells.dtype == object or getattr(cells.dtype, "storage", None) == "python":
            return _core.distinct_cells(np.asarray(cells.array).tolist())
        codes, distinct = cells.array.factorize()  # A gap gets code -1, the last.
        return codes, [*distinct.tolist(), None]
    return _core.distinct_cells(cells.tolist() if hasattr(cells, "tolist") else list(cells))


def _columns(table: Any) -> tuple[list[tuple[Any, Any]], int]:
    """The labelled columns, and the number of rows."""
    if hasattr(table, "items"):
        columns = list(table.items())
        for label, cells in columns:
            if isinstance(cells, str | Mapping) or not hasattr(cells, "__len__"):
                raise EvidenceError(f"the column {label!r} must be a list with a cell for each row")
        lengths = {len(cells): label for label, cells in columns}
        if len(lengths) > 1:
            told = ", ".join(f"{label!r} has {length}" for length, label in lengths.items())
            raise EvidenceError(f"the columns differ in length: {told}")
        return columns, next(iter(lengths), len(table))
    rows: list[Any] = (
        list(table) if isinstance(table, Iterable) and not isinstance(table, str) else [None]
    )
    kinds = set(map(type, rows))
    if not all(issubclass(kind, Mapping) for kind in kinds):
        raise EvidenceError("cases must be a DataFrame, a mapping of columns or a list of dicts")
    dicts = rows if kinds == {dict} else [*map(dict, rows)]
    return list(_core.columns_of(dicts).items()), len(rows)


def encode_table(core: _core.Model, table: Any, carry: str | Iterable[str]) -> Cases:
    columns, rows = _columns(table)
    matches = match_columns(core, [label for label, _ in columns], {*map(str, listed(carry))})
    variables = [variable for variable in matches if variable >= 0]
    states = np.empty((len(variables), rows), dtype=np.int32)
    observed = (column for column, found in zip(columns, matches, strict=True) if found >= 0)
    for at, (label, cells) in enumerate(observed):
        try:
            codes, distinct = _distinct(cells)
        except TypeError as error:
            raise EvidenceError(f"the column {label!r} must hold states: {error}") from None
        states[at] = encode_column(core, variables[at], codes, distinct, "row {}".format)
    extra = [column for column, found in zip(columns, matches, strict=True) if found < 0]
    # A copy, so that later changes to the caller's table leave the result alone.
    extra = [(label, c.copy() if hasattr(c, "copy") else list(c)) for label, c in extra]
    return Cases(variables, states, extra, table.index if hasattr(table, "columns") else None)
