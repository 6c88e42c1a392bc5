"""`tallynet info`: describe a network."""

import argparse
import json
import math
from collections import Counter
from typing import Any

from tallynet._support.names import printable
from tallynet._support.progress import progress_bar
from tallynet.cli._network_file import NETWORK_FILE, add_reading, read_network
from tallynet.formats import READ_FORMATS
from tallynet.network import Model, Network


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("model", help=NETWORK_FILE)
    parser.add_argument("--format", choices=READ_FORMATS, help="if the suffix does not tell")
    add_reading(parser)
    parser.add_argument("--variables", action="store_true", help="list states and parents too")
    parser.add_argument("--json", action="store_true", help="print JSON")


def run(args: argparse.Namespace) -> None:
    with progress_bar() as progress:
        network = read_network(args.model, args, progress, args.format)
    summary = _summary(network)
    if args.json:
        nodes = {"nodes": _nodes(network)} if args.variables else {}
        print(json.dumps(summary | nodes, indent=2))
        return
    for key, value in summary.items():
        if isinstance(value, dict):
            value = ", ".join(f"{count} {kind}" for kind, count in value.items()) or "none"
        print(f"{key.replace('_', ' '):<15}{value}")
    if args.variables:
        print()
        for node in _nodes(network):
            line = f"{node['name']}: {', '.join(node['states'])}"
            if node.get("parents"):
                line += f"  <- {node['kind']}({', '.join(node['parents'])})"
            print(printable(line))


def _summary(network: Model) -> dict[str, Any]:
    core = network.core
    sizes = [*map(core.size, range(len(core)))]
    scopes = [*map(core.scope, range(core.factor_count()))]
    gates = [*map(core.gate_kind, range(len(scopes)))]
    tables = [
        math.prod([sizes[variable] for variable in scope])
        for scope, gate in zip(scopes, gates, strict=True)
        if gate is None
    ]
    widest = max(map(len, scopes), default=0)
    if core.is_bayesian:
        structure = {
            "arcs": sum(map(len, scopes)) - len(scopes),
            "most_parents": max(widest - 1, 0),
            "gates": dict(Counter(gate.name for gate in gates if gate is not None).most_common()),
        }
        if utilities := core.utilities():
            structure["utilities"] = len(utilities)
    else:
        structure = {"widest_table": widest}
    return {
        "network": "Bayesian" if core.is_bayesian else "Markov",
        "variables": len(sizes),
        "most_states": max(sizes, default=0),
        **structure,
        "tables": len(tables),
        "table_entries": sum(tables),
        "largest_table": max(tables, default=0),
    }


def _nodes(network: Model) -> list[dict[str, Any]]:
    nodes: list[dict[str, Any]] = [{"name": v, "states": network.states(v)} for v in network]
    if isinstance(network, Network):
        nodes += ({"name": name, "states": []} for name in network.utilities)
        for node in nodes:
            node.update(kind=network.kind(node["name"]), parents=network.parents(node["name"]))
    return nodes
