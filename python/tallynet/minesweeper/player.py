"""A player that always opens the safest cell, and its win rate."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from statistics import NormalDist

import numpy as np
from numpy.typing import NDArray

from tallynet._support.arguments import check_progress, whole
from tallynet._support.executors import Executor
from tallynet._support.progress import Progress
from tallynet._support.workers import spread
from tallynet.errors import ModelError
from tallynet.minesweeper.board import COVERED, Cells, neighbours
from tallynet.minesweeper.games import Game, deal
from tallynet.minesweeper.solution import first_safest
from tallynet.minesweeper.solver import solve

_CELLS_PER_TASK = 30_000
_FEWEST_TASKS = 4


@dataclass(frozen=True)
class Score:
    """How a series of games went."""

    games: int
    wins: int

    @property
    def win_rate(self) -> float:
        return self.wins / self.games

    @property
    def interval(self) -> tuple[float, float]:
        """Wilson's 95% interval for the win rate."""
        square = NormalDist().inv_cdf(0.975) ** 2
        centre = self.wins + square / 2
        half = math.sqrt(square * (self.wins * (1 - self.win_rate) + square / 4))
        total = self.games + square
        return max(0, (centre - half) / total), min(1, (centre + half) / total)


def positions(
    game: Game,
    *,
    threads: int | None = None,
    memory: int | None = None,
    progress: Progress | None = None,
) -> Iterator[Cells]:
    """The board after each turn of a noiseless game, starting from the top left corner.

    A turn opens every cell that is certainly safe, or else the safest one. The last board has
    every safe cell open, unless the next guess is a mine.
    """
    if not isinstance(game, Game) or not game.is_noiseless():
        raise ModelError("game must be a game from `deal`, with no noise")
    return (boards[0].copy() for boards in _turns([game], threads, memory, progress))


def _turns(
    games: list[Game], threads: int | None, memory: int | None, progress: Progress | None
) -> Iterator[Cells]:
    """Plays like games side by side, so that they share each call of NumPy.

    Yields the boards of those that are still going.
    """
    shape, mines = (-1, *games[0].mined.shape), int(games[0].mined.sum())
    solve_board = partial(solve, mines=mines, threads=threads, memory=memory, progress=progress)
    safe = ~np.array([game.mined.ravel() for game in games])
    numbers = np.array([game.numbers.ravel() for game in games])
    cells = np.full_like(numbers, COVERED)
    chosen = np.zeros_like(safe)
    chosen[:, 0] = True
    # A game that is won ends here too, as it has only mines left to choose.
    while (going := (chosen & safe & (cells == COVERED)).any(axis=1)).any():
        safe, numbers, cells, chosen = safe[going], numbers[going], cells[going], chosen[going]
        _open(cells.ravel(), numbers.ravel(), np.flatnonzero(chosen), neighbours(*shape[1:]))
        yield cells.reshape(shape)
        risks = np.array(
            [solve_board(board).probabilities.ravel() for board in cells.reshape(shape)]
        )
        covered = cells == COVERED
        chosen = covered & (risks == 0)
        chosen[np.arange(len(cells)), first_safest(risks, covered)] = True


def _open(
    cells: Cells, numbers: Cells, chosen: NDArray[np.intp], around: NDArray[np.int32]
) -> None:
    """Opens cells of boards that lie end to end. A zero opens its neighbours."""
    while len(chosen):
        cells[chosen] = shown = numbers[chosen]
        zeros = chosen[shown == 0, None]
        places = zeros % len(around)
        near = around[places[:, 0]]
        reached = (near + (zeros - places))[near >= 0]
        reached = np.sort(reached[cells[reached] == COVERED])
        chosen = np.concatenate((reached[:1], reached[1:][reached[1:] != reached[:-1]]))


def _score(
    deal_game: Callable[..., Game], memory: int | None, check: Callable[..., None], numbers: range
) -> Score:
    games = [deal_game(game=number) for number in numbers]
    mines, wins = games[0].mined.sum(), 0
    for boards in _turns(games, 1, memory, check):
        check()
        wins += int(np.count_nonzero((boards == COVERED).sum(axis=(1, 2)) == mines))
    return Score(len(games), wins)


def play(
    games: int = 100,
    *,
    rows: int = 16,
    columns: int = 30,
    mines: int = 99,
    seed: int = 0,
    threads: int | None = None,
    memory: int | None = None,
    executor: Executor | None = None,
    progress: Progress | None = None,
) -> Score:
    """Plays seeded games from a safe corner; expert games by default."""
    check_progress(progress)
    games = whole("games", games, 63, least=1)
    deal_game = partial(deal, rows, columns, mines, seed=seed, safe_corner=True)
    # Short series are still split, for the sake of threads and progress.
    step = max(1, min(_CELLS_PER_TASK // deal_game().mined.size, games // _FEWEST_TASKS))
    tasks = (range(games)[at : at + step] for at in range(0, games, step))
    total = Score(0, 0)
    with spread(partial(_score, deal_game, memory), tasks, executor, threads) as scores:
        for score in scores:
            total = Score(total.games + score.games, total.wins + score.wins)
            if progress is not None:
                progress("playing", total.games, games)
    return total
