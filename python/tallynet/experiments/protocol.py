"""Section 8 of the paper: the games, and measures (a) to (f) of each step."""

import math
import os
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tallynet import minesweeper, rank_one
from tallynet._support.arguments import real, whole
from tallynet.errors import ModelError, TooLarge
from tallynet.minesweeper.board import Cells
from tallynet.network._queries import Method

METHODS: tuple[Method, ...] = ("moral", "rank-one", "tally")
OVER_BUDGET = "over budget"

# The paper approximates nodes of four to eight parents.
FITTED = [(ell, k) for k in range(4, 9) for ell in range(1, k)]

Row = dict[str, Any]


@dataclass(frozen=True)
class Protocol:
    """The defaults are the paper's. A game has one step for each of its safe cells."""

    size: int = 20
    mines: int = 50
    sensitivity: float = 0.9
    specificity: float = 0.9
    games: int = 10
    seed: int = 0
    memory: int = 1 << 30
    """The budget of one step, in bytes."""

    def __post_init__(self) -> None:
        for name in ("size", "games", "mines"):
            whole(name, getattr(self, name), least=1)
        if not real("memory", self.memory) >= 1:
            raise ModelError(f"memory must be at least 1, not {self.memory}")
        if not len(self.game(0).order):
            raise ModelError(f"{self.mines} mines leave no safe cell to open")

    @property
    def steps(self) -> int:
        return self.size**2 - self.mines

    @property
    def noise(self) -> dict[str, Any]:
        return {"sensitivity": self.sensitivity, "specificity": self.specificity}

    @property
    def model(self) -> dict[str, Any]:
        """The arguments of `minesweeper.network`."""
        return {"density": self.mines / self.size**2, **self.noise}

    def game(self, number: int) -> minesweeper.Game:
        return minesweeper.deal(
            self.size, self.size, self.mines, seed=self.seed, game=number, **self.noise
        )


def measure_steps(
    protocol: Protocol, check: Callable[..., None], task: tuple[int, range]
) -> list[Row]:
    """One row for each method at each of some steps of one game."""
    number, steps = task
    for ell, k in FITTED:  # The paper fits beforehand too, off the clock.
        rank_one.fit(ell, k, ridge=rank_one.INFERENCE_RIDGE, threads=1, progress=check)
    game = protocol.game(number)
    return [
        {"game": number, "step": step, **row}
        for step in steps
        for row in _measure_position(protocol, game.position(step), check)
    ]


def _measure_position(protocol: Protocol, cells: Cells, check: Callable[..., None]) -> list[Row]:
    rows: dict[str, Row] = {}
    answers: dict[str, NDArray[np.float64]] = {}
    for method in METHODS:
        check()
        rows[method], solution = _measure_method(protocol, cells, method, check)
        if solution is not None:
            answers[method] = solution.probabilities[cells < 0]
    reference = next((method for method in ("moral", "tally") if method in answers), None)
    for name, answer in answers.items():
        if reference is not None and reference != name:
            errors = np.abs(answer - answers[reference])
            errors[np.isnan(errors)] = math.inf
            rows[name] |= {
                "median_error": float(np.median(errors)),
                "max_error": float(errors.max()),
                "reference": reference,
            }
    return list(rows.values())


def _measure_method(
    protocol: Protocol, cells: Cells, method: str, check: Callable[..., None]
) -> tuple[Row, minesweeper.Solution | None]:
    query: dict[str, Any] = {
        "method": method,
        "memory": protocol.memory,
        "threads": 1,
        "progress": check,
    }
    row: Row = {"method": method, "status": OVER_BUDGET}
    try:
        net, evidence = minesweeper.network(cells, **protocol.model)
        plan = net.plan(evidence, **query)
        row |= {
            "total_clique_size": plan.total_clique_size,
            "input_entries": plan.stats.input_entries,
            "largest_table": plan.stats.largest_table,
            "multiply_adds": plan.stats.multiply_adds,
        }
        # A sliced plan would finish, but its time and tables would not be the method's own.
        if plan.stats.slices > 1 or plan.stats.peak_bytes > protocol.memory:
            return row, None
        # The thread's own clock leaves out the other threads, but on Windows it ticks every 16 ms.
        clock = time.perf_counter if os.name == "nt" else time.thread_time
        start = clock()  # The next line builds and plans afresh.
        solution = minesweeper.solve(cells, **protocol.model, **query)
        row["seconds"] = clock() - start
    except TooLarge:
        return row, None
    return row | {"status": "failed" if solution.failures else "ok"}, solution
