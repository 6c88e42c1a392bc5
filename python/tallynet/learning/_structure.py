"""Learning a network's arcs from cases."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Set
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Literal

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from tallynet import _core
from tallynet._support.arguments import real, whole
from tallynet._support.files import FilePath
from tallynet._support.progress import Progress
from tallynet._support.views import listing
from tallynet.errors import ModelError, TooLarge
from tallynet.learning._variables import read_variables, warn_of_oddities
from tallynet.network._arguments import listed
from tallynet.network._network import Network, network_of
from tallynet.network.cases._tables import case_table

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

Arcs = Iterable[tuple[str, str]]

_MOST_REPEATED_CELLS = 1 << 28


@dataclass(frozen=True, repr=False)
class LearnedStructure:
    network: Network
    """With its numbers fitted."""
    score: float
    """In natural logs; higher is better."""
    timed_out: bool

    @property
    def arcs(self) -> list[tuple[str, str]]:
        """(parent, child) pairs."""
        return _arcs_of(self.network)

    def to_frame(self) -> pd.DataFrame:
        """The arcs, each with the kind of its child."""
        lines = [(parent, child, self.network.kind(child)) for parent, child in self.arcs]
        return pd.DataFrame(lines, columns=["parent", "child", "kind"])

    def plot(self, path: FilePath | None = None, ax: Axes | None = None) -> Figure:
        """Draws the graph."""
        return self.network.plot(path=path, bars=False, ax=ax)

    def __repr__(self) -> str:
        late = ", stopped by the time limit" if self.timed_out else ""
        return f"<LearnedStructure: score {self.score:.10g}{late}; {repr(self.network)[1:-1]}>"

    def _repr_html_(self) -> str:
        return f"{self.network._repr_html_()}<p>score {self.score:.10g}</p>"


def learn_structure(
    cases: Any,
    score: Literal["bic", "bdeu"] = "bic",
    required: Arcs = (),
    forbidden: Arcs = (),
    tiers: Iterable[Iterable[str]] = (),
    gates: bool = False,
    time_limit: float | None = None,
    *,
    max_parents: int | None = None,
    start: Network | None = None,
    sample_size: float = 1,
    prior: float = 1,
    effort: float = 1,
    seed: int = 0,
    ignore: str | Iterable[str] = (),
    weights: Any = None,
    separator: str | None = None,
    encoding: str = "utf-8",
    threads: int | None = None,
    memory: float | None = None,
    progress: Progress | None = None,
) -> LearnedStructure:
    """Finds the arcs that score best on a table or a file, and fits the network's numbers.

    Each column not in `ignore` is a variable, and its values are the states. Gaps are allowed.

    score: BIC is ln likelihood - parameters * ln(rows) / 2. BDeu takes `sample_size`.
    required, forbidden: (parent, child) pairs.
    tiers: lists of variables. No arc goes from a later list to an earlier one.
    gates: a variable of two states may become a noisy-OR.
    time_limit: seconds after which the best graph so far is fitted and returned.
    start: a network whose arcs the search begins from, and whose states are kept.
    prior: for the fitted tables, as in `Network.fit`.
    effort: multiplies the number of fruitless attempts after which the search ends.
    weights: how often each row occurs, in whole numbers: a column's name, or one for each row.
    """
    if start is not None and not isinstance(start, Network):
        raise ModelError(f"start must be a Network, not a {type(start).__name__}")
    if not isinstance(score, str) or score.lower() not in ("bic", "bdeu"):
        raise ModelError(f"score must be 'bic' or 'bdeu', not {score!r}")
    if isinstance(tiers, Mapping | Set):
        raise ModelError(
            f"tiers must be lists of variables in a list, earliest first, not {tiers!r}"
        )
    table = case_table(cases, start or (), separator, encoding, keep_empty_rows=False)
    variables, counts = read_variables(table, start, ignore, weights)
    warn_of_oddities(variables)
    positions = {variable.name: at for at, variable in enumerate(variables)}

    def position(name: object) -> int:
        if str(name) not in positions:
            raise ModelError(f"{name!r} is none of the variables: {listing(list(positions))}")
        return positions[str(name)]

    def arcs(what: str, pairs: Arcs) -> list[tuple[int, int]]:
        ends = [[] if isinstance(pair, Set) else listed(pair) for pair in listed(pairs)]
        if any(len(pair) != 2 for pair in ends):
            raise ModelError(f"{what} must be a list of (parent, child) pairs, not {pairs!r}")
        return [(position(parent), position(child)) for parent, child in ends]

    core, reached, timed_out = _core.learn_structure(
        [(variable.name, variable.states) for variable in variables],
        _repeated(np.array([variable.rows for variable in variables]), counts),
        bdeu=score.lower() == "bdeu",
        sample_size=real("sample_size", sample_size),
        required=arcs("required", required),
        forbidden=arcs("forbidden", forbidden),
        tiers=[[*map(position, listed(tier))] for tier in listed(tiers)],
        max_parents=len(variables) if max_parents is None else whole("max_parents", max_parents),
        start=[] if start is None else arcs("start", _arcs_of(start)),
        gates=bool(gates),
        effort=real("effort", effort),
        time_limit=time_limit,
        prior=real("prior", prior),
        seed=whole("seed", seed, 64),
        memory=memory,
        threads=threads,
        progress=progress,
    )
    return LearnedStructure(network_of(core), reached, timed_out)


def _arcs_of(network: Network) -> list[tuple[str, str]]:
    return [(parent, child) for child in network for parent in network.parents(child)]


def _repeated(states: NDArray[np.int32], weights: NDArray[np.float64] | None) -> NDArray[np.int32]:
    """The search counts rows one by one, so each is written out as often as it occurs."""
    if weights is None:
        return states
    if (weights % 1 != 0).any():
        raise ModelError("to learn arcs, the weights must be whole numbers of rows")
    cells, most = weights.sum() * len(states), max(_MOST_REPEATED_CELLS, states.size)
    if cells > most:
        message = f"the weights stand for {cells:.3g} cells, over the limit of {most:.3g}"
        raise TooLarge(message, cells, most)
    return states.repeat(weights.astype(np.intp), axis=1)
