"""pgmpy's discrete Bayesian and Markov networks."""

from itertools import combinations
from typing import Any

import numpy as np

from tallynet.errors import ModelError
from tallynet.formats._exchange import (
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


def from_pgmpy(model: Any) -> Network | MarkovNetwork:
    """A copy of a DiscreteBayesianNetwork or a DiscreteMarkovNetwork. Names become strings."""
    models = peer("pgmpy.models")
    bayesian = isinstance(model, models.DiscreteBayesianNetwork)
    if not bayesian and not isinstance(model, models.DiscreteMarkovNetwork):
        raise ModelError(f"expected a discrete network of pgmpy, not a {type(model).__name__}")
    factors = model.cpds if bayesian else model.factors
    own: dict[Any, list[str]] = {}
    for factor in factors:
        if not hasattr(factor, "state_names"):
            raise ModelError(f"a {type(factor).__name__} is not a discrete table")
        if bayesian and set(factor.variables[1:]) != set(model.get_parents(factor.variable)):
            raise ModelError(f"the table of {factor.variable!r} does not match its parents")
        for variable in factor.variables[: 1 if bayesian else None]:
            own.setdefault(variable, [*map(str, factor.state_names[variable])])
    states: dict[str, list[str]] = {}
    for variable in model.nodes:
        if variable not in own:
            raise ModelError(f"{variable!r} has no table")
        if str(variable) in states:
            raise ModelError(f"two variables are both written {str(variable)!r}")
        states[str(variable)] = own[variable]
    return network_of(states, [_table(factor, own, bayesian) for factor in factors], bayesian)


def _table(factor: Any, states: dict[Any, list[str]], node_first: bool) -> Table:
    values = np.asarray(factor.values, dtype=float)
    for axis, variable in enumerate(factor.variables):
        # Each table names its variables' states anew: in any order, or only by position.
        listed, own = [*map(str, factor.state_names[variable])], states[variable]
        if listed == own:
            continue
        if sorted(listed) == sorted(own):
            position = {state: number for number, state in enumerate(listed)}
            values = values.take([position[state] for state in own], axis)
        elif listed != [*map(str, range(len(own)))]:
            raise ModelError(f"{variable!r} has the states {own} in one table, {listed} in another")
    scope = [*map(str, factor.variables)]
    return (scope[1:] + scope[:1], np.moveaxis(values, 0, -1)) if node_first else (scope, values)


def to_pgmpy(network: Model) -> Any:
    """A DiscreteBayesianNetwork or a DiscreteMarkovNetwork. Gates become tables."""
    models, discrete = peer("pgmpy.models"), peer("pgmpy.factors.discrete")
    refuse_large_gates(network)
    if is_influence_diagram(network):
        raise ModelError("pgmpy has no decision or utility nodes")
    states = states_of(network)
    if not isinstance(network, Network):
        model = models.DiscreteMarkovNetwork()
        model.add_nodes_from(states)
        for scope, values in markov_tables(network):
            model.add_edges_from(combinations(scope, 2))
            names = {name: states[name] for name in scope}
            model.add_factors(discrete.DiscreteFactor(scope, values.shape, values, names))
        return model
    model = models.DiscreteBayesianNetwork()
    model.add_nodes_from(states)
    # pgmpy's own method would search for a cycle at each arc.
    arcs = ((parent, node) for node in states for parent in network.parents(node))
    peer("networkx").DiGraph.add_edges_from(model, arcs, weight=None)
    for scope, values in tables_of(network):
        *parents, node = scope
        columns = values.reshape(-1, values.shape[-1]).T
        names = {name: states[name] for name in scope}
        # add_cpds would search all earlier tables for each new one.
        model.cpds.append(
            discrete.TabularCPD(node, len(columns), columns, parents, values.shape[:-1], names)
        )
    return model
