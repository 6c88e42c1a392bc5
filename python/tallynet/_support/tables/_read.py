"""Opens a table of any kind."""

import os
from collections.abc import Collection, Iterable, Iterator
from typing import Any

import pandas as pd

from tallynet._support.columns import NUMBER, folded
from tallynet._support.files import format_suffix
from tallynet._support.tables import _typed_files as typed
from tallynet._support.tables._frames import from_frame
from tallynet._support.tables._table import Table
from tallynet._support.tables._text import read_text
from tallynet.errors import FormatError, ModelError, TooLarge

MOST_COLUMNS = 1 << 20
OTHER_FORMATS = (".json", ".ods", ".xlsb", ".feather", ".arrow", ".pkl", ".h5", ".zip")
"""Suffixes that promise something other than the delimited text that is the default."""


def _refuse_repeated_header(table: Table, frame: pd.DataFrame) -> None:
    """Files that were joined end to end leave such rows, whose cells are found in no other."""
    if not table.header_line or len(table.names) < 2 or all(map(NUMBER.fullmatch, table.names)):
        return
    alike = frame == table.names
    if (repeats := alike.all(axis=1)).any() and not alike[~repeats].any(axis=None):
        cause = "this row repeats the header; remove it, or say that there is no header"
        raise table.fault(cause, repeats.idxmax())


def _data_rows(
    table: Table, frames: Iterable[pd.DataFrame], keep_empty: bool
) -> Iterator[pd.DataFrame]:
    for frame in frames:
        # One column is enough to rule out either kind of row in most frames.
        if (frame.iloc[:, -1] == table.names[-1]).any():
            _refuse_repeated_header(table, frame)
        may_have_empty = not keep_empty and (frame.iloc[:, 0] == "").any()
        yield frame[(frame != "").any(axis=1)] if may_have_empty else frame


def read_table(
    source: Any,
    *,
    header: bool | None = True,
    expect: Collection[object] = (),
    separator: str | None = None,
    encoding: str = "utf-8",
    keep_empty_rows: bool = False,
) -> Table:
    """A pandas, Polars or Arrow table, or a file of the kind that its suffix names.

    In a text file or a sheet, titles above the table and blank lines are skipped. So are rows of
    empty cells, unless `keep_empty_rows`. With `header=None` the first row is the header unless its
    cells recur below; without a header, the columns are named "1", "2", ... `expect` holds names
    that the header may have, which helps to find it.
    """
    if header is not None and not isinstance(header, bool):
        raise ModelError(f"header must be True, False or None, not {header!r}")
    if not isinstance(source, str | os.PathLike):
        return from_frame(source)
    suffix = format_suffix(source)
    if suffix in OTHER_FORMATS:
        cause = f"a table is read from text, .jsonl, .parquet or .xlsx, not from {suffix}"
        raise FormatError.at(source, 0, cause)
    if suffix in typed.PARQUET:
        return typed.read_parquet(source)
    if suffix in typed.JSON_LINES:
        return typed.read_json_lines(source, encoding)
    expected = set(map(folded, expect)) - {""}
    if suffix in typed.WORKBOOK_PACKAGES:
        table = typed.read_workbook(source, header, expected)
    else:
        table = read_text(source, header, expected, separator, encoding)
    if len(table.names) > MOST_COLUMNS:
        message = f"{source} has over {MOST_COLUMNS:,} columns"
        raise TooLarge(message, len(table.names), MOST_COLUMNS)
    table.frames = _data_rows(table, table.frames, keep_empty_rows)
    return table
