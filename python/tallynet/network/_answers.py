"""The results of plans, joint posteriors, explanations, samples, gradients and `compress`."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache, cached_property
from itertools import product
from typing import TYPE_CHECKING, Any, Generic

import numpy as np
from numpy.typing import NDArray

from tallynet import _core
from tallynet._support.views import listing
from tallynet.network._potential import Potential
from tallynet.network._results import ByVariable, Net, Stats

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True)
class Plan:
    """What `infer` would do. A gate's tally or hidden variable goes by the gate's name."""

    stats: Stats
    total_clique_size: float
    order: list[str] = field(repr=False)  # Of elimination.
    cliques: list[list[str]] = field(repr=False)
    edges: list[tuple[str, str]] = field(repr=False)  # The graph before triangulation.
    fill_edges: list[tuple[str, str]] = field(repr=False)

    @property
    def multiply_adds(self) -> float:
        return self.stats.multiply_adds

    @property
    def peak_bytes(self) -> float:
        return self.stats.peak_bytes


@dataclass(frozen=True, eq=False)
class Joint:
    """`probabilities` has an axis for each variable, in the order asked for."""

    states: dict[str, list[str]]
    probabilities: NDArray[np.float64]
    log_evidence: float
    stats: Stats = field(repr=False)

    @property
    def variables(self) -> list[str]:
        return list(self.states)

    def to_potential(self) -> Potential:
        return Potential(self.variables, self.probabilities, self.states)

    def to_frame(self) -> pd.DataFrame:
        """A column of probabilities, indexed by the joint states."""
        import pandas as pd

        index = None
        if self.states:
            index = pd.MultiIndex.from_product(list(self.states.values()), names=self.variables)
        return pd.DataFrame({"probability": self.probabilities.ravel()}, index=index)


@dataclass(frozen=True)
class Explanation:
    """The likeliest joint state. `log_probability` is of it together with the evidence.

    For a Markov network that is not divided by Z. Only the anytime method can give one that is not
    proved `optimal`, or whose `log_probability` is an estimate with a standard error.
    """

    assignment: dict[str, str]
    log_probability: float
    stats: Stats = field(repr=False)
    optimal: bool = True
    log_probability_error: float = field(default=0.0, repr=False)

    def to_frame(self) -> pd.DataFrame:
        import pandas as pd

        return pd.DataFrame(list(self.assignment.items()), columns=["variable", "state"])


class Samples(ByVariable[NDArray[np.int32]]):
    """`samples[name]` holds, for each draw, the position of the variable's state.

    `approximate` draws come from Markov chains, and `converged` says whether those agreed.
    """

    approximate = False  # Pickles from 0.1.0 lack these two.
    converged = True

    def __init__(
        self,
        core: _core.Model,
        targets: Sequence[int],
        draws: NDArray[np.int32],
        approximate: bool = False,
        converged: bool = True,
    ) -> None:
        self.approximate = approximate
        self.converged = converged
        self._core = core
        self._targets = targets
        self._draws = draws

    def __getitem__(self, variable: str) -> NDArray[np.int32]:
        draws: NDArray[np.int32] = self._draws[self._position(variable)]
        return draws

    def to_frame(self) -> pd.DataFrame:
        """A row for each draw and a categorical column of state names for each variable."""
        import pandas as pd

        kind_of = cache(lambda states: pd.CategoricalDtype(pd.Index(states)))
        kinds = (kind_of(tuple(self._core.states(target))) for target in self._targets)
        columns = {
            name: pd.Categorical.from_codes(draws.copy(), dtype=kind, validate=False)
            for name, draws, kind in zip(self, self._draws, kinds, strict=True)
        }
        return pd.DataFrame(columns, copy=False)

    def __repr__(self) -> str:
        kind = "approximate draws" if self.approximate else "draws"
        doubt = "" if self.converged else "; not converged"
        return f"<Samples: {self._draws.shape[1]} {kind} of {listing(self.variables)}{doubt}>"


class Gradient(Mapping[Any, dict[str, Any]]):
    """Derivatives of `value`, by node and then by the name of a parameter.

    `gradient["pump"]["table"]` is shaped like the table, and each entry moves alone. A gate has
    "links", "sensitivity", "specificity" or "inputs", each by parent, and "leak" and "output".
    In a Markov network the potentials go by their positions.
    """

    def __init__(
        self, value: float, found: _core.Derivatives, stats: Stats, names: _core.Model | None
    ) -> None:
        self.value = value
        self.stats = stats
        self._found = found
        self._names = names  # None for a Markov network.

    @cached_property
    def derivatives(self) -> dict[Any, dict[str, Any]]:
        """Built on first use, because building the dicts takes longer than a small query."""
        factors = self._found.lists()
        keys = range(len(factors)) if self._names is None else self._names.names()
        derivatives: dict[Any, dict[str, Any]] = {}
        for key, parameters in zip(keys, factors, strict=True):
            node = derivatives[key] = {}
            for parameter, parent, slope in parameters:
                if parent < 0:
                    node[parameter] = slope
                else:
                    node.setdefault(parameter, {})[keys[parent]] = slope
        return derivatives

    def __getstate__(self) -> dict[str, Any]:
        return {"value": self.value, "derivatives": self.derivatives, "stats": self.stats}

    def __repr__(self) -> str:
        return f"Gradient(value={self.value})"

    def __getitem__(self, node: Any) -> dict[str, Any]:
        return self.derivatives[node]

    def __iter__(self) -> Iterator[Any]:
        return iter(self.derivatives)

    def __len__(self) -> int:
        return len(self.derivatives)

    __eq__ = object.__eq__
    __hash__ = object.__hash__

    def to_frame(self) -> pd.DataFrame:
        """A row for each number: node, parameter, parent, entry (an index) and derivative."""
        import pandas as pd

        arrays = [
            ((node, parameter, parent), np.asarray(values))
            for node, parameters in self.items()
            for parameter, held in parameters.items()
            for parent, values in (held if isinstance(held, dict) else {None: held}).items()
        ]
        frame = pd.DataFrame(
            [label for label, _ in arrays], columns=["node", "parameter", "parent"]
        )
        frame = frame.take(np.arange(len(arrays)).repeat([values.size for _, values in arrays]))
        entries_of = cache(lambda shape: list(product(*map(range, shape))))
        return frame.reset_index(drop=True).assign(
            entry=pd.Series([entry for _, values in arrays for entry in entries_of(values.shape)]),
            derivative=np.concatenate([[], *(values.ravel() for _, values in arrays)]),
        )


@dataclass(frozen=True)
class Compression(Generic[Net]):
    """A network with gates in the place of tables, and the error that this brings."""

    network: Net
    largest_error: float  # Of any entry.
    probability_error: float  # No event's probability changes by more.
    errors: dict[str, float] = field(repr=False)  # The largest in each table that was replaced.
