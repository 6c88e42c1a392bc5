"""What the analyses of a plant return."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tallynet import _core
from tallynet._support.arguments import probability, whole
from tallynet._support.files import FilePath
from tallynet._support.views import escaped, html_table
from tallynet.errors import TooLarge

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

MOST_LISTED = 10_000_000


class CutSet(NamedTuple):
    events: tuple[str, ...]
    probability: float  # The product of theirs.


class CutSets:
    """The minimal cut sets of a top event. They are counted and ranked without being listed."""

    def __init__(
        self, top: str, core: _core.CutSets, events: list[str], find_again: Callable[[], CutSets]
    ) -> None:
        self.top = top
        self._core = core
        self._events = events
        self._find_again = find_again

    def __reduce__(self) -> tuple[Callable[[], CutSets], tuple[()]]:
        """A pickle holds the plant as it was, which is far smaller than the diagram."""
        return self._find_again, ()

    @cached_property
    def by_order(self) -> dict[int, int]:
        """The exact number of sets of each size that occurs."""
        counts = (
            sum(digit << 32 * place for place, digit in enumerate(digits))
            for digits in self._core.count_by_order()
        )
        return {order: count for order, count in enumerate(counts) if count}

    @property
    def count(self) -> int:
        return sum(self.by_order.values())

    def likeliest(self, count: int = 100) -> list[CutSet]:
        """Up to `count` sets, from the likeliest."""
        count = min(whole("count", count, bits=1024), self.count)
        if count > MOST_LISTED:
            message = f"at most {MOST_LISTED} cut sets are listed, not {count}"
            raise TooLarge(message, count, MOST_LISTED)
        return [
            CutSet(tuple(sorted(self._events[event] for event in events)), chance)
            for events, chance in self._core.likeliest(count)
        ]

    def to_frame(self, count: int = 100) -> pd.DataFrame:
        """The likeliest sets, with the columns events, order and probability."""
        import pandas as pd

        rows = [(events, len(events), chance) for events, chance in self.likeliest(count)]
        return pd.DataFrame(rows, columns=["events", "order", "probability"])

    def __repr__(self) -> str:
        return f"<CutSets of {self.top!r}: {self.count:,} minimal cut sets>"

    def _repr_html_(self) -> str:
        rows = [
            (f"{chance:.6g}", escaped(", ".join(events))) for events, chance in self.likeliest(10)
        ]
        return html_table(("probability", "the likeliest sets"), rows, repr(self)[1:-1])


@dataclass(frozen=True, eq=False, repr=False)
class Curve:
    """A top event's probability over a mission. `mean` is its average over that time."""

    top: str
    times: NDArray[np.float64]
    probabilities: NDArray[np.float64]
    mean: float

    def to_frame(self) -> pd.DataFrame:
        import pandas as pd

        return pd.DataFrame({"probability": self.probabilities}, pd.Index(self.times, name="time"))

    def plot(self, path: FilePath | None = None, ax: Axes | None = None) -> Figure:
        from tallynet.reliability._plots import plot_curve

        return plot_curve(self.top, self.times, self.probabilities, self.mean, path, ax)

    def __repr__(self) -> str:
        figures = f"mean {self.mean:.6g}, peak {self.probabilities.max():.6g}"
        return f"<Curve of {self.top!r} over {self.times[-1]:.6g} hours: {figures}>"


@dataclass(frozen=True, eq=False, repr=False)
class Uncertainty:
    """A top event's exact probability for each random draw of the uncertain numbers.

    `clipped` counts the draws in which some event's probability had to be cut to [0, 1].
    """

    top: str
    samples: NDArray[np.float64]
    clipped: int

    @property
    def mean(self) -> float:
        return float(self.samples.mean())

    @property
    def standard_deviation(self) -> float:
        return float(self.samples.std(ddof=1))

    def quantile(self, level: float) -> float:
        return float(np.quantile(self.samples, probability("the level", level)))

    def summary(self) -> dict[str, float]:
        """The mean, the standard deviation, and the quantiles at 5%, 50% and 95%."""
        quantiles = {f"{level}%": self.quantile(level / 100) for level in (5, 50, 95)}
        return {"mean": self.mean, "standard_deviation": self.standard_deviation, **quantiles}

    def to_frame(self) -> pd.DataFrame:
        import pandas as pd

        return pd.DataFrame({"probability": self.samples}).rename_axis("sample")

    def plot(self, path: FilePath | None = None, ax: Axes | None = None) -> Figure:
        from tallynet.reliability._plots import plot_histogram

        return plot_histogram(self.top, self.samples, self.summary(), path, ax)

    def __repr__(self) -> str:
        spread = f"90% from {self.quantile(0.05):.3g} to {self.quantile(0.95):.3g}"
        return f"<Uncertainty of {self.top!r}: mean {self.mean:.3g}, {spread}>"
