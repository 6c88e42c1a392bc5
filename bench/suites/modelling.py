"""Diagnosis, networks over time and decisions, beside pyAgrum."""

from functools import partial

import numpy as np

import tallynet as tn
from harness import Baseline, Peer, Settings, Size, best_time, report
from suites import _peers
from suites._diagrams import as_pyagrum, random_diagram, solve_by_pyagrum


def coupled_parts(parts: int, seed: int) -> tn.Dynamic:
    """A ring in which each part follows itself and a neighbour, and has a sensor."""
    rng, step = np.random.default_rng(seed), tn.Network()
    before = [step.add(f"was{i}", tn.Bernoulli(0.3)) for i in range(parts)]
    for i in range(parts):
        parents = [*dict.fromkeys([before[i], before[i - 1]])]
        step.add(f"x{i}", tn.Table(rng.dirichlet([1, 1], (2,) * len(parents)), parents))
        step.add(f"y{i}", tn.Table([[0.9, 0.1], [0.2, 0.8]], [f"x{i}"]))
    return tn.Dynamic(step, {root: f"x{i}" for i, root in enumerate(before)})


def _time(settings: Settings) -> None:
    for parts, steps in (1, 10_000 * settings.scale), (10, 50 * settings.scale):
        chain = coupled_parts(parts, settings.seed)
        seen = chain.sample(steps, seed=settings.seed).filter(like="y")
        filtering, so_far = best_time(partial(chain.filter, seen, threads=1))
        smoothing, found = best_time(partial(chain.smooth, seen, threads=1))
        assert np.allclose(so_far["x0"][-1], found["x0"][-1])
        size = Size(steps, "steps")
        report(f"filter {parts} parts", filtering, Baseline("smoothing", smoothing), size)
        if parts == 1:
            continue
        unrolled = chain.unroll(steps)
        evidence = {f"{name}[{t}]": state for name in seen for t, state in enumerate(seen[name])}
        expected = unrolled.infer(evidence, [f"x3[{t}]" for t in range(steps)]).probabilities
        assert np.abs(found["x3"].ravel() - expected).max() < 1e-9
        targets = [f"x{i}[{t}]" for i in range(parts) for t in range(steps)]
        peer = _peers.pyagrum(tn.to_pyagrum(unrolled), [evidence], settings.peer_limit, targets)
        ours = np.concatenate([found[f"x{i}"].ravel() for i in range(parts)])
        _peers.compare(f"smooth {parts} parts", size, smoothing, ours, *peer)


def _decisions(settings: Settings) -> None:
    for stages in (1, 3) if settings.scale == 1 else (5, 6):
        net = random_diagram(settings.seed, stages)
        theirs, expected = best_time(partial(solve_by_pyagrum, *as_pyagrum(net)))
        ours, choice = best_time(partial(net.decide, threads=1))
        assert abs(choice.expected_utility - expected) < 1e-9
        report(
            f"decide {stages} stages", ours, Peer("pyAgrum", theirs), Size(4**stages, "histories")
        )


def _diagnosis(settings: Settings) -> None:
    net = coupled_parts(4, settings.seed).unroll(25 * settings.scale)
    evidence, size = dict.fromkeys(net.variables[5::20], 1), Size(len(net), "nodes")
    one = Baseline("a repeated query", best_time(partial(net.infer, evidence, threads=1))[0])
    seconds, bits = best_time(partial(net.value_of_information, "x0[3]", evidence, threads=1))
    both = net.joint(["x0[3]", bits.index[0]], evidence).probabilities
    assert np.isclose(
        bits.iloc[0], (both * np.log2(both / np.outer(both.sum(1), both.sum(0)))).sum()
    )
    report("value of information", seconds, one, size)
    chance = net.infer(evidence, "x0[3]")["x0[3]"][1]
    for ask in net.explain, net.sensitivity:
        seconds, found = best_time(partial(ask, ("x0[3]", 1), evidence, threads=1))
        assert np.isclose(found.value, chance)
        report(ask.__name__, seconds, one, size)


def run(settings: Settings) -> None:
    for part in _time, _decisions, _diagnosis:
        if settings.wants(part.__name__):
            part(settings)
