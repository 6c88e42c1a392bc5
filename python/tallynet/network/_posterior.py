"""The marginal posteriors of one case."""

from __future__ import annotations

from collections.abc import Iterable
from functools import cached_property
from itertools import islice
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tallynet import _core
from tallynet._support.files import FilePath
from tallynet._support.views import MOST_SHOWN
from tallynet.network import _views
from tallynet.network._arguments import listed
from tallynet.network._results import ByVariable, Figures, Stats

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure


class Errors(NamedTuple):
    """What the anytime method adds to a posterior."""

    probabilities: NDArray[np.float64]
    log_evidence: float
    converged: bool


class Posterior(ByVariable[NDArray[np.float64]]):
    """`posterior[name]` is a variable's distribution, in the order of its states.

    `log_evidence` is the natural log of P(evidence), or of Z for a Markov network. Target i has
    `probabilities[offsets[i]:offsets[i + 1]]`. `approximate` is true for method="rank-one", whose
    `failures` say where it broke down, and for the estimates of method="anytime", which have an
    `error`.
    """

    _errors: Errors | None = None  # Pickles from 0.1.0 lack it.

    def __init__(
        self,
        core: _core.Model,
        targets: Any,
        offsets: NDArray[np.uint64],
        probabilities: NDArray[np.float64],
        log_evidence: float,
        figures: Figures,
        approximate: bool,
        failures: list[str],
        errors: Errors | None = None,
    ) -> None:
        self._errors = errors if approximate else None
        self._core = core
        self._targets = targets
        self._offsets = offsets
        self._numbers = probabilities
        self.log_evidence = log_evidence
        self._figures = figures
        self.approximate = approximate
        self.failures = failures

    @property
    def probabilities(self) -> NDArray[np.float64]:
        return np.asarray(self._numbers)

    @property
    def offsets(self) -> NDArray[np.uint64]:
        return np.asarray(self._offsets)

    @property
    def stats(self) -> Stats:
        return Stats(*self._figures)

    @property
    def errors(self) -> NDArray[np.float64]:
        """The standard error of each of `probabilities`: 0 if exact, and NaN if it is unknown."""
        if self._errors is not None:
            return self._errors.probabilities
        return np.broadcast_to(np.nan if self.approximate else 0.0, len(self._numbers))

    @cached_property
    def error(self) -> dict[str, NDArray[np.float64]]:
        """`error[name]` holds the standard errors of `posterior[name]`."""
        return dict(zip(self, np.split(self.errors, self.offsets[1:-1].astype(int)), strict=False))

    @property
    def log_evidence_error(self) -> float:
        if self._errors is not None:
            return self._errors.log_evidence
        return np.nan if self.approximate else 0.0

    @property
    def converged(self) -> bool:
        """False if the anytime method's chains disagree, or if an approximation failed."""
        return not self.failures if self._errors is None else self._errors.converged

    def __getitem__(self, variable: str) -> NDArray[np.float64]:
        at = self._position(variable)
        return self.probabilities[self._offsets[at] : self._offsets[at + 1]]

    def _distribution(self, variable: str) -> _views.Distribution:
        at = self._position(variable)
        own = slice(self._offsets[at], self._offsets[at + 1])
        numbers = self._numbers[own].tolist()
        errors = [0.0] * len(numbers) if self._errors is None else self.errors[own].tolist()
        return list(zip(self._core.states(self._targets[at]), numbers, errors, strict=True))

    def probability(self, variable: str, state: object) -> float:
        """P(variable = state | evidence). As in evidence, `state` may be a set or an interval."""
        found, weights = self._core.finding(self._core.index(variable), state)
        return float(self[variable][found] if found >= 0 else self[variable] @ weights)

    def to_dict(self) -> dict[str, dict[str, float]]:
        """{variable: {state: probability}}"""
        return {name: {state: p for state, p, _ in self._distribution(name)} for name in self}

    def to_frame(self) -> pd.DataFrame:
        """A row for each state of each target, in the columns variable, state and probability.

        An estimate of the anytime method also has the column error.
        """
        import pandas as pd

        names = np.array(self.variables, dtype=object).repeat(np.diff(self.offsets).astype(int))
        states = [state for target in self._targets for state in self._core.states(target)]
        columns = {"variable": names, "state": states, "probability": self.probabilities}
        return pd.DataFrame(columns | ({} if self._errors is None else {"error": self.errors}))

    def plot(
        self,
        variables: str | Iterable[str] | None = None,
        path: FilePath | None = None,
        ax: Axes | None = None,
    ) -> Figure:
        """A bar chart of some targets, or all, in `ax` if given. Saved to `path`, if given."""
        from tallynet.network.plots._bars import plot_bars

        names = self.variables if variables is None else listed(variables)
        label = "approximate posterior" if self.approximate else "posterior"
        if self._errors is not None:
            label = "posterior ± standard error" + ("" if self.converged else " (not converged)")
        return plot_bars(((str(n), self._distribution(n)) for n in names), label, path, ax)

    def _rows(self, most: int | None) -> list[_views.Row]:
        shown = [(name, self._distribution(name)) for name in islice(self, most)]
        return _views.distribution_rows(shown, len(self) - len(shown), most)

    def _remarks(self) -> list[str]:
        if self._errors is not None:
            log = _views.with_error(self.log_evidence, self.log_evidence_error)
            doubt = [] if self.converged else [_views.NOT_CONVERGED]
            return [f"log evidence {log} (approximate; ± is one standard error)", *doubt]
        suffix = " (approximate)" if self.approximate else ""
        return [f"log evidence {self.log_evidence:.10g}{suffix}", *self.failures]

    def __repr__(self) -> str:
        return posterior_text(self, MOST_SHOWN)

    def _repr_html_(self) -> str:
        return _views.bars_html(self._rows(MOST_SHOWN), self._remarks())


def posterior_text(posterior: Posterior, most: int | None = None) -> str:
    """A table of all targets and states, or of about the first and the likeliest `most`."""
    return _views.bars_text(posterior._rows(most), posterior._remarks())
