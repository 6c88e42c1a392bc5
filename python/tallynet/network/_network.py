"""Bayesian and Markov networks."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field

from tallynet import _core
from tallynet._support.arguments import real
from tallynet._support.progress import Progress
from tallynet._support.views import MOST_SHOWN, escaped, html_table, listing
from tallynet.errors import ModelError
from tallynet.network._editing import Editing
from tallynet.network._evidence import NamedEvidence, findings
from tallynet.network._labels import has_labels
from tallynet.network._model import Model
from tallynet.network._nodes import NodeKind, Table
from tallynet.network._potential import Potential
from tallynet.network.modelling._questions import Modelling


class Network(Model, Modelling, Editing):
    """A Bayesian network, built parents first. `Network()` is empty."""

    __slots__ = ()
    core: _core.Network

    def __init__(self) -> None:
        super().__init__(_core.Network())

    def do(self, settings: NamedEvidence | None = None, /, **named: object) -> Network:
        """A new network in which each variable has lost its parents and is fixed in its state.

        In place of a state it may be given a distribution, such as `Table([0.3, 0.7])`.
        """
        core = self.core
        fixed, drawn = [], {}
        for name, value in dict(findings({} if settings is None else settings), **named).items():
            index = core.index(name)
            if isinstance(value, NodeKind) or has_labels(value):
                drawn[core.name(index)] = value if isinstance(value, NodeKind) else Table(value)
            else:
                fixed.append((core.name(index), core.state_name(index, core.state(index, value))))
        network = _network_of(core.intervene(fixed))
        for name, node in drawn.items():
            network.replace(name, node)
        return network

    def compress(
        self,
        tolerance: float = 1e-5,
        *,
        threads: int | None = None,
        progress: Progress | None = None,
    ) -> Compression:
        """Finds the noisy-OR, noisy-MAX and counting gates that rounded tables were written from.

        A table becomes a gate if no entry changes by more than `tolerance`. This network stays as
        it is. Queries need no such call for tables that are gates to 12 digits.
        """
        tolerance = real("the tolerance", tolerance)
        core, variables, errors, bound = self.core.compress(tolerance, threads, progress)
        changes = dict(zip(map(core.name, variables), errors, strict=True))
        return Compression(_network_of(core), max(errors, default=0.0), bound, changes)

    def copy(self) -> Network:
        """A network that starts as this one and changes by itself."""
        return _network_of(self.core)

    __copy__ = copy

    def __repr__(self) -> str:
        nodes = range(len(self))
        arcs = sum(len(self.core.scope(node)) - 1 for node in nodes)
        gates = Counter(gate.name for gate in map(self.core.gate_kind, nodes) if gate is not None)
        for _, parents in self.core.utilities():
            arcs += len(parents)
            gates["Utility"] += 1
        kinds = "".join(f", {count} {kind}" for kind, count in gates.most_common())
        return f"<Network: {len(self)} variables, {arcs} arcs{kinds}>"

    def _repr_html_(self) -> str:
        def states(name: str) -> list[str]:
            return self.states(name) if name in self else []

        rows = (
            (name, self.kind(name), listing(states(name)), listing(self.parents(name)))
            for name in [*self.variables, *self.utilities][:MOST_SHOWN]
        )
        header = ("variable", "kind", "states", "parents")
        return html_table(header, ([*map(escaped, row)] for row in rows), repr(self)[1:-1])


@dataclass(frozen=True)
class Compression:
    """A network with gates in the place of tables, and the error that this brings."""

    network: Network
    largest_error: float  # Of any entry.
    probability_error: float  # No event's probability changes by more.
    errors: dict[str, float] = field(repr=False)  # The largest in each table that was replaced.


class MarkovNetwork(Model):
    """The normalised product of potentials. Variables come in the order of first mention."""

    __slots__ = ()

    def __init__(self, potentials: Iterable[Potential]) -> None:
        cores = []
        if not isinstance(potentials, Iterable):
            raise ModelError(f"expected a list of Potentials, not a {type(potentials).__name__}")
        for potential in potentials:
            if not isinstance(potential, Potential):
                raise ModelError(f"a Markov network is made of Potentials, not {potential!r}")
            cores.append(potential.core)
        super().__init__(_core.Model(cores))

    @property
    def potentials(self) -> list[Potential]:
        core = self.core
        return [
            Potential._of(_core.Potential([*map(core.declaration, core.scope(i))], core.table(i)))
            for i in range(core.factor_count())
        ]

    def __repr__(self) -> str:
        return f"<MarkovNetwork: {len(self)} variables, {self.core.factor_count()} potentials>"


def _network_of(core: _core.Model) -> Network:
    network = Network.__new__(Network)
    Model.__init__(network, _core.Network(core))
    return network


def core_of(network: Model) -> _core.Model:
    """The C++ model of an argument that must be a network."""
    if not isinstance(network, Model):
        raise ModelError(f"expected a network of tallynet, not a {type(network).__name__}")
    return network.core


def from_core(core: _core.Model) -> Network | MarkovNetwork:
    """The Python network for a snapshot of a C++ model."""
    if core.is_bayesian:
        return _network_of(core)
    network = MarkovNetwork.__new__(MarkovNetwork)
    Model.__init__(network, core)
    return network
