"""What Bayesian and Markov networks share: their variables, their files and every query."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from tallynet import _core
from tallynet._files import FilePath
from tallynet._progress import Progress
from tallynet.network._arguments import listed
from tallynet.network._evidence import Evidence
from tallynet.network._posterior import Posterior
from tallynet.network._queries import Names, Queries

if TYPE_CHECKING:
    from matplotlib.figure import Figure


class Model(Queries):
    """The base of `Network` and `MarkovNetwork`. `core` is the C++ object."""

    __slots__ = ("__weakref__", "_names")

    def __init__(self, core: _core.Model) -> None:
        self.core = core
        self._names: list[str] = []

    @property
    def variables(self) -> list[str]:
        """The variables' names, in declared order."""
        if len(self._names) != len(self.core):
            self._names = self.core.names()
        return self._names.copy()

    def states(self, variable: str) -> list[str]:
        """A variable's states, in declared order."""
        return self.core.states(self.core.index(variable))

    def __len__(self) -> int:
        return len(self.core)

    def __iter__(self) -> Iterator[str]:
        return iter(self.variables)

    def __contains__(self, name: object) -> bool:
        return isinstance(name, str) and self.core.find(name) >= 0

    def plot(
        self,
        evidence: Evidence | Posterior | None = None,
        path: FilePath | None = None,
        *,
        variables: Names | None = None,
        bars: bool = True,
    ) -> "Figure":
        """Draws the graph, or its part over `variables`, with each posterior as bars.

        `evidence` may also be the result of `infer`. The figure is saved to `path`, if given.
        """
        from tallynet.network._plot_graph import plot_graph, refuse_crowd

        names = self.variables if variables is None else list(dict.fromkeys(listed(variables)))
        refuse_crowd(len(names))
        posterior = None
        if bars:
            posterior = evidence if isinstance(evidence, Posterior) else self.infer(evidence, names)
        return plot_graph(self.core, [*map(self.core.index, names)], posterior, path)

    def write(
        self, path: FilePath, format: str | None = None, *, progress: Progress | None = None
    ) -> None:
        """Saves the network, all or nothing. By default the file's suffix names the format."""
        from tallynet.formats import write

        write(self, path, format, progress=progress)

    def __reduce__(self) -> tuple[Any, ...]:
        from tallynet.formats import dumps, loads

        return loads, (dumps(self),)
