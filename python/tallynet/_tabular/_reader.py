"""Reads a table chunk by chunk."""

from collections.abc import Collection, Iterator, Sequence
from contextlib import closing, contextmanager
from itertools import chain, islice

from tallynet import _core
from tallynet._files import FilePath
from tallynet._tabular._cells import Chunk, TextColumn, unprotect_all
from tallynet._tabular._layout import SAMPLE_LINES, Header, Layout, find_layout
from tallynet._tabular._text import MOST_ROW_BYTES, byte_blocks
from tallynet.errors import FormatError, TooLarge

MOST_COLUMNS = 1 << 20
_CHUNK_BLOCKS = 16
# Rows that leave out their last cells are padded, which must not blow a small file up.
_MOST_BLOCK_CELLS = 1 << 27


class Table:
    """An open table. Iterate over it, or over `chunks`, once; no chunk is empty."""

    def __init__(
        self, path: FilePath, layout: Layout, blocks: Iterator[bytes], keep_empty_rows: bool
    ) -> None:
        self.path = path
        self.header_line = layout.header_line
        self.separator = layout.separator
        self.names = layout.names or [str(column + 1) for column in range(layout.width)]
        self._line = layout.skipped_lines + 1
        self._blocks = blocks
        self._keep_empty_rows = keep_empty_rows

    def position(self, name: str) -> int:
        """The column of that name, in any letter case if none matches exactly."""
        found = [at for at, known in enumerate(self.names) if known == name] or [
            at for at, known in enumerate(self.names) if known.casefold() == name.casefold()
        ]
        if len(found) == 1:
            return found[0]
        cause = f"{len(found) or 'no'} columns are named '{name}' among {self.names[:20]}"
        raise FormatError.at(self.path, self.header_line, cause)

    def __iter__(self) -> Iterator[Chunk]:
        return self.chunks(range(len(self.names)))

    def chunks(
        self, wanted: Sequence[int], least_lines: int = 0, *, counted: bool = False
    ) -> Iterator[Chunk]:
        """Only the `wanted` columns. The larger a chunk, the less often a text comes again.

        If `counted`, the plainly spelled counts of the last column go to `Chunk.counts`, and read
        as "0" in the column.
        """
        rest, width, marked, taken = b"", len(self.names), False, self._line
        reader = _core.TableReader(
            str(self.path),
            self.separator,
            width,
            wanted,
            self._keep_empty_rows,
            counted,
            self._line,
        )
        for number, block in enumerate(chain(self._blocks, [None]), 1):
            text = rest + (block or b"")
            if len(text) * width > _MOST_BLOCK_CELLS and self.separator == "\t":
                cells = text.count(b"\n") * width
                if cells > _MOST_BLOCK_CELLS:
                    cause = f"most rows from here are far short of the table's {width} columns"
                    raise FormatError.at(self.path, reader.line, cause)
            rest = text[reader.read(text, block is None or len(rest) > MOST_ROW_BYTES) :]
            marked = marked or b"'" in text
            held = reader.line - taken
            enough = number % _CHUNK_BLOCKS == 0 and held >= least_lines
            if block is None or enough or held * len(wanted) > _MOST_BLOCK_CELLS:
                columns, lines, counts = reader.take()
                if marked:
                    columns = [(codes, unprotect_all(texts)) for codes, texts in columns]
                marked, taken = False, reader.line
                if len(lines):
                    yield Chunk([TextColumn(*column) for column in columns], lines, counts)


@contextmanager
def open_table(
    path: FilePath,
    *,
    header: Header = True,
    expect: Collection[str] = (),
    keep_empty_rows: bool = False,
) -> Iterator[Table]:
    """Opens a UTF-8 table, gzipped or not, separated by commas, tabs, semicolons or bars.

    Titles above the table and blank lines are skipped. So are rows of empty cells, unless
    `keep_empty_rows`. `expect` holds names that the header may have, which helps to find it.
    `header` is True, False, "expected" (a row of mostly expected names, if there is one) or "guess"
    (also a first row unlike those below it). Without one, columns are named "1", "2", ...
    """
    with closing(byte_blocks(path)) as blocks:
        start = b""
        for block in islice(blocks, _CHUNK_BLOCKS):
            start += block
            if len(start.split(b"\n", SAMPLE_LINES)) > SAMPLE_LINES:
                break
        layout = find_layout(path, start.decode(), header, expect)
        if layout.width > MOST_COLUMNS:
            message = f"{path} has over {MOST_COLUMNS:,} columns"
            raise TooLarge(message, layout.width, MOST_COLUMNS)
        data = start.split(b"\n", layout.skipped_lines)[-1]
        yield Table(path, layout, chain([data], blocks), keep_empty_rows)
