"""A solved position, and its grid of text."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from tallynet._support.files import FilePath
from tallynet.minesweeper.board import FLAG, Board
from tallynet.network import Stats

if TYPE_CHECKING:
    from matplotlib.figure import Figure

LEGEND = "n%: the chance of a mine; 0%: certainly safe; X: certainly a mine; digits and dots: open"

# Backgrounds from the 256-colour terminal palette: pale yellow, through orange, to red.
_RISK_COLOURS = (230, 229, 222, 215, 209, 203)
_SAFE_COLOUR = 114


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

    def __setstate__(self, state: dict[str, Any]) -> None:
        """A solution that 0.1.0 pickled has no errors, since it was never an estimate."""
        unknown = np.nan if state["approximate"] else 0.0
        self.error = np.full(state["probabilities"].shape, unknown)
        self.log_evidence_error, self.converged = unknown, not state["failures"]
        vars(self).update(state)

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
        from tallynet.minesweeper.heat_map import heat_map

        cells, remark = self.board.cells, self._remark()
        return heat_map(cells, self.probabilities, self._label, self.safest, remark, path)

    def grid(self, colour: bool = False) -> str:
        """Rows of cells under column numbers. The safest cell is marked '*', and a flag 'F'."""
        cells, safest = self.board.cells, self.safest
        margin = len(str(len(cells) - 1))
        lines = [" " * margin + "".join(f"{column:>5}" for column in range(cells.shape[1]))]
        for row, values in enumerate(cells.tolist()):
            line = f"{row:>{margin}}"
            for column, value in enumerate(values):
                if value >= 0:
                    line += f"{value or '.':>5}"
                    continue
                mark = "*" if (row, column) == safest else "F" if value == FLAG else ""
                text = f"{mark + self._label(row, column):>5}"
                line += self._painted(text, row, column, mark == "*") if colour else text
            lines.append(line)
        return "\n".join([*lines, self._remark()]).rstrip()

    def __str__(self) -> str:
        return self.grid()

    def _label(self, row: int, column: int) -> str:
        """At most three characters, and never a certainty that is only rounding."""
        probability = float(self.probabilities[row, column])
        if self.error[row, column] > 0:  # No estimate is a certainty.
            probability = min(max(probability, 1e-3), 0.99)
        if probability == 0:
            return "0%"
        if abs(probability - 1) < 1e-15:
            return "X"
        if not -1e-15 < probability < 1:
            return "bad"  # An approximation has failed.
        if probability < 0.005:
            return "<1%"
        return f"{min(probability, 0.99):.0%}"

    def _painted(self, text: str, row: int, column: int, stressed: bool) -> str:
        risk = float(self.probabilities[row, column] or self.error[row, column])
        last = len(_RISK_COLOURS) - 1
        shade = round(risk**0.5 * last) if 0 <= risk <= 1 else last
        background = _SAFE_COLOUR if risk == 0 else _RISK_COLOURS[shade]
        return f"\x1b[{'1;7;' if stressed else ''}38;5;16;48;5;{background}m{text}\x1b[0m"

    def _remark(self) -> str:
        """A line on the errors of an estimate; empty for any other answer."""
        if not self.is_sampled:
            return ""
        errors = 100 * self.error[self.board.cells < 0]
        sizes = f"{errors.mean():.2g}% on average, {errors.max():.2g}% at most"
        return f"Standard errors: {sizes}{'' if self.converged else '; NOT CONVERGED'}"


def first_safest(risks: NDArray[np.float64], candidates: NDArray[np.bool_]) -> Any:
    """The index of the first candidate with the least risk, along the last axis."""
    risks = np.where(candidates, risks, np.inf)
    least = risks.min(axis=-1, keepdims=True)
    # Rounding must not break ties, or the choice would depend on the plan and the machine.
    return (risks <= least + 1e-10 * abs(least)).argmax(axis=-1)
