"""Labelled weights and factors, and the ways to read them."""

import math
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from tallynet._support.arguments import whole
from tallynet._support.files import FilePath
from tallynet._support.names import printable
from tallynet._support.views import frame_html
from tallynet.poisson._mask import NOTHING_MISSING, Mask
from tallynet.tensor._axes import Axes, Labelled

if TYPE_CHECKING:
    import pandas as pd

Floats = NDArray[np.float64]

# A label with less of a component than this is not one of its labels.
_LEAST_SHARE = 1e-6


def _listed(pairs: list[tuple[str, float]]) -> str:
    return ", ".join(f"{label} {share:.1%}" for label, share in pairs)


@dataclass(frozen=True, eq=False, repr=False)
class Components(Labelled):
    """The mean at (i, j, ...) is the sum of weights * factors[0][i] * factors[1][j] * ..."""

    axes: Axes
    weights: Floats
    """The events that each component explains, falling."""
    factors: list[Floats]
    """For each mode, slices x components. Each column sums to 1."""
    _names: tuple[str | int, ...] = field(default=(), kw_only=True)
    _mask: Mask = field(default=NOTHING_MISSING, kw_only=True)

    @property
    def rank(self) -> int:
        return len(self.weights)

    @property
    def names(self) -> list[str | int]:
        """Each component's name, or its number if it has none."""
        return list(self._names or range(self.rank))

    def top_labels(self, count: int = 5) -> list[dict[str, list[tuple[str, float]]]]:
        """For each component and mode, up to `count` (label, share) pairs, the largest first."""
        count = whole("count", count)
        found: list[dict[str, list[tuple[str, float]]]] = [{} for _ in range(self.rank)]
        for mode, labels, factor in zip(self.modes, self.labels, self.factors, strict=True):
            for component, column in zip(found, factor.T, strict=True):
                # The top labels are at least as large as those of a sample, so few need sorting.
                sample = np.sort(column[:: max(math.isqrt(len(column) // (count + 1)), 1)])
                least = sample[-count] if 0 < count <= len(sample) else 0
                present = np.flatnonzero(column >= max(least, _LEAST_SHARE))
                top = present[np.argsort(-column[present], kind="stable")[:count]]
                component[mode] = [(labels[at], float(column[at])) for at in top]
        return found

    def summary(self, top: int = 5) -> str:
        """Each component's weight and top labels, as text."""
        lines, total = [], self.weights.sum()
        width = max(map(len, self.modes))
        for number, component in enumerate(self.top_labels(whole("top", top))):
            name, weight = self.names[number], self.weights[number]
            lines.append(f"component {name}: {weight:,.1f} events ({weight / total:.1%})")
            for mode, pairs in component.items():
                lines.append(f"  {mode:<{width}}  {_listed(pairs)}")
        return "\n".join(map(printable, lines))

    def to_frame(self, top: int = 5) -> "pd.DataFrame":
        """A row for each component: its weight, and its top labels in each mode."""
        import pandas as pd

        rows = [
            [weight, *map(_listed, component.values())]
            for weight, component in zip(self.weights, self.top_labels(top), strict=True)
        ]
        return pd.DataFrame(rows, pd.Index(self.names, name="component"), ["weight", *self.modes])

    def _repr_html_(self) -> str:
        return frame_html(self.to_frame(3), "The largest labels of each component")

    def to_frames(self) -> dict[str, "pd.DataFrame"]:
        """Each mode's factor, with a row for each label and a column for each component."""
        import pandas as pd

        return {
            mode: pd.DataFrame(factor, pd.Index(list(labels), name=mode), self.names, copy=True)
            for mode, labels, factor in zip(self.modes, self.labels, self.factors, strict=True)
        }

    def to_pyttb(self) -> Any:
        from pyttb import ktensor

        return ktensor(self.factors, self.weights)

    def to_tensorly(self) -> Any:
        from tensorly import tensor
        from tensorly.cp_tensor import CPTensor

        return CPTensor((tensor(self.weights), list(map(tensor, self.factors))))

    def write_tables(self, folder: FilePath) -> None:
        """Writes weights.csv, and factor0.csv, factor1.csv, ... for the modes in order."""
        import pandas as pd

        from tallynet._support.tables import write_table

        target = Path(folder)
        target.mkdir(parents=True, exist_ok=True)
        weights = pd.DataFrame({"component": list(map(str, self.names)), "weight": self.weights})
        write_table(target / "weights.csv", weights)
        for number, frame in enumerate(self.to_frames().values()):
            table = frame.add_prefix("component ").reset_index(allow_duplicates=True)
            write_table(target / f"factor{number}.csv", table)
