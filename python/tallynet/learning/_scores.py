"""How well a network predicts one variable on rows that it was not fitted to."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from tallynet._support.arguments import whole
from tallynet._support.files import FilePath
from tallynet._support.names import printable
from tallynet._support.views import escaped, html_table, text_table

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_MOST_STATES_SHOWN = 10


@dataclass(frozen=True, repr=False, eq=False)
class CrossValidation:
    """Each array has an item for each row that has the target and some weight.

    A row that stands for several cases has one for each fold that got some of them.
    """

    target: str
    states: list[str]
    rows: NDArray[np.intp]
    """The rows' positions in the table."""
    folds: NDArray[np.intp]
    weights: NDArray[np.float64]
    actual: NDArray[np.intp]
    """Positions in `states`."""
    probabilities: NDArray[np.float64]
    """Rows x states, from a network that did not see the row."""

    @property
    def log_loss(self) -> float:
        """The mean of -ln P(the actual state). Lower is better."""
        with np.errstate(divide="ignore"):
            losses = -np.log(self.probabilities[np.arange(len(self.actual)), self.actual])
        return float(np.average(losses, weights=self.weights))

    @property
    def accuracy(self) -> float:
        """How often the likeliest state was the actual one."""
        counts = self._confusion()
        return float(counts.trace() / counts.sum())

    @property
    def baseline(self) -> dict[str, float]:
        """The log loss and the accuracy of knowing only how common each state is."""
        shares = np.bincount(self.actual, self.weights) / self.weights.sum()
        seen = shares[shares > 0]
        return {"log_loss": float(seen @ np.log(1 / seen)), "accuracy": float(seen.max())}

    def _confusion(self) -> NDArray[Any]:
        size = len(self.states)
        cells = self.actual * size + self.probabilities.argmax(axis=1)
        counts = np.bincount(cells, self.weights, size * size).reshape(size, size)
        return counts.astype(np.int64) if (counts % 1 == 0).all() else counts

    @property
    def confusion(self) -> pd.DataFrame:
        """How many rows of each actual state had each state as their likeliest."""
        actual, predicted = (pd.Index(self.states, name=name) for name in ("actual", "predicted"))
        return pd.DataFrame(self._confusion(), actual, predicted)

    def calibration(self, bins: int = 10) -> pd.DataFrame:
        """By state and band of probabilities: the mean predicted, and the share observed."""
        bins, lines = whole("bins", bins, 20, least=1), []
        for at, state in enumerate(self.states):
            predicted = self.probabilities[:, at]
            bands = np.minimum((predicted * bins).astype(np.intp), bins - 1)
            terms = predicted, self.actual == at, 1
            sums = np.array([np.bincount(bands, self.weights * term) for term in terms])
            lines += [(state, p / rows, hits / rows, rows) for p, hits, rows in sums.T if rows]
        return pd.DataFrame(lines, columns=["state", "predicted", "observed", "rows"])

    def to_frame(self) -> pd.DataFrame:
        """By row: its fold, the actual and the likeliest state, and each probability."""
        names = [f"{self.target}={state}" for state in self.states]
        frame = pd.DataFrame(self.probabilities, pd.Index(self.rows, name="row"), names)
        states = np.array(self.states, dtype=object)
        frame.insert(0, "predicted", states[self.probabilities.argmax(axis=1)])
        frame.insert(0, "actual", states[self.actual])
        frame.insert(0, "fold", self.folds)
        if (self.weights != 1).any():
            frame.insert(1, "weight", self.weights)
        return frame

    def plot(self, path: FilePath | None = None, ax: Axes | None = None) -> Figure:
        """Draws the commonest states' calibration. Honest probabilities lie on the diagonal."""
        from tallynet._support.figures import drawing

        points = self.calibration()
        # Of two states, one curve is the mirror image of the other.
        shown = [1] if len(self.states) == 2 else self._commonest_states()
        with drawing(4.8, 4.6, path, ax=ax) as figure:
            ax = ax or figure.subplots()
            ax.plot([0, 1], [0, 1], color="0.6", linestyle="--", linewidth=1)
            lines = []
            for at in shown:
                own = points[points["state"] == self.states[at]]
                lines += ax.plot(own["predicted"], own["observed"], linewidth=1)
                sizes = 8 + 150 * own["rows"] / own["rows"].sum()
                ax.scatter(own["predicted"], own["observed"], sizes, color=lines[-1].get_color())
            ax.legend(lines, [printable(f"{self.target} = {self.states[at]}") for at in shown])
            ax.set(xlabel="predicted probability", ylabel="observed share", aspect="equal")
            ax.set_title(f"log loss {self.log_loss:.3f}, accuracy {self.accuracy:.1%}")
        return figure

    def _commonest_states(self) -> list[int]:
        counts = np.bincount(self.actual, self.weights, len(self.states))
        return sorted(np.argsort(-counts, kind="stable")[:_MOST_STATES_SHOWN].tolist())

    def _summary(self) -> str:
        base = self.baseline
        return (
            f"{self.target}: log loss {self.log_loss:.4f} (baseline {base['log_loss']:.4f}), "
            f"accuracy {self.accuracy:.1%} (baseline {base['accuracy']:.1%})"
        )

    def _lines(self) -> list[list[str]]:
        shown, counts = self._commonest_states(), self._confusion()
        body = [[self.states[a], *(f"{counts[a, b]:.10g}" for b in shown)] for a in shown]
        return [["actual \\ predicted", *(self.states[at] for at in shown)], *body]

    def __str__(self) -> str:
        return f"{printable(self._summary())}\n{text_table(self._lines())}"

    def __repr__(self) -> str:
        return f"<CrossValidation of {self._summary()}>"

    def _repr_html_(self) -> str:
        header, *body = ([*map(escaped, line)] for line in self._lines())
        return html_table(header, body, self._summary())
