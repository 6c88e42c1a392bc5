"""A fitted model, and what can be asked of it."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from tallynet import _core
from tallynet._arguments import whole
from tallynet._files import FilePath
from tallynet._names import printable
from tallynet._progress import Progress
from tallynet._tabular import TextColumn, write_table
from tallynet.errors import ModelError
from tallynet.poisson._parts import Floats, cp_parts
from tallynet.tensor import SparseTensor, as_tensor
from tallynet.tensor._archive import load_archive, save_archive
from tallynet.tensor._axes import Axes, Labelled, Numbered

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.figure import Figure

_KIND = "Poisson model"
_SAVED_NUMBERS = {"objective": float, "stop_reason": str, "kkt_violation": float, "updates": float}
_SAVED_ARRAYS = ("weights", "history", "seconds", "start_objectives")
# A label with less of a component than this is not one of its labels.
_LEAST_SHARE = 1e-6
_CHUNK_ROWS = 1 << 10


def _each_once(texts: Sequence[str]) -> TextColumn:
    return TextColumn(np.arange(len(texts), dtype=np.int32), list(texts))


@dataclass(frozen=True, eq=False, repr=False)
class PoissonModel(Labelled):
    """The mean at (i, j, ...) is the sum of weights * factors[0][i] * factors[1][j] * ..."""

    axes: Axes
    weights: Floats
    """The events that each component explains, falling."""
    factors: list[Floats]
    """For each mode, slices x components. Each column sums to 1."""
    objective: float
    """sum(model) - sum(x ln model)."""
    stop_reason: str
    """'converged', 'stalled', 'max_iterations' or 'time_limit'."""
    kkt_violation: float
    history: Floats
    """The best start's lowest objective so far: before its first iteration, and after each."""
    seconds: Floats
    """When each entry of `history` was known."""
    updates: float
    """The best start's passes over the nonzeros."""
    start_objectives: Floats
    """What each start had reached when they were compared."""

    @property
    def rank(self) -> int:
        return len(self.weights)

    @property
    def converged(self) -> bool:
        """Whether the fit ran to its end: it met the tolerance, or its objective settled."""
        return self.stop_reason in ("converged", "stalled")

    @property
    def iterations(self) -> int:
        return len(self.history) - 1

    def __repr__(self) -> str:
        shape = " x ".join(map(str, self.shape))
        outcome = f"objective {self.objective:,.2f}, {self.stop_reason}"
        return f"<PoissonModel of {shape}, rank {self.rank}, {outcome}>"

    def predict(
        self, cells: Any, *, threads: int | None = None, progress: Progress | None = None
    ) -> Floats:
        """The expected counts at one cell, rows of cells, a DataFrame or a tensor's nonzeros.

        In a cell, text is a label and an integer an index. A DataFrame holds labels.
        """
        rows = (
            self._alike(cells).indices
            if isinstance(cells, SparseTensor)
            else self.axes.locate(cells)
        )
        weights, factors = cp_parts(self)
        if rows.size < sum(self.shape):  # The core copies and checks every row that it is given.
            factors = [factor[at] for factor, at in zip(factors, rows.T, strict=True)]
            rows = np.indices(rows.shape, np.int32)[0]
        return np.asarray(_core.poisson_predict((weights, factors), rows, threads, progress))

    def objective_on(
        self, tensor: Any, *, threads: int | None = None, progress: Progress | None = None
    ) -> float:
        """sum(model) - sum(x ln model) for other counts with the same labels."""
        core = self._alike(as_tensor(tensor)).core
        return float(_core.poisson_objective(cp_parts(self), core, threads, progress))

    def _alike(self, tensor: SparseTensor) -> SparseTensor:
        """Refuses a tensor whose indices mean other slices than ours."""
        if tensor.shape != self.shape:
            raise ModelError(f"the tensor's shape is {tensor.shape}, the model's {self.shape}")
        for mode, ours, theirs in zip(self.modes, self.labels, tensor.labels, strict=True):
            if (
                not isinstance(ours, Numbered)
                and not isinstance(theirs, Numbered)
                and ours != theirs
            ):
                raise ModelError(f"the tensor and the model label '{mode}' differently")
        return tensor

    def top_labels(self, count: int = 5) -> list[dict[str, list[tuple[str, float]]]]:
        """For each component and mode, up to `count` (label, share) pairs, the largest first."""
        count = whole("count", count)
        found: list[dict[str, list[tuple[str, float]]]] = [{} for _ in range(self.rank)]
        for mode, labels, factor in zip(self.modes, self.labels, self.factors, strict=True):
            for component, column in zip(found, factor.T, strict=True):
                # No sample's leaders beat the whole column's, so few labels are left to sort.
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
            weight = self.weights[number]
            lines.append(f"component {number}: {weight:,.1f} events ({weight / total:.1%})")
            for mode, pairs in component.items():
                listed = ", ".join(f"{label} {share:.1%}" for label, share in pairs)
                lines.append(f"  {mode:<{width}}  {listed}")
        return "\n".join(map(printable, lines))

    def plot(self, path: FilePath | None = None, *, top: int = 6, components: int = 20) -> "Figure":
        """Draws the heaviest components, a row each, and saves the figure to `path` if given."""
        from tallynet.poisson._plots import plot_factors

        return plot_factors(self, path, whole("top", top), whole("components", components))

    def to_frames(self) -> dict[str, "pd.DataFrame"]:
        """Each mode's factor, with a row for each label and a column for each component."""
        import pandas as pd

        return {
            mode: pd.DataFrame(factor, index=pd.Index(list(labels), name=mode), copy=True)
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
        target = Path(folder)
        target.mkdir(parents=True, exist_ok=True)
        components = [str(number) for number in range(self.rank)]
        write_table(target / "weights.csv", ["component", "weight"], [[components, self.weights]])
        for number, (labels, factor) in enumerate(zip(self.labels, self.factors, strict=True)):
            parts = (slice(at, at + _CHUNK_ROWS) for at in range(0, len(labels), _CHUNK_ROWS))
            chunks = ([_each_once(labels[part]), *factor[part].T] for part in parts)
            names = [self.modes[number], *(f"component {name}" for name in components)]
            write_table(target / f"factor{number}.csv", names, chunks)

    def save(self, path: FilePath) -> None:
        """Writes an .npz file for `load_poisson`."""
        header = {name: getattr(self, name) for name in _SAVED_NUMBERS}
        arrays = {name: getattr(self, name) for name in _SAVED_ARRAYS}
        arrays |= {f"factor{mode}": factor for mode, factor in enumerate(self.factors)}
        save_archive(path, _KIND, {"axes": self.axes.to_json(), **header}, arrays)


def load_poisson(path: FilePath) -> PoissonModel:
    """Reads what `PoissonModel.save` wrote."""
    with load_archive(path, _KIND) as (header, arrays):
        axes = Axes.from_json(header["axes"])
        saved = [arrays[f"factor{mode}"] for mode in range(len(axes.shape))]
        _, factors = cp_parts((arrays["weights"], saved))
        if tuple(map(len, factors)) != axes.shape:
            raise ValueError("the factors do not have the saved shape")
        numbers = {name: kind(header[name]) for name, kind in _SAVED_NUMBERS.items()}
        rest: dict[str, Any] = numbers | {name: arrays[name] for name in _SAVED_ARRAYS}
        return PoissonModel(axes=axes, factors=factors, **rest)
