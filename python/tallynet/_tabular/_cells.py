"""Columns of text, and the mark that keeps a spreadsheet from running a cell."""

import re
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

NUMBER = re.compile(r"[+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([eE][+-]?[0-9]+)?")
_FORMULA = re.compile(r"'*(?:[\t\r]|\s*[=+\-@])")


class TextColumn(NamedTuple):
    """Row r holds texts[codes[r]], so a distinct text needs handling once. A text may repeat."""

    codes: NDArray[np.int32]
    texts: list[str]

    @classmethod
    def of(cls, cells: Iterable[str]) -> "TextColumn":
        known: dict[str, int] = {}
        codes = [known.setdefault(cell, len(known)) for cell in cells]
        return cls(np.array(codes, dtype=np.int32), list(known))

    def cells(self) -> list[str]:
        return list(map(self.texts.__getitem__, self.codes.tolist()))


class Chunk(NamedTuple):
    """Consecutive rows of a table, and the line of the file on which each starts."""

    columns: list[TextColumn]
    lines: NDArray[np.int64]
    counts: NDArray[np.float64]
    """Empty, unless `Table.chunks` was asked for them."""

    def line_of(self, column: int, code: int) -> int:
        """The first line on which `column` holds its text number `code`."""
        return int(self.lines[np.argmax(self.columns[column].codes == code)])


def protect(text: str) -> str:
    """Puts an apostrophe before what a spreadsheet would take for a formula."""
    return "'" + text if _FORMULA.match(text) and not NUMBER.fullmatch(text) else text


def unprotect(text: str) -> str:
    return text[1:] if text.startswith("'") and protect(text[1:]) == text else text


def protect_all(texts: Iterable[str]) -> list[str]:
    return [text if text[:1].isalnum() else protect(text) for text in texts]


def unprotect_all(texts: Iterable[str]) -> list[str]:
    return [unprotect(text) if "'" in text else text for text in texts]
