"""A position as a Bayesian network: Section 7.1 of Vomlel's paper, and the total of mines."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tallynet import _core
from tallynet._support.arguments import probability, real
from tallynet.errors import ImpossibleEvidence, ModelError
from tallynet.minesweeper.board import FLAG, Board, Cells, describe_cell, neighbours
from tallynet.minesweeper.reading import BoardLike, as_board
from tallynet.network import Network, from_core

TOTAL = "total"


class Rules(NamedTuple):
    """What the board does not show. `mines`, if given, overrules `density`."""

    density: float | None
    mines: int | None
    sensitivity: float
    specificity: float
    trust_flags: bool


def rules_for(
    board: Board,
    density: float | None,
    mines: int | None,
    sensitivity: float,
    specificity: float,
    trust_flags: bool,
) -> Rules:
    """Checks a caller's arguments. With no prior among them, the total is the board's."""
    if density is not None:
        density = probability("density", density)
    elif mines is None and (mines := board.mines) is None:
        raise ModelError("give the total of mines, or else a density")
    if mines is not None:
        if real("mines", mines) < 0 or mines % 1 != 0:
            raise ModelError(f"mines must be a whole number, 0 or more, not {mines}")
        mines = int(mines)
    noise = probability("sensitivity", sensitivity), probability("specificity", specificity)
    return Rules(density, mines, *noise, trust_flags)


class Encoding(NamedTuple):
    """The variables are the covered cells in reading order, then the numbers, then the total."""

    net: Network
    covered: NDArray[np.bool_]
    """Shaped like the board."""
    hidden: NDArray[np.int32]
    """The variables of the covered cells."""
    observed: NDArray[np.int32]
    """All other variables."""
    states: NDArray[np.int32]
    """Their observed states."""
    log_total: float
    """ln P(the total) before any number is seen; 0 if there is no total."""

    @property
    def evidence(self) -> tuple[NDArray[np.int32], NDArray[np.int32]]:
        return self.observed, self.states


def network(
    rows: BoardLike,
    *,
    density: float | None = None,
    mines: int | None = None,
    sensitivity: float = 1.0,
    specificity: float = 1.0,
    trust_flags: bool = False,
) -> tuple[Network, dict[str, int]]:
    """The network and the evidence whose posteriors `solve` gives, for the same arguments.

    The variables are "mine_ROW_COLUMN", "number_ROW_COLUMN" and, with `mines`, "total". A number
    that could only be 0 has no node.
    """
    board = as_board(rows)
    rules = rules_for(board, density, mines, sensitivity, specificity, trust_flags)
    encoding = encode(board.cells, rules)
    observed = encoding.net.variables[len(encoding.hidden) :]
    return encoding.net, dict(zip(observed, encoding.states.tolist(), strict=True))


def cell_of(variable: str) -> tuple[int, int]:
    """The row and column in the name of a mine or a number."""
    _, row, column = variable.split("_")
    return int(row), int(column)


def encode(cells: Cells, rules: Rules) -> Encoding:
    covered = cells < 0
    unknowns = int(np.count_nonzero(covered))
    priors, log_total = _priors(cells, unknowns, rules)
    core = _core.Network()
    sources = _core.add_bernoullis(core, "mine", covered, priors)
    around, noise = neighbours(*cells.shape), (rules.sensitivity, rules.specificity)
    try:
        states = _core.add_observed_counts(core, "number", cells, sources, around, *noise)
    except ImpossibleEvidence as error:
        raise contradiction(cells, str(error.variable), "needs more mines than fit") from None
    hidden = np.arange(unknowns, dtype=np.int32)
    if rules.mines is not None:
        count = np.array(rules.mines, dtype=np.int32)
        total = _core.add_observed_counts(core, TOTAL, count, hidden, hidden, 1.0, 1.0)
        states = np.concatenate((states, total))
    observed = np.arange(unknowns, unknowns + len(states), dtype=np.int32)
    net = from_core(core)
    assert isinstance(net, Network)
    return Encoding(net, covered, hidden, observed, states, log_total)


def contradiction(cells: Cells, variable: str, cause: str) -> ImpossibleEvidence:
    """The error for the cell of a variable. `cause` completes "the 3 there ..."."""
    cell = cell_of(variable)
    return ImpossibleEvidence(
        f"the board is contradictory at {describe_cell(*cell)}: "
        f"the {cells[cell] if cells[cell] >= 0 else 'cell'} there {cause}",
        variable,
    )


def _priors(cells: Cells, covered: int, rules: Rules) -> tuple[NDArray[np.float64], float]:
    """P(mine) for all cells or for each, and ln P(the total)."""
    trusted = cells == FLAG if rules.trust_flags else None
    density, log_total = rules.density, 0.0
    if rules.mines is not None:
        flags = 0 if trusted is None else int(trusted.sum())
        if not flags <= rules.mines <= covered:
            bound = f"{flags} trusted flags" if rules.mines < flags else f"{covered} covered cells"
            message = f"a total of {rules.mines} mines is impossible with {bound}"
            raise ImpossibleEvidence(message, TOTAL)
        # Any density gives the same posterior. This one makes the total as likely as it can be.
        mines, safe = rules.mines - flags, covered - rules.mines
        density = mines / (mines + safe) if mines else 0.0
        if mines and safe:
            ways = math.lgamma(mines + safe + 1) - math.lgamma(mines + 1) - math.lgamma(safe + 1)
            log_total = ways + mines * math.log(density) + safe * math.log(1 - density)
    priors = np.array([density], dtype=float)
    return priors if trusted is None else np.where(trusted, 1.0, priors), log_total
