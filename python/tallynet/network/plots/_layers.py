"""Places a graph's nodes in layers, with few crossings."""

from collections.abc import Sequence
from graphlib import TopologicalSorter

Edge = tuple[int, int]

_SWEEPS = 8


def depths_by_arcs(count: int, arcs: Sequence[Edge]) -> list[int]:
    """Each node lies below its parents, and then as near its children as it can."""
    parents: dict[int, list[int]] = {node: [] for node in range(count)}
    children: dict[int, list[int]] = {node: [] for node in range(count)}
    for parent, child in arcs:
        parents[child].append(parent)
        children[parent].append(child)
    order = list(TopologicalSorter(parents).static_order())
    depths = [0] * count
    for node in order:
        depths[node] = 1 + max((depths[parent] for parent in parents[node]), default=-1)
    for node in reversed(order):
        if len(children[node]) >= max(len(parents[node]), 1):
            depths[node] = min(depths[child] for child in children[node]) - 1
    return depths


def depths_by_distance(count: int, edges: Sequence[Edge]) -> list[int]:
    """For an undirected graph: the distance from the first node of the same component."""
    neighbours = _neighbours(count, edges)
    depths = [-1] * count
    for start in range(count):
        if depths[start] < 0:
            depths[start], reached = 0, [start]
            for node in reached:
                for other in neighbours[node]:
                    if depths[other] < 0:
                        depths[other] = depths[node] + 1
                        reached.append(other)
    return depths


def arrange(depths: Sequence[int], edges: Sequence[Edge], widest: int) -> list[list[int]]:
    """The nodes of each row from left to right. A layer of over `widest` takes several rows."""
    neighbours = _neighbours(len(depths), edges)
    layers: list[list[int]] = [[] for _ in range(max(depths, default=0) + 1)]
    for node, depth in enumerate(depths):
        layers[depth].append(node)
    places = [0.0] * len(depths)

    def pull(node: int) -> float:
        others = neighbours[node] or [node]
        return sum(places[other] for other in others) / len(others)

    for sweep in range(_SWEEPS):
        for layer in layers if sweep % 2 == 0 else reversed(layers):
            if sweep:
                layer.sort(key=pull)
            for at, node in enumerate(layer):
                places[node] = at - (len(layer) - 1) / 2
    rows = []
    for layer in layers:
        count = -(-len(layer) // widest)
        rows += [layer[row::count] for row in range(count)]
    return rows


def _neighbours(count: int, edges: Sequence[Edge]) -> list[list[int]]:
    neighbours: list[list[int]] = [[] for _ in range(count)]
    for first, second in edges:
        neighbours[first].append(second)
        neighbours[second].append(first)
    return neighbours
