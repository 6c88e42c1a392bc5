"""What Bayesian and Markov networks share: their variables, their files and every query."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from tallynet import _core
from tallynet._support.files import FilePath, open_to_replace
from tallynet._support.progress import Progress
from tallynet.network._arguments import listed
from tallynet.network._evidence import Evidence
from tallynet.network._notes import Notes
from tallynet.network._posterior import Posterior
from tallynet.network._queries import Names
from tallynet.network._saving import format_for, to_bytes
from tallynet.network.modelling._diagnosis import Diagnosis

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure


class Model(Diagnosis):
    """The base of `Network` and `MarkovNetwork`. `core` is the C++ object."""

    __slots__ = ("__weakref__",)

    def __init__(self, core: _core.Model) -> None:
        self.core = core

    @property
    def variables(self) -> list[str]:
        """The variables' names, in declared order."""
        return self.core.names()

    @property
    def notes(self) -> Notes:
        """`notes[name]` is a dict of a node's "label", "position", "comment" and other notes."""
        return Notes(self.core)

    def states(self, variable: str) -> list[str]:
        """A variable's states, in declared order."""
        return self.core.states(self.core.index(variable))

    def __len__(self) -> int:
        return len(self.core)

    def __iter__(self) -> Iterator[str]:
        return iter(self.variables)

    def __contains__(self, name: object) -> bool:
        return isinstance(name, str) and self.core.find(name) >= 0

    def write(
        self,
        path: FilePath,
        format: str | None = None,
        *,
        gates: bool = True,
        progress: Progress | None = None,
    ) -> None:
        """Saves the network with every digit, all or nothing, packed if the name ends in .gz.

        By default the file's suffix names the format. With `gates=False`, .tnet and XDSL too hold
        each gate as its table, which is all that pgmpy and pyAgrum read of XDSL.
        """
        chosen = format_for(path, format)
        with open_to_replace(path) as stream:
            _core.print_model(self.core, chosen, stream.write, gates, progress)

    def __getstate__(self) -> bytes:
        return to_bytes(self.core, _core.Format.Tnet)

    def __setstate__(self, state: bytes) -> None:
        order = _core.EntryOrder.Standard
        core = _core.parse_model(state, _core.Format.Tnet, b"<pickle>", order, False, None)
        self.core = _core.Network(core) if core.is_bayesian else core

    def plot(
        self,
        evidence: Evidence | Posterior | None = None,
        path: FilePath | None = None,
        *,
        variables: Names | None = None,
        bars: bool = True,
        ax: "Axes | None" = None,
    ) -> "Figure":
        """Draws the graph, or its part over `variables`, with each posterior as bars.

        `evidence` may also be the result of `infer`. Nodes take their labels and positions from
        `notes`, and a dashed arrow is a path through nodes that are not shown. The figure is saved
        to `path`, if given.
        """
        from tallynet.network.plots._graph import check_size, plot_graph

        names = list(
            self.notes if variables is None else dict.fromkeys(map(str, listed(variables)))
        )
        check_size(len(names))
        utilities = dict(self.core.utilities())
        targets = [self.core.name(self.core.index(name)) for name in names if name not in utilities]
        shown = {}
        if bars:
            found = evidence if isinstance(evidence, Posterior) else self.infer(evidence, targets)
            shown = {name: found._distribution(name) for name in targets if name in found}
        return plot_graph(self.core, names, shown, path, ax)
