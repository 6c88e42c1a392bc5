"""What fitting a network gives."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Generic

from tallynet._support.files import FilePath
from tallynet._support.views import escaped, html_table, listing
from tallynet.network._results import Net

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure


@dataclass(frozen=True, repr=False)
class Fit(Generic[Net]):
    """A new network with the fitted numbers, and how they were reached."""

    network: Net
    log_likelihood: float
    """The natural log of the probability of the observed cells, under `network`."""
    history: list[float]
    """The log-likelihood plus the log prior after each iteration. It never falls."""
    converged: bool
    rows: float
    """Their total weight."""
    hidden: list[str]
    """The variables that no row observes."""

    @property
    def iterations(self) -> int:
        """Each is one pass over the rows. Counting takes one."""
        return len(self.history)

    def to_frame(self) -> pd.DataFrame:
        import pandas as pd

        index = pd.RangeIndex(1, self.iterations + 1, name="iteration")
        return pd.DataFrame({"objective": self.history}, index)

    def plot(self, path: FilePath | None = None, ax: Axes | None = None) -> Figure:
        """Draws the objective by iteration."""
        from matplotlib.ticker import MaxNLocator

        from tallynet._support.figures import drawing

        with drawing(5, 3.2, path, ax=ax) as figure:
            ax = ax or figure.subplots()
            ax.plot(range(1, self.iterations + 1), self.history, marker=".")
            ax.set(xlabel="iteration", ylabel="log-likelihood + log prior")
            ax.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
            ax.ticklabel_format(axis="y", useOffset=False)
        return figure

    def summary(self) -> list[tuple[str, str]]:
        """The main facts as (name, text), for display."""
        stop = "converged" if self.converged else "not converged"
        facts = [
            ("rows", f"{self.rows:.10g}"),
            ("log-likelihood", f"{self.log_likelihood:.10g}"),
            ("iterations", f"{self.iterations} ({stop})"),
        ]
        return [*facts, ("never observed", listing(self.hidden))] if self.hidden else facts

    def __repr__(self) -> str:
        return f"<Fit: {'; '.join(map(' '.join, self.summary()))}>"

    def _repr_html_(self) -> str:
        names, texts = zip(*self.summary(), strict=True)
        return html_table(names, [[*map(escaped, texts)]], repr(self.network)[1:-1])
