"""Tables in workbooks, Parquet and JSON Lines, whose cells come with their types."""

import io
import json
import re
import zipfile
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from datetime import datetime
from itertools import chain, islice
from typing import Any

import pandas as pd

from tallynet._support.files import (
    MOST_UNPACKED_BYTES,
    FilePath,
    format_suffix,
    is_gzipped,
    read_bytes,
    text_blocks,
)
from tallynet._support.tables._frames import from_frame
from tallynet._support.tables._header import SAMPLE_ROWS, Row, find_layout
from tallynet._support.tables._table import Table, package_for
from tallynet._support.tables._text import frame_of_rows
from tallynet.errors import Error, FormatError, TooLarge

WORKBOOK_PACKAGES = {".xlsx": "openpyxl", ".xlsm": "openpyxl", ".xls": "xlrd"}
PARQUET = (".parquet", ".pq")
JSON_LINES = (".jsonl", ".ndjson")
_CHUNK_CELLS = 1 << 20
# A formula without a value, as programs other than spreadsheets save it. It would read as empty.
_UNCOMPUTED = re.compile(rb'<c r="(\w+)"(?![^>]*t="str")[^>]*><f>[^<]*</f>(<v ?/>|<v></v>)?</c>')
_MERGED = re.compile(rb'<(?:\w+:)?mergeCell ref="([A-Z]+\d+:[A-Z]+\d+)"')

Range = tuple[int, int, int, int]
"""The left column, top row, right column and bottom row, from 1."""


@contextmanager
def _as_format_error(path: FilePath, kind: str) -> Iterator[None]:
    """The libraries raise errors of many types for a damaged file."""
    try:
        yield
    except (Error, MemoryError, FileNotFoundError, PermissionError):
        raise
    except Exception as error:
        raise FormatError.at(path, 0, f"damaged, or not {kind} ({error})") from None


def _as_shown(cell: object) -> str:
    text = str(cell).strip()
    return text.removesuffix(" 00:00:00") if isinstance(cell, datetime) else text


def _merged_in_xlsx(path: FilePath, packed: io.BytesIO) -> dict[str, list[Range]]:
    """The merged cells of each sheet. It also refuses a huge file, or formulas without values."""
    with zipfile.ZipFile(packed) as archive:
        if (size := sum(member.file_size for member in archive.infolist())) > MOST_UNPACKED_BYTES:
            message = f"{path} unpacks to over {MOST_UNPACKED_BYTES >> 30} GiB; save it as CSV"
            raise TooLarge(message, size, MOST_UNPACKED_BYTES)
    reader = package_for(path, "openpyxl.reader.excel").ExcelReader(packed, keep_links=False)
    reader.read_manifest()
    reader.read_workbook()
    bounds, merged = package_for(path, "openpyxl.utils").range_boundaries, {}
    for sheet, part in reader.parser.find_sheets():
        xml = reader.archive.read(part.target)
        if at := _UNCOMPUTED.search(xml):
            cause = f"the formula in {at[1].decode()} has no value yet"
            raise FormatError.at(path, 0, f"{cause}; open and save the file in a spreadsheet")
        merged[sheet.name] = [bounds(cells.decode()) for cells in _MERGED.findall(xml)]
    return merged


def _merged_in_xls(path: FilePath, content: bytes) -> dict[str, list[Range]]:
    """xlrd lists merged cells only with the formatting, and counts from 0 with open ends."""
    xlrd = package_for(path, "xlrd")
    book = xlrd.open_workbook(file_contents=content, formatting_info=True, logfile=io.StringIO())
    return {
        sheet.name: [
            (left + 1, top + 1, right, bottom) for top, bottom, left, right in sheet.merged_cells
        ]
        for sheet in book.sheets()
    }


def _sheet_rows(sheet: pd.DataFrame, merged: Iterable[Range] = ()) -> Iterator[Row]:
    """A merged cell's value is stored once, but stands for each cell that it covers."""
    cells = sheet.fillna("#ERROR").to_numpy(copy=True)  # pandas gives NaN for such as #DIV/0!.
    used = (cells != "").any(axis=0)
    for left, top, right, bottom in merged:
        covered = cells[top - 1 : bottom, left - 1 : right]
        covered[:] = covered[:1, :1]
    numbered = enumerate(cells[:, used], 1)
    return (Row(line, line, [*map(_as_shown, row)]) for line, row in numbered)


def read_workbook(path: FilePath, header: bool | None, expected: Collection[str]) -> Table:
    """Reads the only sheet with a table, or else the only one with an expected name."""
    package_for(path, WORKBOOK_PACKAGES[format_suffix(path)])
    options: dict[str, Any] = {"header": None, "dtype": object, "na_filter": False}
    with _as_format_error(path, "a workbook"):
        packed = io.BytesIO(content := read_bytes(path))
        # Either kind may have the other's suffix, so the suffix decides only without a signature.
        is_zip = content.startswith(b"PK") or (
            format_suffix(path) != ".xls" and not content.startswith(b"\xd0\xcf\x11\xe0")
        )
        merged = _merged_in_xlsx(path, packed) if is_zip else _merged_in_xls(path, content)
        book = pd.read_excel(packed, None, engine="openpyxl" if is_zip else "xlrd", **options)
    samples = {
        name: list(islice((row for row in _sheet_rows(sheet) if row.filled), SAMPLE_ROWS))
        for name, sheet in book.items()
    }
    used = [name for name in book if samples[name]] or list(book)[:1]
    for fits in (lambda row: row.named(expected), lambda row: row.filled > 1):
        used = [name for name in used if any(map(fits, samples[name][:50]))] or used
    if len(used) > 1:
        cause = f"the sheets {used[:10]} all hold tables; save the one to read as a file of its own"
        raise FormatError.at(path, 0, cause)
    names, line, above = find_layout(path, samples[used[0]], header, expected)
    below = [cells for cells in merged.get(used[0], ()) if cells[1] > above]  # Not a merged title.
    rows = islice(_sheet_rows(book[used[0]], below), above, None)
    frame = frame_of_rows(path, rows, len(names), pad=True)
    return Table(names, [frame], path, line, is_text=True)


def read_parquet(path: FilePath) -> Table:
    parquet = package_for(path, "pyarrow.parquet")

    def parts() -> Iterator[Table]:
        with (
            io.BytesIO(read_bytes(path)) if is_gzipped(path) else open(path, "rb") as stream,
            _as_format_error(path, "a Parquet file"),
        ):
            file, row = parquet.ParquetFile(stream), 1
            schema = file.schema_arrow
            batches = file.iter_batches(max(_CHUNK_CELLS // max(len(schema), 1), 1))
            for batch in batches if file.metadata.num_rows else [schema.empty_table()]:
                frame = batch.to_pandas(integer_object_nulls=True)
                # pandas saves an evenly spaced index as its start and step, not as a column.
                for index in (schema.pandas_metadata or {}).get("index_columns", ()):
                    if isinstance(index, dict):
                        whole = pd.RangeIndex(index["start"], index["stop"], index["step"])
                        frame.index = whole[row - 1 : row - 1 + len(frame)].rename(index["name"])
                yield from_frame(frame, pd.RangeIndex(row, row + len(frame)))
                row += len(frame)

    first = next(stream := parts())
    frames = (frame for part in chain([first], stream) for frame in part.frames)
    return Table(first.names, frames, path, index_levels=first.index_levels)


def _records(path: FilePath, encoding: str) -> Iterator[tuple[int, dict[str, Any]]]:
    lines = (line for block in text_blocks(path, encoding) for line in block.split("\n")[:-1])
    for number, line in enumerate(lines, 1):
        if line.strip():
            try:
                record = json.loads(line)
            except (ValueError, RecursionError) as error:
                cause = f"each line must hold one JSON object ({getattr(error, 'msg', error)})"
                raise FormatError.at(path, number, cause) from None
            if not isinstance(record, dict):
                raise FormatError.at(path, number, "each line must hold one JSON object")
            yield number, {k: v.strip() if isinstance(v, str) else v for k, v in record.items()}


def read_json_lines(path: FilePath, encoding: str) -> Table:
    """Reads the file twice, since the last line may still bring a new column."""
    names = list(dict.fromkeys(key for _, record in _records(path, encoding) for key in record))
    if not names:
        raise FormatError.at(path, 0, "found no table in the file")

    def frames() -> Iterator[pd.DataFrame]:
        records = _records(path, encoding)
        while chunk := dict(islice(records, max(_CHUNK_CELLS // 4 // len(names), 1))):
            yield pd.DataFrame(list(chunk.values()), list(chunk), names, dtype=object)

    return Table(names, frames(), path)
