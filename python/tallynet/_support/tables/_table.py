"""A table from any source, as a stream of pandas frames."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from importlib import import_module
from numbers import Integral
from typing import Any

import pandas as pd

from tallynet._support.columns import folded
from tallynet._support.files import FilePath
from tallynet.errors import Error, FormatError, ModelError


@dataclass
class Table:
    """Iterate over it once. A file's frames are indexed by line, or by row if it has no lines."""

    names: list[Any]
    frames: Iterable[pd.DataFrame]
    path: FilePath | None = None
    header_line: int = 0
    is_text: bool = False
    """Whether every cell is text, as someone typed it."""
    separator: str | None = None
    index_levels: int = 0
    """How many of the first columns were the named levels of a pandas index."""

    def __iter__(self) -> Iterator[pd.DataFrame]:
        """Only a table without rows yields an empty frame."""
        yield self.first
        yield from self._named_frames

    @cached_property
    def first(self) -> pd.DataFrame:
        """The first frame, for a look at the cells before they are read."""
        return next(self._named_frames)

    @cached_property
    def _named_frames(self) -> Iterator[pd.DataFrame]:
        names, rows = pd.Index(self.names, dtype=object, tupleize_cols=False), 0
        empty = pd.DataFrame(columns=names)
        for frame in self.frames:
            frame.columns = names
            rows += len(frame)
            if len(frame):
                yield frame
            else:
                empty = frame
        if not rows:
            yield empty

    def whole(self) -> pd.DataFrame:
        first, *others = self
        return pd.concat([first, *others]) if others else first

    def position(self, column: object) -> int:
        """The column of that name, in any letter case if none fits exactly.

        In a file, an integer is a column's number, from 0.
        """
        if self.path is not None and isinstance(column, Integral):
            if not 0 <= int(column) < len(self.names):
                most = len(self.names) - 1
                raise ModelError(f"give a column's name or its number, 0 to {most}, not {column}")
            return int(column)
        found = [at for at, name in enumerate(self.names) if name == column] or [
            at for at, name in enumerate(self.names) if folded(name) == folded(column)
        ]
        if len(found) != 1:
            among = f"named {column!r} among {self.names[:20]}"
            raise self.fault(f"{len(found) or 'no'} columns are {among}")
        return found[0]

    def fault(self, cause: str, row: Any = None) -> Error:
        """The error to raise about the row with that index label, or else about the header."""
        if self.path is None:
            return ModelError(cause if row is None else f"row {row}: {cause}")
        return FormatError.at(self.path, self.header_line if row is None else int(row), cause)


def package_for(path: FilePath, module: str) -> Any:
    """Imports a package that only some kinds of file need."""
    try:
        return import_module(module)
    except ImportError:
        package = module.partition(".")[0]
        raise Error(f"{path} needs the package {package}: pip install {package}") from None
