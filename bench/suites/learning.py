"""Counting, EM, the search for arcs and cutting numbers, beside pyAgrum, pgmpy and pandas."""

import math
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np
import pandas as pd
import pyagrum as gum
from numpy.testing import assert_allclose
from pgmpy.models import DiscreteBayesianNetwork

import tallynet as tn
from harness import Baseline, Peer, Settings, Size, best_time, race, report, summarise
from suites._networks import build, random_nodes

# pyAgrum's EM would take minutes for each iteration, so it gets few rows and is scaled.
PEER_ROWS = 60
PEER_ITERATIONS = 2


def networks(settings: Settings, *names: str) -> Iterator[tuple[str, tn.Network]]:
    found = [("generated", build(random_nodes(30, settings.seed), named_states=True))]
    for name in names:
        found += [(name, tn.read(path)) for path in settings.data(f"networks/*/{name}.bif.gz")]
    return ((label, net) for label, net in found if settings.wants(label))


def learner_for(frame: pd.DataFrame, model: gum.BayesNet) -> gum.BNLearner:
    learner = gum.BNLearner(frame, model, ["?"])
    learner.setNumberOfThreads(1)
    return learner


def time_counting(label: str, net: tn.Network, frame: pd.DataFrame, path: Path) -> None:
    arcs = [(parent, name) for name in net for parent in net.parents(name)]
    root, size = net.topological_order()[0], Size(len(frame), "rows")
    frame.to_csv(path, index=False)
    for what, cases, load in (
        ("a DataFrame", frame, lambda: frame),
        ("a CSV file", path, lambda: pd.read_csv(path, dtype="category")),
    ):
        ours, fit = best_time(lambda cases=cases: net.fit(cases, 0, threads=1))
        theirs, model = best_time(lambda load=load: DiscreteBayesianNetwork(arcs).fit(load()))
        assert_allclose(sorted(fit.network.table(root)), sorted(model.get_cpds(root).values))
        report(f"fit of complete rows in {what}, {label}", ours, Peer("pgmpy", theirs), size)


def time_discretising(rows: int, seed: int, path: Path) -> None:
    numbers = np.random.default_rng(seed).lognormal(size=(rows, 10))
    pd.DataFrame(numbers).add_prefix("x").to_csv(path, index=False)
    race(
        "discretise a CSV file",
        Size(rows, "rows"),
        lambda: tn.discretise(path, 5),
        lambda found: np.allclose(found["x0"].value_counts(), rows / 5, rtol=0.05),
        "pandas",
        lambda: pd.read_csv(path).apply(pd.qcut, q=5),
    )


def time_em(label: str, net: tn.Network, frame: pd.DataFrame) -> float:
    seconds, fit = best_time(lambda: net.fit(frame, threads=1), budget=0)
    ours, size = seconds / (fit.iterations + 1), Size(len(frame), "rows")
    assert_allclose(fit.log_likelihood, fit.network.infer_batch(frame, []).log_evidence.sum())

    model = tn.to_pyagrum(net)
    learner = learner_for(frame[:PEER_ROWS].astype(object).fillna("?"), model)
    learner.useSmoothingPrior(0.5)
    learner.useEM(1e-12)
    learner.EMsetMaxIter(PEER_ITERATIONS)
    start = time.perf_counter()
    learner.learnParameters(model)
    # Its start is counted as one more pass, as ours is.
    each = (time.perf_counter() - start) / PEER_ROWS / (learner.EMnbrIterations() + 1)
    note = f"peer scaled from {PEER_ROWS} rows: {each * 1e3:.2g} ms a row and pass"
    return report(f"a pass of EM, {label}", ours, Peer("pyAgrum", each * len(frame)), size, note)


def bic(net: tn.Network, frame: pd.DataFrame, parents: Callable[[str], list[str]]) -> float:
    """The score of a graph over the network's variables."""
    score = 0.0
    for name in net:
        family = [frame[member].cat for member in (*parents(name), name)]
        counts = np.zeros([len(member.categories) for member in family])
        np.add.at(counts, tuple(member.codes for member in family), 1)
        totals = counts.sum(axis=-1, keepdims=True)
        score += (counts * np.log(counts.clip(1) / totals.clip(1))).sum()
        score -= (counts.size - totals.size) * math.log(len(frame)) / 2
    return score


def time_search(label: str, net: tn.Network, frame: pd.DataFrame) -> None:
    def climb(learner: gum.BNLearner) -> Callable[[str], list[str]]:
        learner.useGreedyHillClimbing()
        learner.useScoreBIC()
        learner.useNoPrior()
        graph = learner.learnDAG()
        return lambda name: [*map(learner.nameFromId, graph.parents(learner.idFromName(name)))]

    model, size = tn.to_pyagrum(net), Size(len(frame), "rows")
    theirs, climbed = best_time(climb, lambda: learner_for(frame, model), budget=0)
    peer, to_pass = Peer("pyAgrum, rows loaded", theirs), bic(net, frame, climbed)
    for limit in theirs * 2.0 ** np.arange(-5, 3):
        ours, found = best_time(
            lambda limit=limit: tn.learn_structure(frame, time_limit=limit, threads=1), budget=0
        )
        if found.score >= to_pass - 1e-6:
            break
    else:
        raise AssertionError(f"{label}: {found.score} never reached {to_pass}")
    report(f"reaching hill climbing's score, {label}", ours, peer, size)

    ours, found = best_time(lambda: tn.learn_structure(frame, threads=1), budget=0)
    assert_allclose(found.score, bic(net, frame, found.network.parents))
    truth = bic(net, frame, net.parents)
    note = f"BIC {found.score - truth:+.0f} on the truth, {found.score - to_pass:+.0f} on the peer"
    report(f"learn_structure, {label}", ours, Baseline("hill climbing", theirs), size, note)


def run(settings: Settings) -> None:
    def cases(net: tn.Network, rows: int, missing: float = 0) -> pd.DataFrame:
        frame = net.sample(rows * settings.scale, seed=settings.seed).to_frame()
        rng = np.random.default_rng(settings.seed)
        return frame.mask(rng.random(frame.shape) < missing) if missing else frame

    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "cases.csv")
        for label, net in networks(settings, "alarm"):
            time_counting(label, net, cases(net, 300_000 if label == "alarm" else 30_000), path)
        if settings.wants("discretise"):
            time_discretising(20_000 * settings.scale, settings.seed, path)
    four = ("alarm", "insurance", "hepar2", "win95pts")
    ratios = [
        time_em(label, net, cases(net, 10_000, 0.2)) for label, net in networks(settings, *four)
    ]
    summarise("a pass of EM", ratios)
    for label, net in networks(settings, *four):
        time_search(label, net, cases(net, 10_000))
