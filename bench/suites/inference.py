"""All marginals beside pyAgrum and compiled-knowledge, and log Z beside cotengra.

The inputs are named first, repeated, circuits, uai and threads, each followed by the network.
"""

import csv
import gzip
import json
import math
import multiprocessing
from collections.abc import Callable, Iterator
from functools import partial
from importlib.util import find_spec
from pathlib import Path

import numpy as np

import tallynet as tn
from harness import Baseline, Settings, Size, report, summarise
from suites import _peers
from suites._networks import check_by_observing, drawn, first_query
from suites._shapes import SHAPES
from tallynet import minesweeper

QUERIES = 100
LONG_UAI = ("CSP_11", "DBN_16", "Grids_16", "ObjectDetection_29", "linkage_13")

Inputs = Iterator[tuple[str, tn.Network, dict]]


def _bnlearn(settings: Settings, prefix: str) -> Inputs:
    """Each network with its third case."""
    for path in settings.data("networks/bnlearn/*.bif.gz"):
        name = path.name.removesuffix(".bif.gz")
        if settings.wants(what := f"{prefix} bnlearn {name}"):
            with gzip.open(path.with_name(f"{name}.cases.json.gz")) as cases:
                yield what, tn.read(path), json.load(cases)["cases"][2]["evidence"]


def _generated(settings: Settings, prefix: str) -> Inputs:
    for name, shape in SHAPES.items():
        for label, nodes in (("small", 40), ("large", 1000)):
            if settings.wants(what := f"{prefix} generated {name}, {label}"):
                yield what, *shape(nodes * settings.scale, np.random.default_rng(settings.seed))


def _pyagrum(net: tn.Network, cases: list[dict], limit: float) -> tuple[str, _peers.Run]:
    return _peers.pyagrum(tn.to_pyagrum(net), cases, limit)


def _circuit(net: tn.Network, cases: list[dict], limit: float) -> tuple[str, _peers.Run]:
    job = partial(_peers.compiled_knowledge, net, cases)
    return "compiled-knowledge", _peers.in_child(job, limit, counts_limit=False)


def _first(settings: Settings, inputs: Inputs) -> Iterator[float]:
    for what, net, evidence in inputs:
        ours, found = first_query(net, lambda copy, e=evidence: copy.infer(e, threads=1))
        check_by_observing(net, evidence, found)
        peer = _pyagrum(net, [evidence], settings.peer_limit)
        yield _peers.compare(what, Size(len(net), "nodes"), ours, found.probabilities, *peer)


def _repeated(settings: Settings, inputs: Inputs, beside: Callable = _pyagrum) -> Iterator[float]:
    """The same variables are observed in new states. Both sides give their median query."""
    for what, net, evidence in inputs:
        cases = drawn(net, list(evidence), QUERIES, settings.seed)
        query = partial(net.infer, threads=1)
        ours, _ = _peers.median_query(query, cases, lambda found: found.probabilities)
        check_by_observing(net, cases[0], found := query(cases[0]))
        peer = beside(net, cases, settings.peer_limit)
        yield _peers.compare(what, Size(len(net), "nodes"), ours, found.probabilities, *peer)


def _uai(settings: Settings, index: Path) -> Iterator[float]:
    for row in csv.DictReader(index.read_text().splitlines(), delimiter="\t"):
        if not settings.wants(what := f"uai {row['name']}"):
            continue
        stem = index.parent / "2014" / row["name"]
        net, evidence = tn.read(f"{stem}.uai.gz"), tn.read_evidence(f"{stem}.uai.evid")
        ours, found = first_query(net, lambda copy, e=evidence: copy.infer(e, [], threads=1))
        published = float(row["recomputed_log10_Z"] or row["published_log10_Z"])
        assert math.isclose(found.log_evidence / math.log(10), published, rel_tol=1e-5), what
        _peers.load_cotengra()
        jobs = {
            f"cotengra {preset}": partial(_peers.cotengra, net, evidence, preset)
            for preset in _peers.COTENGRA_PRESETS
        }
        peer = _peers.fastest(jobs, settings.peer_limit)
        yield _peers.compare(what, Size(len(net), "variables"), ours, found.log_evidence, *peer)


def _long_queries(settings: Settings) -> Inputs:
    noise = {"sensitivity": 0.9, "specificity": 0.9}
    for side in (40, 45, 50) if settings.scale == 1 else ():
        if settings.wants(what := f"threads noisy {side}x{side} board"):
            game = minesweeper.deal(side, side, side**2 // 8, seed=settings.seed, **noise)
            yield what, *minesweeper.network(game.position(side**2 // 2), density=0.125, **noise)
    for name in LONG_UAI:
        for path in settings.data(f"networks/uai/2014/{name}.uai.gz"):
            if settings.wants(what := f"threads {name}"):
                yield what, tn.read(path), tn.read_evidence(path.with_suffix(".evid"))


def _on_threads(threads: int, net: tn.Model, evidence: dict) -> tuple[float, np.ndarray]:
    return first_query(net, lambda copy: copy.infer(evidence, threads=threads).probabilities)


def _threads(inputs: Inputs) -> Iterator[float]:
    """A first query on two threads beside one. Two processes show what the machine allows."""
    for what, net, evidence in inputs:
        _on_threads(2, net, evidence)  # A virtual machine is slow to hand over memory at first.
        one, expected = _on_threads(1, net, evidence)
        two, found = _on_threads(2, net, evidence)
        assert np.allclose(found, expected, rtol=0, atol=1e-12), what
        with multiprocessing.Pool(2) as pool:
            apart = max(
                seconds for seconds, _ in pool.starmap(_on_threads, [(1, net, evidence)] * 2)
            )
        note = f"two processes {2 * one / apart:.2f}x"
        yield report(what, two, Baseline("one thread", one), Size(len(net), "variables"), note)


def run(settings: Settings) -> None:
    for name, inputs in (("bnlearn", _bnlearn), ("generated", _generated)):
        summarise(f"first {name}", _first(settings, inputs(settings, "first")))
        summarise(f"repeated {name}", _repeated(settings, inputs(settings, "repeated")))
    if find_spec("ck") is not None:  # It needs Python 3.12.
        summarise("circuits", _repeated(settings, _bnlearn(settings, "circuits"), _circuit))
    for index in settings.data("networks/uai/INDEX.tsv"):
        summarise("log Z", _uai(settings, index))
    summarise("threads", _threads(_long_queries(settings)))
