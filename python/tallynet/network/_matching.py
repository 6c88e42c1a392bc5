"""Matches the headers and cells of case tables to variables and states."""

import re
import unicodedata
from collections.abc import Collection, Sequence

from tallynet import _core
from tallynet._arrays import np
from tallynet.errors import EvidenceError

UNOBSERVED = -1

# As R, pandas, SQL and spreadsheets write a gap. A state of the same name comes first.
_GAPS = frozenset(("", "na", "nan", "none", "null", "n/a", "#n/a", "<na>"))
_NUMBER = re.compile(r"[+-]?\d+(\.\d*|,\d{1,2})?(e[+-]?\d+)?")


def _folded(text: str) -> str:
    return unicodedata.normalize("NFC", text).strip().casefold()


def _letters(name: str) -> str:
    """What is left of a name without letter case, accents, punctuation and spaces."""
    return re.sub(r"[\W_]", "", unicodedata.normalize("NFKD", name).casefold()) or name


def _most_edits(name: str) -> int:
    return 0 if len(name) < 3 else 1 if len(name) < 8 else 2


def match_columns(core: _core.Model, labels: Sequence[object], carry: Collection[str]) -> list[int]:
    """For each column its variable, or -1 for a column to carry through."""
    names = [str(label) for label in labels]
    variables = [-1 if name in carry else core.find(name) for name in names]
    seen: set[int] = set()
    for name, variable in zip(names, variables, strict=True):
        if variable >= 0 and variable in seen:
            raise EvidenceError(f"two columns are named {name!r}")
        seen.add(variable)
    others = [n for n, found in zip(names, variables, strict=True) if found < 0 and n not in carry]
    if others:
        # pandas renames the second of two like columns to "name.1".
        keys = [_letters(re.sub(r"(?<=.)\.\d+$", "", name)) for name in others]
        wanted = [(key, _most_edits(key)) for key in keys]
        nearest = _core.nearest_names(wanted, [*map(_letters, core.names())])
        for name, variable in zip(others, nearest, strict=True):
            if variable >= 0:
                raise EvidenceError(
                    f"the column {name!r} is no variable; did you mean {core.name(variable)!r}? "
                    "If it is an extra column, name it in carry= or --carry"
                )
    return variables


class StateMatcher:
    """Finds a variable's states as someone typed them or a spreadsheet rewrote them."""

    def __init__(self, core: _core.Model, variable: int) -> None:
        self._core = core
        self._variable = variable
        self._by_folded_name: dict[str, list[int]] | None = None

    def _alike(self, folded: str) -> list[int]:
        if self._by_folded_name is None:
            self._by_folded_name = {}
            _, states = self._core.declaration(self._variable)
            for state, name in enumerate(states if isinstance(states, list) else ()):
                self._by_folded_name.setdefault(_folded(name), []).append(state)
        return self._by_folded_name.get(folded, [])

    def text(self, text: str) -> int:
        """The state, or -1 if it is no one state."""
        core, variable = self._core, self._variable
        state = core.find_state(variable, text)
        if state >= 0:
            return state
        folded = _folded(text)
        if alike := self._alike(folded):
            return alike[0] if len(alike) == 1 else core.state(variable, text)  # Lists the states.
        if folded in ("true", "false"):
            return core.find_state(variable, folded == "true")
        if _NUMBER.fullmatch(folded):
            return core.find_state(variable, float(folded.replace(",", ".")))
        return -1

    def cell(self, cell: object) -> int:
        """The state, or UNOBSERVED; otherwise EvidenceError."""
        if isinstance(cell, str):
            state = self.text(cell)
            if state >= 0 or _folded(cell) in _GAPS:
                return state
        else:
            # NaN and NaT differ from themselves, and pandas' NA will not say.
            same = cell == cell
            if cell is None or not (isinstance(same, bool | np.bool_) and same):
                return UNOBSERVED
        return self._core.state(self._variable, cell)
