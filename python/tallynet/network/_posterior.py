"""The marginal posteriors of one case."""

from __future__ import annotations

from array import array
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

from tallynet import _core
from tallynet._arrays import np
from tallynet._files import FilePath
from tallynet.network import _views
from tallynet.network._results import ByVariable, Figures, Stats

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.figure import Figure
    from numpy.typing import NDArray


class Posterior(ByVariable["NDArray[np.float64]"]):
    """`posterior[name]` is a variable's distribution, in the order of its states.

    `log_evidence` is the natural log of P(evidence), or of Z for a Markov network. Target i has
    `probabilities[offsets[i]:offsets[i + 1]]`. `approximate` is true only for method="rank-one",
    and `failures` then says where the approximation broke down.
    """

    def __init__(
        self,
        core: _core.Model,
        targets: bytes,
        offsets: bytes,
        probabilities: bytes,
        log_evidence: float,
        figures: Figures,
        approximate: bool,
        failures: list[str],
    ) -> None:
        self._core = core
        self._targets = array("i", targets)
        self._offsets = array("L", offsets)
        self._numbers: Any = array("d", probabilities)
        self.log_evidence = log_evidence
        self._figures = figures
        self.approximate = approximate
        self.failures = failures

    @property
    def probabilities(self) -> NDArray[np.float64]:
        if type(self._numbers) is array:  # Until now nothing has needed NumPy.
            self._numbers = np.frombuffer(self._numbers)
        numbers: NDArray[np.float64] = self._numbers
        return numbers

    @property
    def offsets(self) -> NDArray[np.uint64]:
        return np.asarray(self._offsets)

    @property
    def stats(self) -> Stats:
        return Stats(*self._figures)

    def __getitem__(self, variable: str) -> NDArray[np.float64]:
        at = self._position(variable)
        return self.probabilities[self._offsets[at] : self._offsets[at + 1]]

    def _distribution(self, variable: str) -> list[tuple[str, float]]:
        at = self._position(variable)
        numbers = self._numbers[self._offsets[at] : self._offsets[at + 1]].tolist()
        return list(zip(self._core.states(self._targets[at]), numbers, strict=True))

    def probability(self, variable: str, state: object) -> float:
        """P(variable = state | evidence); the state is matched as in evidence."""
        return float(self[variable][self._core.state(self._core.index(variable), state)])

    def to_dict(self) -> dict[str, dict[str, float]]:
        """{variable: {state: probability}}"""
        return {name: dict(self._distribution(name)) for name in self}

    def to_frame(self) -> pd.DataFrame:
        """A row for each state of each target, in the columns variable, state and probability."""
        import pandas as pd

        names = np.array(self.variables, dtype=object).repeat(np.diff(self.offsets).astype(int))
        states = [state for target in self._targets for state in self._core.states(target)]
        return pd.DataFrame({"variable": names, "state": states, "probability": self.probabilities})

    def plot(
        self, variables: str | Iterable[str] | None = None, path: FilePath | None = None
    ) -> Figure:
        """A bar chart of some targets, or all. Saved to `path`, if given."""
        from tallynet.network._plot_bars import plot_bars

        return plot_bars(self, variables, path)

    def __repr__(self) -> str:
        return _views.posterior_text(self, _views.MOST_SHOWN)

    def _repr_html_(self) -> str:
        return _views.posterior_html(self)
