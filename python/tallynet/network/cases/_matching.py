"""Matches the headers and cells of case tables to variables and states."""

import re
import unicodedata
from collections.abc import Callable, Collection, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tallynet import _core
from tallynet._support.columns import folded, is_gap
from tallynet.errors import EvidenceError

UNOBSERVED = -1
ONE_STATE = "a cell must hold one state; for a set of states or a Likelihood, call infer"
_IF_EXTRA = "If it is an extra column, name it in carry= or --carry"
_LONGEST_NAME = 1000
# A column with more distinct values holds measurements, which the core puts in intervals at once.
_MANY_VALUES = 64

# A comma before three digits may mark thousands, so it is not taken for a decimal mark.
_NUMBER = re.compile(r"[+-]?(\d+(\.\d*|,\d{1,2}|,\d{4,})?|\.\d+|0,\d+)(e[+-]?\d+)?")


def _letters(name: str) -> str:
    """What is left of a name without letter case, accents, punctuation and spaces."""
    return re.sub(r"[\W_]", "", unicodedata.normalize("NFKD", name).casefold()) or name


def _most_edits(name: str) -> int:
    return 0 if len(name) < 3 else 1 if len(name) < 8 else 2


def _refuse_near_misses(core: _core.Model, names: list[str]) -> None:
    # pandas renames the second of two like columns to "name.1".
    keys = [_letters(re.sub(r"(?<=.)\.\d+$", "", name)) for name in names]
    wanted = [(key, _most_edits(key)) for key in keys]
    nearest = _core.nearest_names(wanted, [*map(_letters, core.names())])
    for name, variable in zip(names, nearest, strict=True):
        if variable >= 0:
            raise EvidenceError(
                f"the column {name!r} is no variable; did you mean {core.name(variable)!r}? "
                + _IF_EXTRA
            )


def _refuse_dummies(core: _core.Model, names: list[str], observed: Collection[int]) -> None:
    """get_dummies spreads a variable over columns such as smoker_yes and smoker_no."""
    for name in names:
        for cut in re.finditer("_", name[:_LONGEST_NAME]):
            variable, state = core.find(name[: cut.start()]), name[cut.end() :]
            if variable >= 0 and variable not in observed and core.find_state(variable, state) >= 0:
                raise EvidenceError(
                    f"the column {name!r} is no variable; give {core.name(variable)!r} one column "
                    f"of states, as pandas.from_dummies makes. {_IF_EXTRA}"
                )


def match_columns(core: _core.Model, labels: Sequence[object], carry: Collection[str]) -> list[int]:
    """For each column its variable, or -1 for a column to carry through."""
    names = [str(label) for label in labels]
    variables = [-1 if name in carry else core.find(name) for name in names]
    if others := [at for at, name in enumerate(names) if variables[at] < 0 and name not in carry]:
        alike: dict[str, int] = {}
        for variable, name in enumerate(map(folded, core.names())):
            alike[name] = -1 if name in alike else variable
        for at in others:
            variables[at] = alike.get(folded(names[at]), -1)
        if unknown := [names[at] for at in others if variables[at] < 0]:
            _refuse_dummies(core, unknown, set(variables))
            _refuse_near_misses(core, unknown)
        if max(variables) < 0:
            raise EvidenceError(f"no column is a variable of the network: {names[:10]}")
    columns: dict[int, int] = {}
    for at, variable in enumerate(variables):
        if variable >= 0 and (first := columns.setdefault(variable, at)) != at:
            raise EvidenceError(
                f"two columns, {names[first]!r} and {names[at]!r}, name one variable; "
                "rename one, or name it in carry= or --carry"
            )
    return variables


class StateMatcher:
    """Finds a variable's states as someone typed them or a spreadsheet rewrote them."""

    def __init__(self, core: _core.Model, variable: int) -> None:
        self._core = core
        self._variable = variable
        self._by_folded_name: dict[str, list[int]] | None = None

    def _alike(self, plain: str) -> list[int]:
        if self._by_folded_name is None:
            self._by_folded_name = {}
            _, states = self._core.declaration(self._variable)
            for state, name in enumerate(states if isinstance(states, list) else ()):
                self._by_folded_name.setdefault(folded(name), []).append(state)
        return self._by_folded_name.get(plain, [])

    def text(self, text: str) -> int:
        """The state, or -1 if it is no one state."""
        core, variable = self._core, self._variable
        state = core.find_state(variable, text)
        if state >= 0:
            return state
        plain = folded(text)
        if alike := self._alike(plain):
            # If several fit, `state` raises the error that lists them.
            return alike[0] if len(alike) == 1 else core.state(variable, text)
        if plain in ("true", "false"):
            return core.find_state(variable, plain == "true")
        if _NUMBER.fullmatch(plain):
            return core.find_state(variable, float(plain.replace(",", ".")))
        return -1

    def cell(self, cell: object) -> int:
        """The cell's state, or UNOBSERVED for a gap. A state named NA comes before the gap NA."""
        if isinstance(cell, str) and (state := self.text(cell)) >= 0:
            return state
        return UNOBSERVED if is_gap(cell) else self._core.state(self._variable, cell)

    def column(
        self, codes: NDArray[Any], values: list[Any], place: Callable[[int], str], out: NDArray[Any]
    ) -> None:
        """Writes the state of each row r, which holds values[codes[r]]. `place(r)` names it."""
        states = np.full(len(values) + 1, UNOBSERVED, np.int32)  # The code -1 takes the last.
        if len(values) > _MANY_VALUES:
            raw = [value if isinstance(value, float) else np.nan for value in values]
            states[:-1] = self._core.states_of_numbers(self._variable, np.array(raw))
        for code in np.flatnonzero(states[:-1] < 0).tolist():
            try:
                states[code] = self.cell(values[code])
            except EvidenceError as error:
                if (rows := np.flatnonzero(codes == code)).size:  # A category may be unused.
                    raise EvidenceError(f"{place(int(rows[0]))}: {error}") from None
        states.take(codes, out=out, mode="wrap")
