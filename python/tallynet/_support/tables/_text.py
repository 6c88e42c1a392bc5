"""Tables in text files, read a block of lines at a time."""

import csv
import io
import re
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from itertools import chain, islice
from typing import Any

import numpy as np
import pandas as pd

from tallynet._support.files import MOST_LINE_LENGTH, FilePath, format_suffix, text_blocks
from tallynet._support.tables._formulas import PROTECTED, unprotect
from tallynet._support.tables._header import SAMPLE_ROWS, Row, find_layout, usual_length
from tallynet._support.tables._table import Table
from tallynet.errors import FormatError, ModelError

WHITESPACE = r"\s+"
"""As in pandas, the separator that stands for any run of spaces and tabs."""

_BLOCK_LENGTH = 1 << 22
# Rows that leave out their last cells are padded, which must not blow a small file up.
_MOST_BLOCK_CELLS = 1 << 27
_EXCEL_HINT = re.compile(r'"?sep=([,;|\t])"? *(?=\n)')
_NETICA_COMMENT = re.compile(r"//[^\n]*|/\*.*?\*/", re.DOTALL)
_OTHER_THAN_DECIMAL_COMMA = re.compile(r"\D,|,\D")


def _blocks(path: FilePath, encoding: str) -> Iterator[str]:
    """Long runs of whole lines that do not end inside quotes."""
    pieces, length, quotes = [], 0, 0
    for piece in text_blocks(path, encoding):
        if format_suffix(path) == ".cas":
            piece = _NETICA_COMMENT.sub(lambda found: "\n" * found[0].count("\n"), piece)
        pieces.append(piece)
        length, quotes = length + len(piece), quotes + ('"' in piece and piece.count('"'))
        if length >= (MOST_LINE_LENGTH if quotes % 2 else _BLOCK_LENGTH):
            yield "".join(pieces)
            pieces, length, quotes = [], 0, 0
    yield "".join(pieces)


def _requoted(block: str, separator: str) -> str:
    """Makes plain text of quotes that enclose no whole cell, as in `"Emma" by Austen`.

    TSV is often written with no quoting, so there a quote never swallows whole rows either.
    """
    mark = re.escape(separator)
    if '"' not in block or separator in (" ", WHITESPACE):
        return block
    if separator == "\t":
        whole, stray = r'"(?:[^"\t]|"")*+"|"(?:[^"\n]|"")*+"', r'"[^\t\n]*'
    elif re.search(rf'"(?<=[^{mark}\n]")[^{mark}\n]', block):
        whole, stray = r'"(?:[^"]|"")*+"', rf'"[^"{mark}\n]*"[^{mark}\n]*'
    else:
        return block
    cell = rf"(?<![^{mark}\n]) *(?:({whole}) *(?=[{mark}\n])|({stray}))"
    return re.sub(cell, lambda found: found[1] or '"' + found[2].replace('"', '""') + '"', block)


def _rows(path: FilePath, block: str, separator: str, lines_above: int = 0) -> Iterator[Row]:
    lines = io.StringIO(block.replace("\t", " ") if separator == WHITESPACE else block)
    delimiter = " " if separator == WHITESPACE else separator
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=separator != " ", strict=True)
    line = lines_above + 1
    try:
        for cells in reader:
            yield Row(line, lines_above + reader.line_num, cells)
            line = lines_above + reader.line_num + 1
    except csv.Error as error:
        cause = f"a quote opens here and is not closed at the end of its cell ({error})"
        raise FormatError.at(path, line, cause) from None


def _after_lines(block: str, lines: int) -> int:
    """Where the block's first lines end. Splitting it would copy the megabytes below them."""
    found = re.match(rf"(?:.*+\n){{,{lines}}}", block)
    return found.end() if found else 0


def _sample(path: FilePath, block: str, separator: str, most: int) -> list[Row]:
    start = block[: _after_lines(block, most)]
    rows: list[Row] = []
    with suppress(FormatError):  # Reading the data will meet a bad quote again, and report it.
        for line, last_line, cells in _rows(path, _requoted(start, separator), separator):
            if any(cells := [cell.strip() for cell in cells]):
                rows.append(Row(line, last_line, cells))
    return rows


def _choose_separator(path: FilePath, block: str, expected: Collection[str]) -> str:
    """The separator that shows most `expected` names, or else splits most rows evenly."""

    def merit(separator: str) -> tuple[int, float]:
        rows = _sample(path, block, separator, 50)
        length, agreeing = usual_length(rows)
        names = [len(row.named(expected)) for row in rows if len(row.cells) >= length]
        weight = 0.5 if separator in (" ", WHITESPACE) and suffix != ".cas" else 1
        return max(names, default=0), weight * agreeing * (length > 1)

    suffix = format_suffix(path)
    spaces = [] if suffix in (".csv", ".tsv", ".tab") else [WHITESPACE, " "]
    order = [WHITESPACE, ","] if suffix == ".cas" else ["\t", ",", ";", "|", *spaces]
    merits = {mark: merit(mark) for mark in order if mark in block or mark in (",", WHITESPACE)}
    best = max(merits, key=merits.__getitem__)
    if best == "," and merits[","][1] and merits.get(";") == merits[","]:
        if _OTHER_THAN_DECIMAL_COMMA.search(block):
            cause = "commas and semicolons split the rows equally well"
            raise FormatError.at(path, 0, f"{cause}; give separator= (--separator)")
        return ";"
    return best


def _by_pandas(block: str, separator: str, width: int, lines: int) -> pd.DataFrame | None:
    """The block's cells, if each of its lines is one full row.

    pandas is several times as fast as the csv module, but pads a short row without a word and does
    not tell a row's line. So any other block is left to `frame_of_rows`.
    """
    if separator in (" ", WHITESPACE) or not separator.isascii():
        return None
    # An added row of words fixes the width, and keeps each column text far faster than dtype=str.
    words = separator.join(["text"] * width)
    options: dict[str, Any] = {"na_filter": False, "skipinitialspace": True, "low_memory": False}
    try:
        text = io.BytesIO(f"{words}\n{block}".encode())
        frame = pd.read_csv(text, sep=separator, header=None, **options).iloc[1:]
    except ValueError:
        return None
    if frame.shape != (lines, width):
        return None
    none_short = not (frame[width - 1] == "").any() or (
        '"' not in block and block.count(separator) == lines * (width - 1)
    )
    return frame if none_short else None


def frame_of_rows(path: FilePath, rows: Iterable[Row], width: int, pad: bool) -> pd.DataFrame:
    """Skips blank lines, and refuses a row of the wrong length."""
    cells: list[str] = []
    lines = []
    for row in rows:
        if len(row.cells) < width and not row.extent:
            continue
        if len(row.cells) != width and (row.extent > width or (len(row.cells) < width and not pad)):
            count = row.extent if row.extent > width else len(row.cells)
            cause = f"this row has {count} cells, the table {width} columns"
            raise FormatError.at(path, row.line, cause)
        cells += (row.cells + [""] * (width - len(row.cells)))[:width]
        lines.append(row.line)
        if len(cells) > _MOST_BLOCK_CELLS:
            cause = f"most rows up to here are far short of the table's {width} columns"
            raise FormatError.at(path, row.line, cause)
    return pd.DataFrame(np.array(cells, object).reshape(-1, width), index=lines, dtype=object)


def _frames(
    path: FilePath, blocks: Iterable[str], separator: str, width: int, lines_above: int
) -> Iterator[pd.DataFrame]:
    for block in blocks:
        block = _requoted(block, separator)
        lines = block.count("\n")
        frame = _by_pandas(block, separator, width, lines)
        if frame is None:
            # Editors trim the tabs that end a line, but nothing trims commas.
            rows = _rows(path, block, separator, lines_above)
            frame = frame_of_rows(path, rows, width, pad=separator == "\t")
        else:
            frame.index += lines_above
        yield frame.map(unprotect) if "'" in block and PROTECTED.search(block) else frame
        lines_above += lines


def read_text(
    path: FilePath,
    header: bool | None,
    expected: Collection[str],
    separator: str | None,
    encoding: str,
) -> Table:
    blocks = _blocks(path, encoding)
    start = "".join(islice(blocks, 1))
    if hint := _EXCEL_HINT.match(start):
        separator, start = separator or hint[1], start[hint.end() :]
    if separator is None:
        separator = _choose_separator(path, start, expected)
    elif separator != WHITESPACE and not (
        isinstance(separator, str) and len(separator) == 1 and separator not in '"\r\n'
    ):
        raise ModelError(f"separator must be one character, such as ';', not {separator!r}")
    most = SAMPLE_ROWS if header is None else SAMPLE_ROWS // 4
    names, line, above = find_layout(path, _sample(path, start, separator, most), header, expected)
    data = chain([start[_after_lines(start, above) :]], blocks)
    frames = _frames(path, data, separator, len(names), above)
    return Table(names, frames, path, line, is_text=True, separator=separator)
