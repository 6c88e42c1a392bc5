"""Finds a table's separator, width and header in the first lines of its file."""

import csv
import re
from collections import Counter
from collections.abc import Collection
from contextlib import suppress
from typing import Literal, NamedTuple

from tallynet._files import FilePath, format_suffix
from tallynet._tabular._cells import unprotect_all
from tallynet.errors import FormatError

Header = bool | Literal["guess", "expected"]

SAMPLE_LINES = 1000
_SAMPLE_ROWS = 200
_DIGITS = re.compile(r"[0-9]+")
_NUMBER_OR_DATE = re.compile(r"[+-]?[0-9][0-9.,:/ TZWeE+-]*")


class Layout(NamedTuple):
    separator: str
    width: int
    names: list[str] | None
    header_line: int  # 0 without a header.
    skipped_lines: int  # All that come before the data.


class _Row(NamedTuple):
    cells: list[str]
    lines_before: int
    last_line: int
    filled: int  # The cells that are not empty.
    extent: int  # The width without the empty cells at the end.


def _rows(lines: list[str], separator: str, most: int) -> list[_Row]:
    reader = csv.reader((line + "\n" for line in lines), delimiter=separator, skipinitialspace=True)
    rows, before = [], 0
    with suppress(csv.Error):  # The rows before an overlong cell are sample enough.
        for record in reader:
            cells = list(map(str.strip, record))
            if filled := (extent := len(cells)) - cells.count(""):
                while not cells[extent - 1]:
                    extent -= 1
                rows.append(_Row(cells, before, reader.line_num, filled, extent))
            before = reader.line_num
            if len(rows) == most:
                break
    return rows


def _usual_width(rows: list[_Row]) -> tuple[int, int]:
    """The commonest width, the wider at a tie, and how many rows have it."""
    widths = Counter(len(row.cells) for row in rows)
    return max(widths.items(), key=lambda item: item[::-1], default=(0, 0))


def _known(row: _Row, expected: set[str]) -> int:
    return len(expected.intersection(cell.casefold() for cell in unprotect_all(row.cells)))


def _choose_separator(path: FilePath, lines: list[str], expected: set[str]) -> str:
    usual = "\t" if format_suffix(path) in (".tsv", ".tab") else ","

    def merit(separator: str) -> tuple[int, int, bool, int]:
        rows = _rows(lines, separator, _SAMPLE_ROWS // 4)
        width, agreeing = _usual_width(rows)
        known = max((_known(row, expected) for row in rows), default=0)
        # Commas turn up inside cells far more often than the others do.
        return known, agreeing * (width > 1), width > 1 and separator != ",", width

    start = "".join(lines[:_SAMPLE_ROWS])
    others = [mark for mark in ",\t;|" if mark in start and mark != usual]
    return max([usual, *others], key=merit) if others else usual


def _is_data(first: _Row, others: list[_Row]) -> bool:
    """Whether the row's cells look like those below them more than they stand out."""
    alike = unlike = 0
    for column, cell in enumerate(first.cells):
        below = [row.cells[column] for row in others if column < len(row.cells)]
        numeric = bool(_NUMBER_OR_DATE.fullmatch(cell))
        if cell and below and not numeric and all(map(_NUMBER_OR_DATE.fullmatch, below)):
            return False
        shape, *shapes = _DIGITS.sub("0", "\0".join([cell, *set(below)])).split("\0")
        if cell and (numeric or shape in shapes):
            alike += 1
        elif cell and 2 * len(set(below)) <= len(below):
            unlike += 1
    return alike >= max(unlike, 1)


def _first_row(rows: list[_Row], separator: str, named: bool) -> int:
    """Skips titles, which a spreadsheet pads with empty cells to the table's width."""
    width, _ = _usual_width(rows)
    extents = sorted(row.extent for row in rows if len(row.cells) == width)
    used, usual_extent = extents[-1], extents[len(extents) // 2]
    for at, row in enumerate(rows):
        if len(row.cells) < used and (named or row.filled == 1 or separator != "\t"):
            set_apart = at + 1 < len(rows) and rows[at + 1].lines_before > row.last_line
            if named or row.filled == 1 or set_apart or row.cells[0].startswith("#"):
                continue
        if row.filled >= min(used - (not row.cells[0]), 2) and (
            not named or row.extent >= usual_extent
        ):
            return at
    return 0


def find_layout(path: FilePath, text: str, header: Header, expect: Collection[str]) -> Layout:
    lines = text.split("\n", SAMPLE_LINES)[:-1]
    expected = {name.strip().casefold() for name in expect} - {""}
    if lines and (hint := re.fullmatch(r'"?sep=([,;|\t])"?\s*', lines[0])):
        separator, lines[0] = hint[1], ""
    else:
        separator = _choose_separator(path, lines, expected)
    rows = _rows(lines, separator, _SAMPLE_ROWS)
    if not rows:
        raise FormatError.at(path, 0, "found no table at the start of the file")

    def from_header(at: int) -> Layout:
        row = rows[at]
        width = max(other.extent for other in rows[at:] if len(other.cells) <= len(row.cells))
        return Layout(
            separator, width, unprotect_all(row.cells[:width]), row.lines_before + 1, row.last_line
        )

    at = _first_row(rows, separator, named=header is not False)
    if header is not False and expected:
        best = max(range(min(len(rows), at + 20)), key=lambda i: _known(rows[i], expected))
        known = _known(rows[best], expected)
        if 2 * known > rows[best].filled and (header is True or known > 1):
            return from_header(best)
        if known and best == at and header != "expected":
            return from_header(at)
    if header is True or (header == "guess" and not _is_data(rows[at], rows[at + 1 :])):
        return from_header(at)
    rows = rows[_first_row(rows, separator, named=False) :]
    usual, _ = _usual_width(rows)
    width = max(row.extent for row in rows if len(row.cells) == usual)
    return Layout(separator, width, None, 0, rows[0].lines_before)
