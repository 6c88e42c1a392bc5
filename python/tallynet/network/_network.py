"""Bayesian and Markov networks."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from tallynet import _core
from tallynet._support.arguments import real
from tallynet._support.progress import Progress
from tallynet._support.views import MOST_SHOWN, escaped, html_table, listing
from tallynet.errors import EvidenceError, ModelError
from tallynet.network import _logic_nodes, _nodes, _sum_nodes
from tallynet.network._answers import Compression
from tallynet.network._arguments import read_only
from tallynet.network._editing import Editing, node_name
from tallynet.network._evidence import NamedEvidence, findings
from tallynet.network._labels import has_labels
from tallynet.network._model import Model
from tallynet.network._nodes import NodeKind, Table
from tallynet.network._potential import Potential
from tallynet.network._queries import exact_query
from tallynet.network._results import joint_states
from tallynet.network.fitting._fit import Fitting
from tallynet.network.modelling._strategy import Strategy

if TYPE_CHECKING:
    import pandas as pd

_NODE_KINDS = vars(_nodes) | vars(_logic_nodes) | vars(_sum_nodes)


class Network(Model, Editing, Fitting):
    """A Bayesian network, built parents first. `Network()` is empty."""

    __slots__ = ()
    core: _core.Network

    def __init__(self) -> None:
        super().__init__(_core.Network())

    def node(self, name: str) -> Any:
        """A node as `add` takes it, with its numbers. `replace` puts a changed one back."""
        kind, arguments = self.core.node(node_name(name))
        return _NODE_KINDS[kind](**arguments)

    @property
    def utilities(self) -> list[str]:
        """The names of the utility nodes, which are not among the variables."""
        return [name for name, _ in self.core.utilities()]

    def parents(self, variable: str) -> list[str]:
        try:
            return self.core.parents(self.core.index(variable))
        except EvidenceError:
            if variable not in self.utilities:
                raise
        return list(self.node(variable).parents)

    def children(self, variable: str) -> list[str]:
        return self.core.children(str(variable))

    def topological_order(self) -> list[str]:
        """The variables with parents before their children, and otherwise in declared order."""
        names = self.core.names()
        return [names[variable] for variable in self.core.topological_order()]

    def kind(self, variable: str) -> str:
        """'Table', 'Decision', 'Utility', or the name of a gate, such as 'NoisyOr'."""
        if variable in self.utilities:
            return "Utility"
        gate = self.core.gate_kind(self.core.index(variable))
        return "Table" if gate is None else gate.name

    def table(self, variable: str) -> NDArray[np.float64]:
        """P(variable | parents) with the axes of `Table`, read-only. A gate is written out."""
        if variable in self.utilities:
            return read_only(np.asarray(self.node(variable).values))
        return read_only(self.core.table(self.core.index(variable)))

    def table_frame(self, variable: str) -> pd.DataFrame:
        """The table with a row for each joint state of the parents and a column for each state.

        The frame is a copy, and `replace(variable, Table(frame, parents))` puts it back.
        """
        import pandas as pd

        core, values = self.core, self.table(variable)
        rows = joint_states(core, map(core.index, self.parents(variable)))
        is_utility = variable in self.utilities
        columns = pd.Index([variable]) if is_utility else joint_states(core, [core.index(variable)])
        return pd.DataFrame(values.reshape(-1, len(columns)), rows, columns, copy=True)

    def do(self, settings: NamedEvidence | None = None, /, **named: Any) -> Network:
        """A new network in which each variable has lost its parents and is fixed in its state.

        In place of a state it may be given a distribution, such as `Table([0.3, 0.7])`.
        """
        core = self.core
        fixed, drawn = [], {}
        for name, value in (findings(settings) | named).items():
            index = core.index(name)
            if isinstance(value, NodeKind) or has_labels(value):
                drawn[core.name(index)] = value if isinstance(value, NodeKind) else Table(value)
            else:
                fixed.append((core.name(index), core.state_name(index, core.state(index, value))))
        network = network_of(core.intervene(fixed))
        for name, node in drawn.items():
            network.replace(name, node)
        return network

    def decide(self, evidence: NamedEvidence | None = None, **options: Any) -> Strategy[Network]:
        """The policies with the greatest expected utility. `options` are those of every query.

        A decision knows the evidence, its parents, the decisions before it and their parents. One
        that is in the evidence has been made already.
        """
        known = findings(evidence)
        value, policies, core = _core.decide(exact_query(self.core, known, **options))
        options.pop("progress", None)  # It belongs to this call, and might not pickle.
        return Strategy(value, network_of(core), policies, self.copy(), known, options)

    def compress(
        self,
        tolerance: float = 1e-5,
        *,
        threads: int | None = None,
        progress: Progress | None = None,
    ) -> Compression[Network]:
        """Finds the noisy-OR, noisy-MAX and counting gates that rounded tables were written from.

        A table becomes a gate if no entry changes by more than `tolerance`. This network stays as
        it is. Queries need no such call for tables that are gates to 12 digits.
        """
        tolerance = real("the tolerance", tolerance)
        core, variables, errors, bound = self.core.compress(tolerance, threads, progress)
        changes = dict(zip(map(core.name, variables), errors, strict=True))
        return Compression(network_of(core), max(errors, default=0.0), bound, changes)

    def copy(self) -> Network:
        """An independent network. It costs nothing until one of the two changes."""
        return network_of(self.core)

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


def network_of(core: _core.Model) -> Network:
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
        return network_of(core)
    network = MarkovNetwork.__new__(MarkovNetwork)
    Model.__init__(network, core)
    return network
