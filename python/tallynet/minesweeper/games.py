"""Seeded games: where the mines are, and what each cell shows once it is opened."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from tallynet._support.arguments import probability, whole
from tallynet.errors import ModelError
from tallynet.minesweeper.board import COVERED, Cells, check_size, neighbours


@dataclass(frozen=True, eq=False)
class Game:
    """The hidden truth of one game."""

    mined: NDArray[np.bool_]
    numbers: Cells
    """What each cell shows once it is open, noise included."""
    order: NDArray[np.int64]
    """The flat indices of the safe cells, shuffled."""

    def position(self, opened: int) -> Cells:
        """The board after opening the first `opened` cells of `order`, and no others."""
        if whole("opened", opened) > len(self.order):
            raise ModelError(f"cannot open {opened} cells; {len(self.order)} are safe")
        cells = np.full_like(self.numbers, COVERED)
        chosen = self.order[:opened]
        cells.flat[chosen] = self.numbers.flat[chosen]
        return cells

    def is_noiseless(self) -> bool:
        """Whether every safe cell shows the true count."""
        return bool((self.mined | (self.numbers == _mines_around(self.mined))).all())


def deal(
    rows: int,
    columns: int,
    mines: int,
    *,
    seed: int = 0,
    game: int = 0,
    sensitivity: float = 1.0,
    specificity: float = 1.0,
    safe_corner: bool = False,
) -> Game:
    """Game number `game` of a seed's series. Each cell misreads each neighbour independently."""
    rows, columns = whole("rows", rows), whole("columns", columns)
    check_size(rows, columns)
    size, safe_corner = rows * columns, bool(safe_corner)
    if whole("mines", mines) > size - safe_corner:
        raise ModelError(f"this board has room for 0 to {size - safe_corner} mines, not {mines}")
    noise = probability("sensitivity", sensitivity), probability("specificity", specificity)
    random = np.random.default_rng([whole("seed", seed, 128), whole("game", game, 128)])
    mined = np.zeros(size, dtype=bool)
    mined[random.permutation(size - safe_corner)[:mines] + safe_corner] = True
    order = (~mined).nonzero()[0]
    random.shuffle(order)
    grid = mined.reshape(rows, columns)
    if noise == (1, 1):
        return Game(grid, _mines_around(grid), order)
    around = neighbours(rows, columns)
    chance = np.where(mined[around], sensitivity, 1 - specificity) * (around >= 0)
    numbers = (random.random(around.shape) < chance).sum(axis=1, dtype=np.int8)
    return Game(grid, numbers.reshape(rows, columns), order)


def _mines_around(mined: NDArray[np.bool_]) -> Cells:
    framed = np.zeros((mined.shape[0] + 2, mined.shape[1] + 2), np.int8)
    framed[1:-1, 1:-1] = mined
    columns = framed[:-2] + framed[1:-1] + framed[2:]
    return np.asarray(columns[:, :-2] + columns[:, 1:-1] + columns[:, 2:] - mined)
