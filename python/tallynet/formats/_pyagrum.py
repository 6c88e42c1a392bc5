"""pyAgrum's Bayesian networks, influence diagrams and Markov random fields.

A pyAgrum tensor's first variable varies fastest, so its array has the axes of `names` in reverse.
"""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tallynet._core import NodeType
from tallynet.errors import ModelError, TooLarge
from tallynet.formats._exchange import (
    MOST_ENTRIES,
    Table,
    is_influence_diagram,
    markov_tables,
    network_of,
    peer,
    refuse_large_gates,
    states_of,
    tables_of,
)
from tallynet.network import MarkovNetwork, Model, Network


def from_pyagrum(model: Any) -> Network | MarkovNetwork:
    """A copy of a BayesNet, an InfluenceDiagram or a MarkovRandomField.

    Aggregators become tables.
    """
    gum = peer("pyagrum")
    kind = "BayesNet" if isinstance(model, gum.BayesNet) else type(model).__name__
    if kind not in ("BayesNet", "InfluenceDiagram", "MarkovRandomField"):
        raise ModelError(f"expected a BayesNet, InfluenceDiagram or MarkovRandomField, not {kind}")
    nodes = sorted(model.nodes())
    states = {variable.name(): list(variable.labels()) for variable in map(model.variable, nodes)}
    if kind == "MarkovRandomField":
        tables = [_table(model.factor(scope), states, False) for scope in model.factors()]
        return network_of(states, tables, False)
    tables, types = [], {}
    for node, name in zip(nodes, states, strict=True):
        if kind == "BayesNet" or model.isChanceNode(node):
            tables.append(_table(model.cpt(node), states, True))
        elif model.isUtilityNode(node):
            types[name] = NodeType.Utility
            tables.append(_table(model.utility(node), states, True))
        else:
            types[name] = NodeType.Decision
            seen = [model.variable(parent).name() for parent in sorted(model.parents(node))]
            tables.append(([*seen, name], np.empty(0)))
    return network_of(states, tables, True, types)


def _table(tensor: Any, states: dict[str, list[str]], node_first: bool) -> Table:
    scope = list(tensor.names)
    if (entries := math.prod(len(states[name]) for name in scope)) > MOST_ENTRIES:
        message = f"the table of {scope[0]!r} has {entries} entries; the limit is {MOST_ENTRIES}"
        raise TooLarge(message, entries, MOST_ENTRIES, scope[:1])
    if node_first:
        scope = scope[1:] + scope[:1]
    # reorganize also writes out aggregators and noisy gates, whose own toarray holds no entries.
    return scope, tensor.reorganize(scope[::-1]).toarray()


def to_pyagrum(network: Model) -> Any:
    """A BayesNet, an InfluenceDiagram or a MarkovRandomField, in double precision.

    Gates become tables.
    """
    gum = peer("pyagrum")
    refuse_large_gates(network)
    variables = {
        name: gum.LabelizedVariable(name, name, states)
        for name, states in states_of(network).items()
    }
    if not isinstance(network, Network):
        model = peer("pyagrum.markov_random_field").MarkovRandomField()
        for variable in variables.values():
            model.add(variable)
        for scope, values in markov_tables(network):
            _fill(model.addFactor(list(scope)), scope, values)
        return model
    if is_influence_diagram(network):
        return _influence_diagram(gum, network, variables)
    model = gum.BayesNet()
    for variable in variables.values():
        model.add(variable)
    _add_arcs(model, network)
    for scope, values in tables_of(network):
        _fill(model.cpt(scope[-1]), scope, values)
    return model


def _influence_diagram(gum: Any, network: Network, variables: dict[str, Any]) -> Any:
    model = gum.InfluenceDiagram()
    for name, variable in variables.items():
        is_decision = network.kind(name) == "Decision"
        (model.addDecisionNode if is_decision else model.addChanceNode)(variable)
    for name in network.utilities:
        model.addUtilityNode(gum.LabelizedVariable(name, name, 1))
    _add_arcs(model, network)
    for name in network:
        if network.kind(name) != "Decision":
            _fill(model.cpt(name), [*network.parents(name), name], network.table(name))
    for name in network.utilities:
        _fill(model.utility(name), [*network.parents(name), name], network.table(name)[..., None])
    return model


def _add_arcs(model: Any, network: Network) -> None:
    model.beginTopologyTransformation()  # Otherwise each arc would resize a table.
    for name in (*network, *network.utilities):
        for parent in network.parents(name):
            model.addArc(parent, name)
    model.endTopologyTransformation()


def _fill(tensor: Any, scope: Sequence[str], values: NDArray[np.float64]) -> None:
    axes = [scope.index(name) for name in reversed(tensor.names)]
    tensor.fillWith(values.transpose(axes).flatten())
