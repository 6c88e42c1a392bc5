"""What a picture of a network shows: a box for each node, and the edges between them."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from functools import cache

from tallynet import _core
from tallynet.network._views import Distribution, likeliest
from tallynet.network.plots._layers import Edge
from tallynet.network.plots._layout import Box

_MOST_STATES = 8
_CAPTIONS = {
    "And": "AND",
    "Or": "OR",
    "Not": "NOT",
    "NoisyOr": "noisy-OR",
    "NoisyAnd": "noisy-AND",
    "NoisyMax": "noisy-MAX",
    "NoisyMin": "noisy-MIN",
    "Count": "count of {parents}",
    "AtLeast": "{count} of {parents}",
    "Exactly": "exactly {count} of {parents}",
    "Sum": "sum of {parents}",
    "Custom": "gate",
    "Decision": "decision",
}


def _caption(core: _core.Network, variable: int, kind: str) -> str:
    if kind in ("NoisyMax", "NoisyMin") and core.size(variable) == 2:
        # Files spell a noisy-OR as a noisy-MAX of two states.
        strongest = 1 if kind == "NoisyMax" else 0
        kind = "NoisyAnd" if core.find_state(variable, False) == strongest else "NoisyOr"
    node = core.node(core.name(variable))[1] if kind in ("Count", "AtLeast", "Exactly") else {}
    caption = _CAPTIONS[kind].format(
        count=node.get("count", "some"), parents=len(core.scope(variable)) - 1
    )
    exact = node.get("sensitivity", 1) == node.get("specificity", 1) == 1
    return caption if exact and node.get("leak") is None else f"noisy {caption}"


def box_of(core: _core.Model, name: str, distributions: Mapping[str, Distribution]) -> Box:
    notes, variable = core.notes(name), core.find(name)
    kind, remarks = "Utility", ["utility"]
    if variable >= 0:
        gate = core.gate_kind(variable) if core.is_bayesian else None
        kind = "Table" if gate is None else gate.name
        remarks = [] if gate is None else [_caption(_core.Network(core), variable, kind)]
    states = distributions.get(name, [])
    if sum(probability > 0 for _, probability, _ in states) > 1:
        # Beside a very rare state another rounds to 1, but must not be drawn as certain.
        states = [(state, min(p, 1 - 1e-15), error) for state, p, error in states]
    if len(states) > _MOST_STATES:
        remarks.append(f"likeliest {_MOST_STATES} of {len(states)} states")
    return Box(notes.label or name, kind, remarks, likeliest(states, _MOST_STATES), notes.position)


def _sources(core: _core.Model) -> Callable[[int], Iterable[int]]:
    """For a variable, its parents, or in a Markov network its neighbours."""
    if core.is_bayesian:
        return cache(lambda variable: core.scope(variable)[:-1])
    neighbours = defaultdict(set)
    for scope in map(core.scope, range(core.factor_count())):
        for variable in scope:
            neighbours[variable].update(scope)
    return neighbours.__getitem__


def edges_between(core: _core.Model, names: list[str]) -> dict[Edge, bool]:
    """The edges between these nodes, and for each whether it passes through other nodes."""
    sources, utilities = _sources(core), dict(core.utilities())
    position = {core.find(name): at for at, name in enumerate(names) if name not in utilities}
    edges = {}
    for end, name in enumerate(names):
        direct = set(utilities[name] if name in utilities else sources(core.find(name)))
        reached, seen = sorted(direct), set(direct)
        for variable in reached:
            if variable not in position:
                reached += [other for other in sources(variable) if other not in seen]
                seen.update(sources(variable))
            elif core.is_bayesian or position[variable] < end:
                edges[position[variable], end] = variable not in direct
    return edges
