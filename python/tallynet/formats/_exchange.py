"""A network as plain names and arrays: the meeting point of all the conversions."""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from importlib import import_module
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tallynet import _core
from tallynet.errors import Error, TooLarge
from tallynet.network import MarkovNetwork, Model, Network, core_of, from_core

Table = tuple[Sequence[str], NDArray[np.float64]]
"""A scope, and an array with an axis for each of its variables. A node comes after its parents."""

MOST_ENTRIES = 1 << 27
"""Of all the tables that gates become in one conversion."""


def peer(module: str) -> Any:
    package = module.partition(".")[0]
    try:
        import_module(package)
    except ModuleNotFoundError as error:
        raise Error(f"this conversion needs {package}: pip install {package}") from error
    return import_module(module)


def refuse_large_gates(network: Model) -> None:
    """No peer can be trusted to refuse a huge table by itself."""
    core = core_of(network)
    entries = {
        node: math.prod(float(core.size(variable)) for variable in core.scope(node))
        for node in range(core.factor_count())
        if core.gate_kind(node) not in (None, _core.GateKind.Decision)
    }
    if (total := sum(entries.values())) > MOST_ENTRIES:
        node = max(entries, key=entries.__getitem__)
        name, parents = core.name(node), len(core.scope(node)) - 1
        raise TooLarge(
            f"the gate of {name!r}, with {parents} parents, would become a table of "
            f"{entries[node]:.4g} entries; the limit for all gates together is {MOST_ENTRIES}",
            total,
            MOST_ENTRIES,
            [name],
        )


def is_influence_diagram(network: Model) -> bool:
    return isinstance(network, Network) and (
        bool(network.utilities) or "Decision" in map(network.kind, network)
    )


def tables_of(network: Model) -> Iterator[Table]:
    """Each factor in order, with gates written out."""
    core, names = network.core, network.variables
    for factor in range(core.factor_count()):
        yield [names[variable] for variable in core.scope(factor)], core.table(factor)


def states_of(network: Model) -> dict[str, list[str]]:
    core = core_of(network)
    return {name: core.states(variable) for variable, name in enumerate(core.names())}


def network_of(
    states: Mapping[str, list[str]],
    tables: Iterable[Table],
    bayesian: bool,
    types: Mapping[str, _core.NodeType] | None = None,
) -> Network | MarkovNetwork:
    """The variables keep the order of `states`, whatever the order of the tables.

    `types` names the decisions and the utilities. The table of a decision only gives its parents.
    """
    index = {name: number for number, name in enumerate(states)}
    if not bayesian:
        factors = [([index[name] for name in scope], values) for scope, values in tables]
        return from_core(_core.markov_network(list(states.items()), factors))
    nodes = _core.NodeList(weights=False)
    for name, labels in states.items():
        nodes.declare(name, (types or {}).get(name, _core.NodeType.Chance), labels, False)
    for scope, values in tables:
        nodes.set_table(index[scope[-1]], [index[parent] for parent in scope[:-1]], values)
    return from_core(nodes.finish())


def markov_tables(network: Model) -> list[Table]:
    """The same product as the other packages want it.

    Each variable is in a table, no table is a constant, and no two are over the same variables.
    """
    merged: dict[frozenset[str], Table] = {}
    for scope, values in tables_of(network):
        if (earlier := merged.get(frozenset(scope))) is not None:
            values = earlier[1] * values.transpose([scope.index(name) for name in earlier[0]])
            scope = earlier[0]
        merged[frozenset(scope)] = scope, values
    _, constant = merged.pop(frozenset(), ((), 1.0))
    used = {name for scope in merged for name in scope}
    tables = list(merged.values())
    tables += [([v], np.ones(len(network.states(v)))) for v in network if v not in used]
    return [(scope, values * constant) for scope, values in tables[:1]] + tables[1:]
