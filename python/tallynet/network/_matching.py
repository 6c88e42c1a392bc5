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


def match_text(core: _core.Model, variable: int, text: str) -> int:
    """The state that someone typed or a spreadsheet rewrote, or -1 if it is no one state."""
    state = core.find_state(variable, text)
    if state >= 0:
        return state
    folded = _folded(text)
    _, states = core.declaration(variable)
    if isinstance(states, list):
        alike = [at for at, name in enumerate(states) if _folded(name) == folded]
        if len(alike) > 1:
            core.state(variable, text)  # Raises, and lists the states.
        if alike:
            return alike[0]
    if folded in ("true", "false"):
        return core.find_state(variable, folded == "true")
    if _NUMBER.fullmatch(folded):
        return core.find_state(variable, float(folded.replace(",", ".")))
    return -1


def match_cell(core: _core.Model, variable: int, cell: object) -> int:
    """A cell's state, or UNOBSERVED; otherwise EvidenceError."""
    if isinstance(cell, str):
        state = match_text(core, variable, cell)
        if state >= 0 or _folded(cell) in _GAPS:
            return state
    else:
        # NaN and NaT differ from themselves, and pandas' NA will not say.
        same = cell == cell
        if cell is None or not (isinstance(same, bool | np.bool_) and same):
            return UNOBSERVED
    return core.state(variable, cell)
