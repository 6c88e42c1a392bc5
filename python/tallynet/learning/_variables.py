"""Finds the variables and their states in a table that no network describes yet."""

from __future__ import annotations

import re
import warnings
from collections import Counter
from collections.abc import Iterable, Sequence
from numbers import Real
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from tallynet import _core
from tallynet._support.columns import NUMBER, as_labels, distinct, folded, is_gap
from tallynet._support.tables import Table
from tallynet._support.views import listing
from tallynet.network import Network
from tallynet.network._arguments import listed
from tallynet.network.cases._tables import CaseReader
from tallynet.network.cases._weights import Weights

# The days of a month are still states, but ages are measurements.
_MOST_NUMBERS = 32
# With fewer rows than this, a column of all different values may be chance.
_LEAST_ID_ROWS = 10
_LIKE_A_NUMBER = re.compile(r"[+-]?[\d.,'\s]*\d\.?([eE][+-]?\d+)?")


class Variable(NamedTuple):
    name: str
    states: list[str]
    rows: NDArray[np.int32]  # The state in each row; -1 is a gap.


def is_numeric(values: Sequence[object]) -> bool:
    """Whether most of a column's values are numbers; a stray word then counts as a mistake."""
    filled = [value for value in values[:1000] if not is_gap(value)]
    numeric = [
        _LIKE_A_NUMBER.fullmatch(value.strip())
        if isinstance(value, str)
        else isinstance(value, Real)
        for value in filled
    ]
    return sum(map(bool, numeric)) > 0.8 * len(filled)


def _state_name(value: object) -> str | None:
    """None for a gap. "none" is a state, as in none, mild, severe."""
    if is_gap(value) and not (isinstance(value, str) and folded(value) == "none"):
        return None
    name = as_labels([value])[0]
    # A gap turns a column of whole numbers into floats, which files then spell as 1.0.
    name = name.removesuffix(".0") if re.fullmatch(r"-?\d+\.0", name) else name
    return "0" if name == "-0" else name  # Rounding -0.2 gives -0.0.


def _in_order(names: set[str]) -> list[str]:
    """Numbers and intervals by value, and words alphabetically."""

    def key(name: str) -> tuple[float, str]:
        start = re.split("[,;]", name[1:])[0] if name[0] in "([" else name
        is_number = NUMBER.fullmatch(start) or start.lower() == "-inf"
        return float(start) if is_number else np.inf, name

    return sorted(names, key=key)


def _category_name(value: object) -> str | None:
    """A declared category is a state even if it reads like a gap."""
    return (as_labels([value])[0] or None) if isinstance(value, str) else _state_name(value)


def _why_no_variable(values: Sequence[object], rows: int, declared: bool) -> str | None:
    """Why a column with these distinct values in so many rows cannot be a variable."""
    count, most = len(values), _core.MOST_LEARNED_STATES
    like_id = rows >= _LEAST_ID_ROWS and 0.9 * rows < count <= rows
    if not declared and (like_id or count > _MOST_NUMBERS) and is_numeric(values):
        whole = like_id and all(str(_state_name(value)).isdigit() for value in values[:1000])
        return (
            f"is {'an id or a measurement' if whole else 'continuous'}, with {count:,} different "
            "numbers; cut it into intervals with discretise() or --bins, or "
        )
    if like_id:
        return f"has {count:,} different values in {rows:,} rows, like an id; "
    return (
        f"has {count:,} states, and the limit is {most}; merge some, or " if count > most else None
    )


def _variable_of(table: Table, column: pd.Series[Any], weight: float) -> Variable:
    """Refuses an id, a measurement and an empty column. `weight` is that of an average row.

    A categorical column has its categories as states, seen or not.
    """
    name = str(column.name)

    def refuse(fault: str) -> Exception:
        return table.fault(f"the column {name!r} {fault}leave it out with ignore= or --ignore")

    try:
        codes, values = distinct(column)
    except TypeError as error:
        raise refuse(f"holds something that is no state ({error}); ") from None
    declared = column.dtype == "category" and not table.is_text
    spell = _category_name if declared else _state_name
    # An id can have a million values, which need no names to be refused.
    few = len(values) <= 8 * _core.MOST_LEARNED_STATES
    names: list[Any] = [*map(spell, values)] if few else values
    states = [state for state in dict.fromkeys(names) if state is not None]
    filled = int(np.array([*(state is not None for state in names), False])[codes].sum())
    if not filled:
        raise refuse("is empty; ")
    if not name.strip():
        raise refuse("has no name; give it one, or ")
    if fault := _why_no_variable(states, round(filled * weight), declared):
        raise refuse(fault)
    if not declared:
        states = _in_order(set(states))
    number = {state: at for at, state in enumerate(states)}
    rows = np.array([*(number.get(state, -1) for state in names), -1], dtype=np.int32).take(codes)
    return Variable(name, states, rows)


def read_variables(
    table: Table, start: Network | None, ignore: str | Iterable[str], weights: Any
) -> tuple[list[Variable], NDArray[np.float64] | None]:
    """The variables in the order of their columns, and the rows' weights."""
    frame, known = table.whole(), [] if start is None else start.variables
    if frame.empty:
        raise table.fault("there are no cases to learn from")
    left_out = {*map(table.position, listed(ignore))}
    counted = Weights(table, weights, [*known, *(table.names[at] for at in left_out)])
    counts = counted.of(frame)
    counted.finish()

    found: dict[int, Variable] = {}
    if start is not None:
        columns = [*map(table.position, known)]
        others = {str(name) for at, name in enumerate(table.names) if at not in columns}
        cases = CaseReader(start.core, table, others).encode(frame)
        for variable, rows in zip(cases.variables, cases.states, strict=True):
            found[columns[variable]] = Variable(
                known[variable], start.states(known[variable]), rows
            )
    for at, (_, column) in enumerate(frame.items()):
        # pandas and R save their row labels as a first column without a name.
        is_index = at < table.index_levels or (at == 0 and column.name == "")
        is_id = is_index and column.is_unique
        if at not in found and at not in left_out and at != counted.column and not is_id:
            found[at] = _variable_of(table, column, 1 if counts is None else counts.mean())
    variables = [found[at] for at in sorted(found) if at not in left_out]
    if not variables:
        raise table.fault("no column is left to learn from")
    names = Counter(variable.name for variable in variables)
    if len(names) < len(variables):
        raise table.fault(f"two columns are named {names.most_common(1)[0][0]!r}")
    counted.check_distinct([variable.rows for variable in variables])
    return variables, counts


def warn_of_oddities(variables: Sequence[Variable]) -> None:
    def warn(message: str) -> None:
        warnings.warn(message, stacklevel=4)

    constant = [
        repr(name) for name, _, rows in variables if not ((rows >= 0) & (rows != rows.max())).any()
    ]
    if constant:
        warn(f"a constant column says nothing of the others, and gets no arcs: {listing(constant)}")
    for name, states, _ in variables:
        spellings: dict[str, str] = {}
        for state in states:
            if (other := spellings.setdefault(state.casefold(), state)) != state:
                warn(
                    f"the column {name!r} has both {other!r} and {state!r}, which are kept as two "
                    "states; spell them alike if they are one"
                )
                break
