"""The chance of a mine at every covered cell."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from tallynet import _core
from tallynet._support.executors import Executor
from tallynet._support.files import FilePath
from tallynet._support.progress import Progress
from tallynet.errors import ImpossibleEvidence
from tallynet.minesweeper import views
from tallynet.minesweeper.board import Board, Cells
from tallynet.minesweeper.encoding import TOTAL, Rules, contradiction, encode, rules_for
from tallynet.minesweeper.reading import BoardLike, as_board
from tallynet.network import Stats
from tallynet.network._queries import Method

if TYPE_CHECKING:
    from matplotlib.figure import Figure


@dataclass(eq=False)
class Solution:
    """A solved position. Printing it shows the grid."""

    board: Board
    probabilities: NDArray[np.float64]
    """Shaped like the board; 0 at open cells."""
    log_evidence: float
    """ln P(the numbers | open cells are safe, the total if given, any trusted flags)."""
    stats: Stats
    approximate: bool
    failures: list[str]
    """How an approximation failed, if it did."""
    error: NDArray[np.float64]
    """Each probability's standard error: 0 if exact, and NaN for the rank-one method."""
    log_evidence_error: float
    converged: bool

    @property
    def is_sampled(self) -> bool:
        """Whether some probability is an estimate with a standard error."""
        return bool((self.error > 0).any())

    @property
    def safest(self) -> tuple[int, int] | None:
        """The row and column of the first covered cell with the least chance, if there is one."""
        candidates = (self.board.cells < 0) & np.isfinite(self.probabilities)
        if not candidates.any():
            return None
        first = first_safest(self.probabilities.ravel(), candidates.ravel())
        return divmod(int(first), int(candidates.shape[1]))

    def plot(self, path: FilePath | None = None) -> "Figure":
        """A heat map, saved to `path` if one is given."""
        return views.heat_map(self, path)

    def __str__(self) -> str:
        return views.grid(self, colour=False)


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
    resources: dict[str, Any] = {"threads": threads, "memory": memory, "progress": progress}
    resources["time_limit"] = time_limit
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


def first_safest(risks: NDArray[np.float64], candidates: NDArray[np.bool_]) -> Any:
    """The index of the first candidate with the least risk, along the last axis."""
    risks = np.where(candidates, risks, np.inf)
    least = risks.min(axis=-1, keepdims=True)
    # Rounding must not break ties, or the choice would depend on the plan and the machine.
    return (risks <= least + 1e-10 * abs(least)).argmax(axis=-1)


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
