"""Tables in and out, through pandas: text files, workbooks, Parquet, JSON Lines, other frames."""

from tallynet._support.tables._cells import labels, numbers
from tallynet._support.tables._read import read_table
from tallynet._support.tables._table import Table
from tallynet._support.tables._write import write_table, write_text

__all__ = ["Table", "labels", "numbers", "read_table", "write_table", "write_text"]
