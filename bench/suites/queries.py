"""Each kind of query on a network that has not been queried before, so planning is included."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
import pyagrum as gum
from numpy.testing import assert_allclose
from pyagrum.markov_random_field import ShaferShenoyMRFInference

import tallynet as tn
from harness import Baseline, Settings, Size, report
from suites._networks import (
    Nodes,
    best_of_few,
    bounded,
    build,
    build_markov,
    evidence_for,
    lazy_propagation,
    random_nodes,
    sizes,
)
from suites._peers import build_pyagrum

DRAWS = 1000


def time_queries(label: str, nodes: Nodes, settings: Settings) -> None:
    net, peer, size = build(nodes), build_pyagrum(nodes), Size(len(nodes), "nodes")
    evidence, pair = evidence_for(net), [nodes[1][0], nodes[-2][0]]
    plain, posterior = best_of_few(lambda n: n.infer(evidence, threads=1), lambda: build(nodes))

    def row(what: str, query: Callable, peer_query: Callable | None = None) -> tuple:
        seconds, answer = best_of_few(query, lambda: build(nodes))
        beside, expected, note = Baseline("one infer", plain), None, ""
        if peer_query is not None:
            beside, expected, note = bounded(settings, "pyAgrum", peer_query)
        report(f"{what}, {label}", seconds, beside, size, note)
        return answer, expected

    def agree(found: Any, expected: Any) -> None:
        """pyAgrum may have been stopped, or have underflowed."""
        assert expected is None or np.allclose(found, expected, atol=1e-9)

    soft = evidence | {"x1": np.linspace(1, 2, len(posterior["x1"])).tolist()}
    found, expected = row(
        "one target, with a Likelihood",
        lambda n: n.infer(soft | {"x1": tn.Likelihood(soft["x1"])}, "x1", threads=1)["x1"],
        lambda: lazy_propagation(peer, soft).posterior("x1").toarray(),
    )
    assert_allclose(found, posterior["x1"] * soft["x1"] / (posterior["x1"] @ soft["x1"]))
    agree(found, expected)

    found, expected = row(
        "P(evidence)",
        lambda n: n.infer(evidence, [], threads=1).log_evidence,
        lambda: lazy_propagation(peer, evidence).evidenceProbability(),
    )
    assert_allclose(found, math.log(expected) if expected else posterior.log_evidence)

    def peer_joint() -> np.ndarray:
        engine = lazy_propagation(peer, evidence)
        engine.addJointTarget(set(pair))
        return engine.jointPosterior(set(pair)).reorganize(pair[::-1]).toarray()

    joint, expected = row("joint", lambda n: n.joint(pair, evidence, threads=1), peer_joint)
    assert_allclose(joint.probabilities.sum(axis=1), posterior[pair[0]])
    agree(joint.probabilities, expected)

    best, _ = row(
        "marginal_map",
        lambda n: n.marginal_map(pair, evidence, threads=1),
        lambda: peer_joint().argmax(),
    )
    expected = math.log(joint.probabilities.max()) + posterior.log_evidence
    assert_allclose(best.log_probability, expected)

    best, expected = row(
        "mpe",
        lambda n: n.mpe(evidence, threads=1),
        lambda: lazy_propagation(peer, evidence).mpe().todict(withLabels=True),
    )
    assert_allclose(best.log_probability, net.infer(expected or best.assignment, []).log_evidence)

    plan, _ = row(
        "plan",
        lambda n: n.plan(evidence, threads=1),
        lambda: lazy_propagation(peer, evidence).junctionTree().size(),
    )
    assert plan.stats == posterior.stats

    slopes, _ = row("gradient", lambda n: n.gradient(evidence, threads=1))
    assert_allclose(slopes["x0"]["table"] * nodes[0][2], posterior["x0"])

    draws, _ = row(
        f"{DRAWS:,} samples of the prior",
        lambda n: n.sample(DRAWS, threads=1),
        lambda: gum.BNDatabaseGenerator(peer).drawSamples(DRAWS),
    )
    assert_allclose(np.mean(draws["x0"] == 0), nodes[0][2][0], atol=0.08)
    draws, _ = row(f"{DRAWS:,} given evidence", lambda n: n.sample(DRAWS, evidence, threads=1))
    assert_allclose(np.mean(draws["x1"] == 0), posterior["x1"][0], atol=0.08)

    field = tn.to_pyagrum(build_markov(nodes))

    def peer_markov() -> list[np.ndarray]:
        engine = ShaferShenoyMRFInference(field)
        engine.setNumberOfThreads(1)
        engine.setEvidence(evidence)
        return np.concatenate([engine.posterior(name).toarray() for name in net])

    seconds, found = best_of_few(
        lambda n: n.infer(evidence, threads=1), lambda: build_markov(nodes)
    )
    assert_allclose(found["x1"], posterior["x1"])
    beside, expected, note = bounded(settings, "pyAgrum", peer_markov)
    agree(posterior.probabilities, expected)
    report(f"infer in a MarkovNetwork, {label}", seconds, beside, size, note)

    for name, result, cells in (
        ("Posterior", posterior, 3 * len(posterior.probabilities)),
        ("Joint", joint, joint.probabilities.size),
        ("Explanation", best, 2 * len(nodes)),
        ("Gradient", slopes, 5 * sum(table.size for _, _, table in nodes)),
        ("Samples", draws, DRAWS * len(nodes)),
    ):
        time_frame(f"{name}.to_frame, {label}", result, cells)


def time_frame(what: str, result: Any, cells: int) -> None:
    seconds, frame = best_of_few(result.to_frame)
    assert frame.size == cells
    columns = {name: column.array for name, column in frame.items()}
    beside = Baseline("pandas, given columns", best_of_few(lambda: pd.DataFrame(columns))[0])
    report(what, seconds, beside, Size(cells, "cells"))


def time_wide_count(label: str, parents: int) -> None:
    """No peer can hold the gate. Its distribution alone takes parents^2 / 2 steps."""
    chances = np.linspace(0.3, 0.7, parents)

    def network() -> tn.Network:
        net = tn.Network()
        causes = [net.add(f"p{at}", tn.Bernoulli(chance)) for at, chance in enumerate(chances)]
        net.add("count", tn.Count(causes))
        return net

    def convolve() -> np.ndarray:
        totals = np.ones(1)
        for chance in chances:
            totals = np.convolve(totals, [1 - chance, chance])
        return totals

    theirs, totals = best_of_few(convolve)
    queries = {
        "infer": (lambda n: n.infer(None, "count", 1), lambda r: np.allclose(r["count"], totals)),
        "joint": (
            lambda n: n.joint(["p0", "count"], threads=1),
            lambda r: np.allclose(r.probabilities.sum(axis=0), totals),
        ),
        "mpe": (
            lambda n: n.mpe(threads=1),
            lambda r: r.assignment["count"] == str(parents // 2) and r.log_probability < 0,
        ),
        "sample": (
            lambda n: n.sample(100, threads=1),
            lambda r: (r["count"] == sum(r[name] for name in r if name != "count")).all(),
        ),
    }
    for name, (query, is_right) in queries.items():
        seconds, answer = best_of_few(query, network)
        assert is_right(answer), name
        what = f"{name}, an unobserved Count, {label}"
        report(what, seconds, Baseline("NumPy convolutions", theirs), Size(parents**2, "pairs"))


def run(settings: Settings) -> None:
    gum.setNumberOfThreads(1)
    for label, count in sizes(settings, 20, 300):
        time_queries(label, random_nodes(count, settings.seed), settings)
    for label, parents in sizes(settings, 20, 400):
        time_wide_count(label, parents)
