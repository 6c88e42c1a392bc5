"""A position as a player sees it."""

from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tallynet.errors import ModelError, TooLarge

COVERED = -1
FLAG = -2
MOST_CELLS = 4_000_000

Cells = NDArray[np.int8]

_CELL_BYTES = np.arange(FLAG, 9, dtype=np.int8).tobytes()


@dataclass(frozen=True, eq=False)
class Board:
    """`cells` holds 0 to 8 where open, else COVERED or FLAG. `mines` is the total, if stated."""

    cells: Cells
    mines: int | None = None

    def __str__(self) -> str:
        """The rows as text that `as_board` reads back; the `.mine` form if the total is known."""
        symbols = b"F?012345678" if self.mines is None else b"FH012345678"
        text = checked_cells(self.cells).tobytes().translate(bytes.maketrans(_CELL_BYTES, symbols))
        rows, columns = self.cells.shape
        header = "" if self.mines is None else f"{columns}x{rows}x{self.mines}\n"
        lines = [text[at : at + columns] for at in range(0, len(text), columns)]
        return header + b"\n".join(lines).decode()


def check_size(rows: int, columns: int) -> None:
    if rows < 1 or columns < 1:
        raise ModelError(f"a board needs a row and a column, not {rows} and {columns}")
    if rows * columns > MOST_CELLS:
        message = f"a board may have {MOST_CELLS:,} cells, and this one has more"
        raise TooLarge(message, rows * columns, MOST_CELLS)


def describe_cell(row: int, column: int) -> str:
    return f"row {row}, column {column} (counting from 0)"


@lru_cache(maxsize=2)
def neighbours(rows: int, columns: int) -> NDArray[np.int32]:
    """The flat indices of each cell's eight neighbours; -1 past the edge."""
    indices = np.arange(rows * columns, dtype=np.int32).reshape(rows, columns)
    framed = np.pad(indices, 1, constant_values=-1)
    shifts = [(down, right) for down in range(3) for right in range(3) if (down, right) != (1, 1)]
    views = [framed[down : down + rows, right : right + columns] for down, right in shifts]
    return np.stack(views, axis=-1).reshape(-1, 8)


def checked_cells(values: NDArray[Any]) -> Cells:
    if values.ndim != 2:
        raise ModelError(f"a board has two axes, not {values.ndim}")
    check_size(*values.shape)
    if values.dtype.kind == "i":
        # On a usual board, comparing bytes is several times quicker than NumPy's min and max.
        cells = values.astype(np.int8)
        intact = cells.astype(values.dtype).tobytes() == values.tobytes()
        if intact and not cells.tobytes().translate(None, _CELL_BYTES):
            return cells
    for row, column in np.argwhere(~np.isin(values, range(FLAG, 9)))[:1]:
        raise ModelError(
            f"{describe_cell(row, column)} holds {values[row, column]}; "
            "a cell is 0 to 8, -1 if covered or -2 if flagged"
        )
    return values.astype(np.int8)
