"""Generated networks, and what the suites that time them share."""

import gc
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
import pandas as pd

import tallynet as tn
from harness import Peer, Settings, best_time
from suites._peers import in_child

Nodes = list[tuple[str, list[str], np.ndarray]]


def best_of_few(run: Callable[..., Any], prepare: Callable[[], Any] | None = None) -> tuple:
    """For suites of many short rows. One sweep of the peers' objects would outlast most."""
    gc.disable()
    try:
        return best_time(run, prepare, budget=0.05)
    finally:
        gc.enable()


def sizes(settings: Settings, small: int, large: int) -> Iterator[tuple[str, int]]:
    """The inputs that the settings ask for, each with its size at their scale."""
    for label, size in (("small", small), ("large", large)):
        if settings.only in label:
            yield label, size * settings.scale


def random_nodes(count: int, seed: int, reach: int = 6) -> Nodes:
    """Each node has two to four states, and up to three of the `reach` before it as parents."""
    rng = np.random.default_rng(seed)
    states, nodes = rng.integers(2, 5, count), []
    for at in range(count):
        parents = rng.permutation(np.arange(max(at - reach, 0), at))[: rng.integers(1, 4)]
        table = rng.dirichlet(np.ones(states[at]), tuple(states[parents]))
        nodes.append((f"x{at}", [f"x{parent}" for parent in parents], table))
    return nodes


def build(nodes: Nodes, named_states: bool = False) -> tn.Network:
    net = tn.Network()
    for name, parents, table in nodes:
        states = [f"state{at}" for at in range(table.shape[-1])] if named_states else None
        net.add(name, tn.Table(table, parents), states)
    return net


def build_markov(nodes: Nodes) -> tn.MarkovNetwork:
    """The same distribution as `build` gives."""
    return tn.MarkovNetwork(tn.Potential([*parents, name], table) for name, parents, table in nodes)


def entries(nodes: Nodes) -> int:
    return sum(table.size for _, _, table in nodes)


def drawn(net: tn.Model, observed: list[str], count: int = 1, seed: int = 0) -> list[dict]:
    """Sets of evidence, each in states that are possible together."""
    return net.sample(count, targets=observed, seed=seed).to_frame().to_dict("records")


def evidence_for(net: tn.Model) -> dict[str, str]:
    """Of every seventh variable."""
    return drawn(net, net.variables[3::7])[0]


def cases_for(net: tn.Network, rows: int, seed: int) -> pd.DataFrame:
    """Three cells in ten are unobserved."""
    frame = net.sample(rows, seed=seed).to_frame()
    return frame.mask(np.random.default_rng(seed).random(frame.shape) < 0.3).astype(object)


def bounded(settings: Settings, name: str, job: Callable[[], Any]) -> tuple[Peer, Any, str]:
    """A peer's time, its answer (None if it failed or was stopped) and a note."""

    def timed(started: Callable[[], None]) -> tuple[float, Any]:
        started()
        return best_of_few(job)

    run = in_child(timed, settings.peer_limit)
    return Peer(name, run.seconds), run.answer, run.note


def lazy_propagation(model: Any, evidence: dict[str, str]) -> Any:
    import pyagrum as gum

    engine = gum.LazyPropagation(model)
    engine.setNumberOfThreads(1)
    engine.setEvidence(evidence)
    return engine
