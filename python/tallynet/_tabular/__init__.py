"""The one reader and writer of CSV and TSV tables. Cells are text, and pandas is not needed."""

from tallynet._tabular._cells import Chunk, TextColumn
from tallynet._tabular._reader import Table, open_table
from tallynet._tabular._text import byte_blocks, text_blocks
from tallynet._tabular._writer import write_rows, write_table

__all__ = [
    "Chunk",
    "Table",
    "TextColumn",
    "byte_blocks",
    "open_table",
    "text_blocks",
    "write_rows",
    "write_table",
]
