"""Boards from arrays, strings and text files."""

import os
import re
from array import array
from collections.abc import Callable, Iterable, Sequence
from contextlib import closing
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tallynet._support.files import FilePath, text_blocks
from tallynet.errors import Error, FormatError, ModelError
from tallynet.minesweeper.board import COVERED, FLAG, Board, check_size, checked_cells

_CELL_OF_TEXT = (
    {str(value): value for value in range(FLAG, 9)}
    | dict.fromkeys("?Hh", COVERED)
    | dict.fromkeys("Ff", FLAG)
)
_MINE_HEADER = re.compile(r"(\d{1,9}) *x *(\d{1,9}) *x *(\d{1,9})", re.IGNORECASE)
_SEPARATOR = re.compile(r" *[,;|\t] *| +")
_PADDING = " \t,;|"

BoardLike = Board | str | os.PathLike[str] | Sequence[str] | Sequence[Sequence[Any]] | NDArray[Any]


def as_board(rows: BoardLike) -> Board:
    """Checks a position: a 2-D array, a list of rows, one string of lines, or a `pathlib.Path`."""
    if hasattr(rows, "__array__"):  # Iterating over a DataFrame would give its column names.
        rows = np.asarray(rows)
        if rows.dtype.kind in "iuf":
            return Board(checked_cells(rows))
    if isinstance(rows, Board):
        return Board(checked_cells(np.asarray(rows.cells)), rows.mines)
    if isinstance(rows, os.PathLike):
        return read_board(rows)
    if isinstance(rows, str):
        hint = "" if "\n" in rows else " (to read a file, pass a pathlib.Path)"
        return _parse(rows.splitlines(), lambda line, cause: _fault(line, cause + hint))
    try:
        lines = [row if isinstance(row, str) else list(map(str, row)) for row in rows]
    except TypeError:
        raise ModelError("a board is a 2-D array, or rows of digits and '?'") from None
    return _parse(lines, _fault)


def read_board(path: FilePath) -> Board:
    """Reads rows of digits, '?' or 'H', and 'F', under an optional header such as 30x16x99."""
    with closing(text_blocks(path)) as blocks:
        lines = (line for block in blocks for line in block.splitlines())
        return _parse(lines, lambda line, cause: FormatError.at(path, line, cause))


def _fault(line: int, cause: str) -> ModelError:
    return ModelError(f"line {line}: {cause}" if line else cause)


def _is_title(line: str) -> bool:
    """Words, as opposed to a row that holds a word among its cells."""
    letters = set(filter(str.isalpha, line.upper())) - set("HF")
    if len(letters) < 3 or re.search(r"[0-8?HF]{5}|\?", line):
        return False
    return sum(word in _CELL_OF_TEXT for word in _SEPARATOR.split(line)) < 2


@lru_cache(maxsize=64)
def _cell(symbol: str) -> int:
    """Raises KeyError for what is no cell. Arrays of floats are saved as '-1.0' or '2.0e+00'."""
    if re.fullmatch(r"-?\d(\.0+)?([eE]\+?0+)?", symbol):
        symbol = str(int(float(symbol)))
    return _CELL_OF_TEXT[symbol]


def _symbols(line: str) -> list[str]:
    """An empty field stays in, to be refused: it could mean a covered cell or a 0."""
    check_size(1, len(line) // 4 + 1)  # Before a huge line is split.
    text = line.lstrip()
    if _SEPARATOR.search(text):
        return _SEPARATOR.split(line.lstrip(" "))
    return [text] if text in _CELL_OF_TEXT else list(text)


def _row(symbols: str | list[str]) -> bytes:
    """Raises KeyError for what is no cell."""
    return array(
        "b", map(_cell, _symbols(symbols) if isinstance(symbols, str) else symbols)
    ).tobytes()


def _parse(lines: Iterable[str | list[str]], fault: Callable[[int, str], Error]) -> Board:
    header, title = None, ""
    rows: list[bytes] = []
    for number, symbols in enumerate(lines, start=1):
        if isinstance(symbols, str):
            line = symbols.replace('"', "").rstrip().rstrip(_PADDING)
            if not line:
                continue
            if not rows and not header and (header := _MINE_HEADER.fullmatch(line.lstrip())):
                continue
            if not rows and _is_title(line):
                title = line
                continue
            symbols = line
        try:
            rows.append(_row(symbols))
        except KeyError as error:
            cause = f"{error.args[0][:20]!r} is not a cell: use 0 to 8, '?' or 'H' if covered, 'F'"
            raise fault(number, f"{cause} if flagged") from None
        width = int(header[1]) if header else len(rows[0])
        if len(rows[-1]) != width:
            source = "the header says" if header else "the first row has"
            raise fault(number, f"this row has {len(rows[-1])} cells, but {source} {width}")
        check_size(len(rows), width)
    if not rows:
        raise fault(0, "the board has no rows" + (f", only {title[:40]!r}" if title else ""))
    if header and len(rows) != int(header[2]):
        raise fault(0, f"the board has {len(rows)} rows, but the header says {header[2]}")
    cells = np.frombuffer(bytearray().join(rows), np.int8).reshape(len(rows), -1)
    return Board(cells, int(header[3]) if header else None)
