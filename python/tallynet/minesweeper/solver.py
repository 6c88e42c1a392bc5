"""The chance of a mine at every covered cell."""

from typing import Any

import numpy as np

from tallynet import _core
from tallynet._support.executors import Executor
from tallynet._support.progress import Progress
from tallynet.errors import ImpossibleEvidence
from tallynet.minesweeper.board import Cells
from tallynet.minesweeper.encoding import TOTAL, Rules, contradiction, encode, rules_for
from tallynet.minesweeper.reading import BoardLike, as_board
from tallynet.minesweeper.solution import Solution
from tallynet.network._queries import Method


def solve(
    rows: BoardLike,
    *,
    density: float | None = None,
    mines: int | None = None,
    sensitivity: float = 1.0,
    specificity: float = 1.0,
    trust_flags: bool = False,
    method: Method = "tally",
    time_limit: float | None = None,
    seed: int = 0,
    threads: int | None = None,
    memory: int | None = None,
    progress: Progress | None = None,
    executor: Executor | None = None,
) -> Solution:
    """The chance of a mine at every covered cell.

    `rows` are strings of digits and "?", an array with -1 where covered, or anything else that
    `as_board` takes. Either the board holds exactly `mines` mines, or each covered cell is a mine
    with chance `density`; with neither, the total comes from the board's header. A number counts
    a mined neighbour with chance `sensitivity`, and a safe one with chance 1 - `specificity`.
    Flags are plain covered cells unless `trust_flags` is set. The other keywords are those of
    `Network.infer`.
    """
    board = as_board(rows)
    rules = rules_for(board, density, mines, sensitivity, specificity, trust_flags)
    resources: dict[str, Any] = {
        "threads": threads,
        "memory": memory,
        "time_limit": time_limit,
        "progress": progress,
    }
    try:
        encoding = encode(board.cells, rules)
        found = encoding.net.infer(
            encoding.evidence,
            _core.Positions(encoding.hidden),
            method=method,
            seed=seed,
            executor=executor,
            **resources,
        )
    except ImpossibleEvidence:
        resources["method"] = "anytime" if method == "anytime" else "tally"
        raise _explain(board.cells, rules, resources) from None
    probabilities = np.zeros(board.cells.shape)
    probabilities[encoding.covered] = found.probabilities[1::2]
    error = np.zeros(board.cells.shape)
    if found.approximate:
        error[encoding.covered] = found.errors[1::2]
    log_evidence = found.log_evidence - encoding.log_total
    return Solution(
        board,
        probabilities,
        log_evidence,
        found.stats,
        found.approximate,
        found.failures,
        error,
        found.log_evidence_error,
        found.converged,
    )


def _explain(cells: Cells, rules: Rules, resources: dict[str, Any]) -> ImpossibleEvidence:
    """Blames a cell if the board is contradictory under any prior, and else the prior."""
    try:
        encode(cells, rules)
    except ImpossibleEvidence as error:  # It names a total or a number that is out of reach.
        return error
    encoding = encode(cells, rules._replace(density=0.5, mines=None))
    try:
        encoding.net.infer(encoding.evidence, [], **resources)
    except ImpossibleEvidence as error:
        if error.variable is None:
            return error
        return contradiction(cells, error.variable, "cannot agree with the rest")
    if rules.mines is None:
        return ImpossibleEvidence(f"the numbers are impossible with a density of {rules.density}")
    message = f"a total of {rules.mines} mines is impossible with these numbers"
    return ImpossibleEvidence(message, TOTAL)
