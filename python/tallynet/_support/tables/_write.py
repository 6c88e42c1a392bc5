"""Writes a table, frame by frame, as the kind of file that its suffix names."""

import io
import json
import math
import re
from collections.abc import Iterable
from io import BufferedIOBase
from itertools import chain, groupby
from typing import Any, BinaryIO

import numpy as np
import pandas as pd

from tallynet import _core
from tallynet._support.files import FilePath, format_suffix, open_to_replace
from tallynet._support.tables._formulas import protect
from tallynet._support.tables._read import OTHER_FORMATS
from tallynet._support.tables._table import package_for
from tallynet._support.tables._typed_files import JSON_LINES, PARQUET
from tallynet.errors import ModelError, TooLarge

Frames = Iterable[pd.DataFrame]

_SHEET_ROWS, _SHEET_COLUMNS, _CELL_LENGTH = 1 << 20, 1 << 14, (1 << 15) - 1
_NOT_IN_XML = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def _rows(frame: pd.DataFrame) -> list[list[Any]]:
    """Plain Python values, with None for a gap."""
    cells = frame.astype(object).to_numpy(copy=True)
    cells[frame.isna().to_numpy()] = None
    return list(cells.tolist())


def _as_text(cell: Any) -> str:
    """The csv module would leave a lone carriage return unquoted, and so split its row."""
    return protect(str(cell).replace("\r\n", "\n").replace("\r", "\n"))


def _lines(frame: pd.DataFrame, separator: str) -> str:
    """pandas takes ten times as long as the core to spell a float, and posteriors are little else.

    So pandas writes a template, with one "%s" for each run of float columns.
    """
    columns: list[Any] = []
    runs, stop = [], 0
    for are_floats, kinds in groupby(frame.dtypes, lambda kind: kind == np.float64):
        start, stop = stop, stop + len([*kinds])
        part = frame.iloc[:, start:stop]
        if are_floats and frame.shape[1] > 1:  # A lone gap needs quotes, or its line is blank.
            columns.append(np.full(len(frame), "%s", object))
            runs.append(_core.join_numbers(part.to_numpy(), separator))
        else:
            columns += [_template_cells(column) for _, column in part.items()]
    template = pd.DataFrame(dict(enumerate(columns))).to_csv(
        sep=separator, header=False, index=False, lineterminator="\n"
    )
    return template % tuple(chain.from_iterable(zip(*runs, strict=True)))


def _template_cells(column: "pd.Series[Any]") -> Any:
    if column.dtype.kind == "b":
        return column.map({False: "false", True: "true"}).array
    if column.dtype.kind in "iufmM":
        return column.array
    texts = (_as_text(cell).replace("%", "%%") for cell in column.tolist())
    return np.where(column.isna(), "", np.fromiter(texts, object))


def write_text(stream: BufferedIOBase | BinaryIO, frames: Frames, separator: str = ",") -> None:
    for number, frame in enumerate(frames):
        if number == 0:
            header = pd.DataFrame(columns=list(map(_as_text, frame.columns)))
            stream.write(header.to_csv(sep=separator, index=False, lineterminator="\n").encode())
        stream.write(_lines(frame, separator).encode())


def _write_workbook(path: FilePath, stream: BufferedIOBase, frames: Frames) -> None:
    openpyxl = package_for(path, "openpyxl")
    book = openpyxl.Workbook(write_only=True)
    sheet, rows = book.create_sheet(), 1

    def cell(value: Any) -> Any:
        # A sheet has no infinity, and rounds a whole number of over 15 digits.
        if value is None or (isinstance(value, float) and math.isfinite(value)):
            return value
        if isinstance(value, int) and abs(value) < 10**15:
            return value
        text = _NOT_IN_XML.sub(lambda found: f"_x{ord(found[0]):04X}_", str(value))
        if len(text) > _CELL_LENGTH:
            message = f"{path}: a cell of a sheet holds at most {_CELL_LENGTH:,} characters"
            raise TooLarge(message, len(text), _CELL_LENGTH)
        made = openpyxl.cell.WriteOnlyCell(sheet, text)
        made.data_type = "s"  # Otherwise text that starts with '=' would be a formula.
        return made

    try:
        for number, frame in enumerate(frames):
            rows += len(frame)
            if rows > _SHEET_ROWS or frame.shape[1] > _SHEET_COLUMNS:
                most = f"{_SHEET_ROWS:,} rows and {_SHEET_COLUMNS:,} columns"
                raise TooLarge(f"{path}: a sheet holds at most {most}; write .csv or .parquet")
            for row in ([] if number else [list(map(str, frame.columns))]) + _rows(frame):
                sheet.append(list(map(cell, row)))
    finally:  # Saving also removes the library's temporary file.
        book.save(packed := io.BytesIO())
    stream.write(packed.getbuffer())


def _keyed(path: FilePath, frame: pd.DataFrame) -> pd.DataFrame:
    names = pd.Index(map(str, frame.columns))
    if names.has_duplicates:
        raise ModelError(f"{path} cannot have two columns named {names[names.duplicated()][0]!r}")
    return frame.set_axis(names, axis=1)


def _write_parquet(path: FilePath, stream: BufferedIOBase, frames: Frames) -> None:
    arrow, parquet = package_for(path, "pyarrow"), package_for(path, "pyarrow.parquet")
    writer = None
    try:
        for frame in frames:
            part = arrow.Table.from_pandas(_keyed(path, frame), preserve_index=False, nthreads=1)
            if writer is None:  # A column that starts with nothing but gaps is taken for text.
                kinds = [arrow.string() if k == arrow.null() else k for k in part.schema.types]
                schema = arrow.schema(zip(part.schema.names, kinds, strict=True))
                writer = parquet.ParquetWriter(stream, schema)
            writer.write_table(part.cast(schema))
    except arrow.ArrowException as error:
        raise ModelError(f"{path}: a Parquet column holds one type ({error})") from None
    finally:
        if writer is not None:
            writer.close()


def _write_json_lines(path: FilePath, stream: BufferedIOBase, frames: Frames) -> None:
    """pandas' own writer would round the numbers. JSON has no infinity, so that becomes null."""
    for frame in frames:
        names = _keyed(path, frame).columns.tolist()
        for row in _rows(frame):
            cells = [None if cell in (math.inf, -math.inf) else cell for cell in row]
            record = dict(zip(names, cells, strict=True))
            stream.write(json.dumps(record, default=str).encode() + b"\n")


def write_table(path: FilePath, frames: pd.DataFrame | Frames) -> None:
    """Writes all of the table or nothing, without its index. Any unknown suffix means CSV."""
    frames = [frames] if isinstance(frames, pd.DataFrame) else frames
    suffix = format_suffix(path)
    if suffix in (*OTHER_FORMATS, ".xls", ".xlsm", ".cas"):
        kinds = ".csv, .tsv, .jsonl, .parquet or .xlsx"
        raise ModelError(f"{path}: a table is written as {kinds}, not as {suffix}")
    with open_to_replace(path) as stream:
        if suffix == ".xlsx":
            _write_workbook(path, stream, frames)
        elif suffix in PARQUET:
            _write_parquet(path, stream, frames)
        elif suffix in JSON_LINES:
            _write_json_lines(path, stream, frames)
        else:
            write_text(stream, frames, "\t" if suffix in (".tsv", ".tab") else ",")
