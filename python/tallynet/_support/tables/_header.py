"""Finds a table's header, below any titles, in the first rows of a text file or a sheet."""

import re
from collections import Counter
from collections.abc import Collection, Sequence
from typing import NamedTuple

from tallynet._support.columns import NUMBER, folded
from tallynet._support.files import FilePath
from tallynet._support.tables._formulas import unprotect
from tallynet.errors import FormatError

SAMPLE_ROWS = 1000
_MOST_TITLES = 50
_DIGITS = re.compile(r"[0-9]+")
_RULE = re.compile(r"(?=.*(---|===))[-=:+ ]+")  # As Markdown and SQL shells draw under a header.


class Row(NamedTuple):
    line: int
    last_line: int  # Differs where a cell holds a line break.
    cells: list[str]

    @property
    def filled(self) -> int:
        return len(self.cells) - self.cells.count("")

    @property
    def extent(self) -> int:
        """The number of cells without the empty ones at the end."""
        extent = len(self.cells)
        while extent and not self.cells[extent - 1]:
            extent -= 1
        return extent

    def named(self, expected: Collection[str]) -> list[str]:
        """Those of its cells that are among the folded names `expected`."""
        cells = self.cells if expected else []
        return [cell for cell in cells if folded(unprotect(cell)) in expected]


class Layout(NamedTuple):
    names: list[str]
    header_line: int  # 0 without a header.
    lines_above: int  # All that come before the data.


def usual_length(rows: Sequence[Row]) -> tuple[int, int]:
    """The commonest number of cells, the larger at a tie, and how many rows have it."""
    lengths = Counter(len(row.cells) for row in rows)
    return max(lengths.items(), key=lambda item: item[::-1], default=(0, 0))


def _titles(rows: list[Row], width: int) -> int:
    """How many rows at the top are no part of the table.

    Those are comments, rows with one cell, and rows narrower than the table above a blank line.
    """
    first_cells, titles = Counter(row.cells[0] for row in rows), 0
    for at, row in enumerate(rows[: min(_MOST_TITLES, len(rows) - 1)]):
        first = row.cells[0]
        is_note = first.endswith(":") or first.startswith(("# ", "// "))
        if (row.extent >= width and not (is_note and width == 2)) or (
            first and first_cells[first] > 1 and not is_note
        ):
            break
        set_apart = rows[at + 1].line > row.last_line + 1
        if set_apart or (titles == at and (row.filled == 1 or is_note or first.startswith("#"))):
            titles = at + 1
    return titles


def _row_of_names(rows: list[Row], width: int, expected: Collection[str]) -> int | None:
    """The row that has the `expected` names. Rows above it are notes, or head groups of columns."""
    for at, row in enumerate(rows[:_MOST_TITLES]):
        names = [name for name in row.named(expected) if not name.isdigit()]
        if len(names) > 1 and 2 * len(names) > row.filled:
            return at
        if at and names and all(above.filled < width for above in rows[:at]):
            return at
        if row.named(expected) and row.extent >= width - 1:
            break
    return None


def _shape(cell: str) -> str:
    return "0" if NUMBER.fullmatch(cell) else _DIGITS.sub("0", cell)


def _is_data(path: FilePath, first: Row, below: list[Row]) -> bool:
    """Whether the cells of the first row recur below it.

    Numbers, dates and ids such as 'u17' recur if others below differ only in their digits.
    """
    # Files that were joined end to end repeat their header, which makes it no row of data.
    below = below[:1] + [row for row in below[1:] if row.cells != first.cells]
    everywhere = {cell for row in below for cell in row.cells}
    recurring, absent = 0, []
    for at, cell in enumerate(first.cells[: first.extent]):
        column = Counter(row.cells[at] for row in below if at < len(row.cells))
        numbered = _DIGITS.search(cell)
        if not numbered and column and all(map(NUMBER.fullmatch, column)):
            return False  # A word or an empty cell above a column of numbers is its heading.
        if not cell:
            continue
        if cell in everywhere or (numbered and _shape(cell) in map(_shape, column)):
            recurring += 1
        elif 20 * (1 + [*column.values()].count(1)) < column.total():
            absent.append(cell)  # It is odd, since nearly every other value of this column recurs.
    if absent and 0 < 2 * recurring <= first.filled:
        cause = (
            f"is this row a header? Some of its cells recur below, but not {absent[0]!r}; "
            "give header=True or False (--header, --no-header)"
        )
        raise FormatError.at(path, first.line, cause)
    return recurring > 0


def find_layout(
    path: FilePath, rows: list[Row], header: bool | None, expected: Collection[str]
) -> Layout:
    """`rows` are the first that are not empty, with their cells stripped."""
    if not rows:
        raise FormatError.at(path, 0, "found no table at the start of the file")
    length, _ = usual_length(rows)
    width = max(row.extent for row in rows if len(row.cells) == length)
    rows = rows[_titles(rows, width) :]
    if header is not False and (at := _row_of_names(rows, width, expected)) is not None:
        rows, header = rows[at:], True
    first, *below = rows
    # R's write.table leaves no cell in the header for its column of row names.
    one_short = header is not False and 1 < len(first.cells) == width - 1
    if one_short and len({row.cells[0] for row in below}) == len(below):
        first = first._replace(cells=["", *first.cells])
    if header is not False and below and _RULE.fullmatch("".join(below[0].cells)):
        first, header = first._replace(last_line=below.pop(0).last_line), True
    if header is None:
        header = not _is_data(path, first, below)
    if not header:
        return Layout([str(at + 1) for at in range(width)], 0, first.line - 1)
    for name, under in zip(first.cells[1:], below[0].cells[1:] if below else (), strict=False):
        if not name and folded(under) in expected and not under.isdigit():
            cause = f"the name {under!r} stands below the header; keep one row of names"
            raise FormatError.at(path, below[0].line, cause)
    width = max(row.extent for row in (first, *below) if len(row.cells) <= len(first.cells))
    return Layout([unprotect(cell) for cell in first.cells[:width]], first.line, first.last_line)
