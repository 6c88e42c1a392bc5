"""A fitted model, and what can be asked of it."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

import numpy as np

from tallynet import _core
from tallynet._support.arguments import real, whole
from tallynet._support.files import FilePath
from tallynet._support.progress import Progress
from tallynet.errors import ModelError
from tallynet.poisson import _monitoring
from tallynet.poisson._components import Components, Floats
from tallynet.poisson._mask import NOTHING_MISSING, Mask
from tallynet.poisson._matching import pair_components
from tallynet.poisson._starts import components_of
from tallynet.tensor._alignment import on_axes
from tallynet.tensor._archive import load_archive, save_archive
from tallynet.tensor._axes import Axes
from tallynet.tensor._locate import locate

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.figure import Figure

_KIND = "Poisson model"
_SAVED_NUMBERS = {"objective": float, "stop_reason": str, "kkt_violation": float, "updates": float}
_SAVED_ARRAYS = ("weights", "history", "seconds", "start_objectives")


@dataclass(frozen=True, eq=False, repr=False)
class PoissonModel(Components):
    """The components that `cp_apr` found, and how the fit went."""

    objective: float
    """sum(model) - sum(x ln model), over the observed cells."""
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
        self,
        cells: Any,
        *,
        positions: bool = False,
        threads: int | None = None,
        progress: Progress | None = None,
    ) -> Floats:
        """The expected counts at one cell, rows of cells, a table or a tensor's nonzeros.

        A cell holds labels, integers too. With `positions`, it holds indices from 0.
        """
        rows, factors = locate(self.axes, cells, positions=positions), self.factors
        if rows.size < sum(self.shape):  # The core copies and checks every row that it is given.
            factors = [factor[at] for factor, at in zip(factors, rows.T, strict=True)]
            rows = np.indices(rows.shape, np.int32)[0]
        return _core.poisson_at_cells((self.weights, factors), rows, None, threads, progress)

    def score(
        self,
        events: Any,
        *,
        smoothing: float = 0.1,
        positions: bool = False,
        threads: int | None = None,
        progress: Progress | None = None,
    ) -> Floats:
        """For each event, given as in `predict`, ln of the probability that one falls in its cell.

        Every label of every component first gets `smoothing` more events, so that the score is
        finite for new combinations and for labels that the model has not seen.
        """
        rows = locate(self.axes, events, positions=positions, unseen=True)
        added = real("smoothing", smoothing)
        return _core.poisson_at_cells((self.weights, self.factors), rows, added, threads, progress)

    def objective_on(
        self,
        tensor: Any,
        *,
        missing: Any = None,
        threads: int | None = None,
        progress: Progress | None = None,
    ) -> float:
        """sum(model) - sum(x ln model) for other counts. `missing` defaults to that of the fit."""
        counts = on_axes(self.axes, _monitoring.counts_for(self, tensor))
        parts, mask = (self.weights, self.factors), _monitoring.mask_for(self, counts, missing)
        return _core.poisson_objective(parts, counts.core, mask, threads, progress)

    def transform(
        self,
        events: Any,
        mode: str | int,
        *,
        missing: Any = None,
        threads: int | None = None,
        progress: Progress | None = None,
    ) -> "pd.DataFrame":
        """Fits the events' slices along `mode`, with the other modes fixed.

        A row for each slice holds the events that each component explains there.
        """
        return _monitoring.transform(self, events, mode, missing, threads, progress)

    def anomalies(
        self,
        events: Any,
        by: str | int | Sequence[str | int] | None = None,
        *,
        top: int = 100,
        mode: str | int | None = None,
        missing: Any = None,
        threads: int | None = None,
        progress: Progress | None = None,
    ) -> "pd.DataFrame":
        """The `top` cells that fit worst, empty ones included, by falling deviance.

        Args:
            by: Ranks the slices of this mode, or of these modes together, by the sum of their
                cells' deviances.
            mode: The events' slices along it are first fitted as by `transform`. By default that
                is done for new periods only.
            missing: Cells to leave out; by default those that the fit left out.
        """
        return _monitoring.anomalies(self, events, by, top, mode, missing, threads, progress)

    def match(self, other: Any) -> "pd.DataFrame":
        """For each component, its partner in another model and their similarity, from 0 to 1.

        That is the product of the cosines in each mode, which follow as further columns.
        """
        import pandas as pd

        theirs = components_of(other)
        pairs = pair_components(self, theirs)
        partners = pd.Series([theirs.names[at] for at in pairs.theirs], dtype=object, name="other")
        figures = pd.Series(pairs.similarities, name="similarity"), pd.DataFrame(pairs.cosines)
        table = pd.concat([partners, *figures], axis=1).set_axis(pairs.ours)
        return table.reindex(range(self.rank)).set_axis(pd.Index(self.names, name="component"))

    def named(self, names: Iterable[str] | Mapping[Any, str]) -> "PoissonModel":
        """A copy with named components: give all the names, or a dict from numbers or old names."""
        if hasattr(names, "keys"):
            given: dict[Any, Any] = dict(names)  # type: ignore[arg-type]
            new = [given.pop(old, given.pop(at, old)) for at, old in enumerate(self.names)]
            if given:
                raise ModelError(f"there is no component {next(iter(given))!r} in {self.names}")
        else:
            new = list(names) if isinstance(names, Iterable) and not isinstance(names, str) else []
        usable = all(isinstance(name, str) or name == at for at, name in enumerate(new))
        if not (usable and len(new) == len(set(map(str, new))) == self.rank):
            raise ModelError(f"{self.rank} components need as many distinct texts, not {names!r}")
        kept = (str(name) if isinstance(name, str) else at for at, name in enumerate(new))
        return replace(self, _names=tuple(kept))

    def plot(self, path: FilePath | None = None, *, top: int = 6, components: int = 20) -> "Figure":
        """Draws the heaviest components, a row each, and saves the figure to `path` if given."""
        from tallynet.poisson._plots import plot_factors

        return plot_factors(self, path, whole("top", top), whole("components", components))

    def save(self, path: FilePath) -> None:
        """Writes an .npz file for `load_poisson`."""
        header = {name: getattr(self, name) for name in _SAVED_NUMBERS}
        arrays = {name: getattr(self, name) for name in _SAVED_ARRAYS}
        arrays |= {f"factor{mode}": factor for mode, factor in enumerate(self.factors)}
        header |= {"names": self.names, "missing_blocks": self._mask.blocks}
        arrays["missing_cells"] = self._mask.cells
        save_archive(path, _KIND, {"axes": self.axes.to_json(), **header}, arrays)


def load_poisson(path: FilePath) -> PoissonModel:
    """Reads what `PoissonModel.save` wrote."""
    with load_archive(path, _KIND) as (header, arrays):
        axes = Axes.from_json(header["axes"])
        saved = [arrays[f"factor{mode}"] for mode in range(len(axes.shape))]
        factors = components_of((arrays["weights"], saved)).factors
        if tuple(map(len, factors)) != axes.shape:
            raise ValueError("the factors do not have the saved shape")
        numbers = {name: kind(header[name]) for name, kind in _SAVED_NUMBERS.items()}
        rest: dict[str, Any] = numbers | {name: arrays[name] for name in _SAVED_ARRAYS}
        # Version 1 has neither missing cells nor names.
        cells = arrays.get("missing_cells", NOTHING_MISSING.cells)
        model = PoissonModel(
            axes=axes, factors=factors, _mask=Mask(header.get("missing_blocks", []), cells), **rest
        )
        return model.named(header.get("names", {}))
