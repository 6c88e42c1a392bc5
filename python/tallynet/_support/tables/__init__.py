"""Tables in and out, through pandas: text files, workbooks, Parquet, JSON Lines, other frames."""

from tallynet._support.tables._cells import fault_at, filled, labels, numbers, spelled
from tallynet._support.tables._read import read_table
from tallynet._support.tables._table import Table
from tallynet._support.tables._write import write_table, write_text

__all__ = [
    "Table",
    "fault_at",
    "filled",
    "labels",
    "numbers",
    "read_table",
    "spelled",
    "write_table",
    "write_text",
]
