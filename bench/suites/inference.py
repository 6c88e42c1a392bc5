"""All marginals beside pyAgrum and compiled-knowledge, and log Z beside cotengra.

The inputs are named first, repeated, circuits, boards and uai, each followed by the network.
"""

import csv
import gzip
import json
import math
import pickle
import statistics
import time
from collections.abc import Callable, Iterator
from functools import partial
from importlib.util import find_spec
from pathlib import Path

import numpy as np

import tallynet as tn
from harness import Peer, Settings, Size, best_time, report, summarise
from suites import _peers
from suites._networks import drawn
from suites._shapes import SHAPES

QUERIES = 100

Inputs = Iterator[tuple[str, tn.Network, dict]]


def _bnlearn(settings: Settings, prefix: str) -> Inputs:
    """Each network with its third case."""
    for path in settings.data("networks/bnlearn/*.bif.gz"):
        name = path.name.removesuffix(".bif.gz")
        if settings.only in (what := f"{prefix} bnlearn {name}"):
            with gzip.open(path.with_name(f"{name}.cases.json.gz")) as cases:
                yield what, tn.read(path), json.load(cases)["cases"][2]["evidence"]


def _generated(settings: Settings, prefix: str) -> Inputs:
    for name, shape in SHAPES.items():
        for label, nodes in (("small", 40), ("large", 1000)):
            if settings.only in (what := f"{prefix} generated {name}, {label}"):
                yield what, *shape(nodes * settings.scale, np.random.default_rng(settings.seed))


def _compare(
    what: str, size: Size, ours: float, found: object, peer: str, run: _peers.Run
) -> float:
    """A single query that ran out of time counts as its limit; other failures, not at all."""
    if run.answer is not None and np.isnan(run.answer).any():
        run = _peers.Run(None, note="peer answered NaN")
    if run.answer is not None:
        np.testing.assert_allclose(found, run.answer, rtol=1e-9, atol=1e-9)
    return report(what, ours, Peer(peer, run.seconds), size, run.note)


def _check_by_observing(net: tn.Model, evidence: dict, found: tn.Posterior) -> None:
    """Holds whether or not the peer finishes: P(x | evidence) = P(x, evidence) / P(evidence)."""
    for name in [name for name in net if name not in evidence][:: max(1, len(net) // 3)]:
        state = found[name].argmax()
        both = net.infer(evidence | {name: net.states(name)[state]}, []).log_evidence
        assert math.isclose(found[name][state], math.exp(both - found.log_evidence), rel_tol=1e-7)


def _fastest(runs: dict[str, _peers.Run]) -> tuple[str, _peers.Run]:
    return min(runs.items(), key=lambda item: item[1].seconds or math.inf)


def _pyagrum(
    net: tn.Network, cases: list[dict], warm: bool, limit: float
) -> tuple[str, _peers.Run]:
    runs, model = {}, tn.to_pyagrum(net)
    for engine in ("LazyPropagation", "ShaferShenoyInference"):
        # The second engine matters only if it is the faster one.
        so_far = min((3 * run.elapsed + 1 for run in runs.values() if run.seconds), default=limit)
        job = partial(_peers.pyagrum, model, engine, cases, warm)
        runs[f"pyAgrum {engine[:4]}"] = _peers.in_child(
            job, min(limit, so_far), counts_limit=not warm
        )
    return _fastest(runs)


def _first(settings: Settings, inputs: Inputs) -> Iterator[float]:
    for what, net, evidence in inputs:
        fresh = partial(pickle.loads, pickle.dumps(net))
        ours, found = best_time(lambda copy, e=evidence: copy.infer(e, threads=1), fresh, 0.1)
        _check_by_observing(net, evidence, found)
        peer = _pyagrum(net, [evidence], False, settings.peer_limit)
        yield _compare(what, Size(len(net), "nodes"), ours, found.probabilities, *peer)


def _repeated(settings: Settings, inputs: Inputs, beside: Callable = _pyagrum) -> Iterator[float]:
    """The same variables are observed in new states. Both sides give their median query."""
    for what, net, evidence in inputs:
        cases = drawn(net, list(evidence), QUERIES, settings.seed)
        seconds: list[float] = []
        while len(seconds) < QUERIES and (len(seconds) < 3 or sum(seconds) < 2):
            start = time.perf_counter()
            net.infer(cases[-1 - len(seconds)], threads=1)
            seconds.append(time.perf_counter() - start)
        found = net.infer(cases[0], threads=1)
        _check_by_observing(net, cases[0], found)
        peer = beside(net, cases, True, settings.peer_limit)
        ours = statistics.median(seconds)
        yield _compare(what, Size(len(net), "nodes"), ours, found.probabilities, *peer)


def _circuit(
    net: tn.Network, cases: list[dict], warm: bool, limit: float
) -> tuple[str, _peers.Run]:
    job = partial(_peers.compiled_knowledge, net, cases)
    return "compiled-knowledge", _peers.in_child(job, limit, counts_limit=not warm)


def _boards(settings: Settings) -> None:
    noise = {"sensitivity": 0.9, "specificity": 0.9}
    boards = {}
    for path in settings.data("minesweeper/noisy.json"):
        for case in json.loads(path.read_text()):
            boards[f"{case['size']}x{case['size']}, {case['revealed']} open"] = case["board"]
    for label, rows in (("small", 8), ("large", 20)):  # The work follows a strip's length.
        cells = rows * (columns := 2 * rows * settings.scale)
        game = tn.minesweeper.deal(rows, columns, cells // 8, seed=settings.seed, **noise)
        boards[f"generated, {label}"] = game.position(cells * 2 // 5)
    rules = {"density": 0.125, **noise}
    ratios: dict[str, list[float]] = {}
    for name, rows in boards.items():
        if settings.only not in (what := f"boards {name}"):
            continue
        board = tn.minesweeper.as_board(rows)
        ours, found = best_time(partial(tn.minesweeper.solve, board, threads=1, **rules))
        net, evidence = tn.minesweeper.network(board, **rules)
        posterior = net.infer(evidence)
        _check_by_observing(net, evidence, posterior)
        assert math.isclose(found.log_evidence, posterior.log_evidence), what
        run = _peers.in_child(partial(_peers.pyagrum_board, net, evidence), settings.peer_limit)
        mines, size = found.probabilities[board.cells < 0], Size(board.cells.size, "cells")
        ratio = _compare(what, size, ours, mines, "pyAgrum Lazy", run)
        ratios.setdefault(what.partition(",")[0], []).append(ratio)
    for what, own in ratios.items():
        summarise(what, own)


def _uai(settings: Settings, index: Path) -> Iterator[float]:
    for row in csv.DictReader(index.read_text().splitlines(), delimiter="\t"):
        if settings.only not in (what := f"uai {row['name']}"):
            continue
        stem = index.parent / "2014" / row["name"]
        net, evidence = tn.read(f"{stem}.uai.gz"), tn.read_evidence(f"{stem}.uai.evid")
        fresh = partial(pickle.loads, pickle.dumps(net))
        ours, found = best_time(lambda copy, e=evidence: copy.infer(e, [], threads=1), fresh, 0.1)
        published = float(row["recomputed_log10_Z"] or row["published_log10_Z"])
        assert math.isclose(found.log_evidence / math.log(10), published, rel_tol=1e-5), what
        _peers.load_cotengra()
        runs = {}
        limit = settings.peer_limit
        for preset in ("auto", "auto-hq"):
            job = partial(_peers.cotengra, net, evidence, preset)
            run = runs[f"cotengra {preset}"] = _peers.in_child(job, limit)
            limit = min(limit, run.seconds or limit)
        yield _compare(what, Size(len(net), "variables"), ours, found.log_evidence, *_fastest(runs))


def run(settings: Settings) -> None:
    for name, inputs in (("bnlearn", _bnlearn), ("generated", _generated)):
        summarise(f"first {name}", _first(settings, inputs(settings, "first")))
        summarise(f"repeated {name}", _repeated(settings, inputs(settings, "repeated")))
    if find_spec("ck") is not None:  # It needs Python 3.12.
        summarise("circuits", _repeated(settings, _bnlearn(settings, "circuits"), _circuit))
    _boards(settings)
    for index in settings.data("networks/uai/INDEX.tsv"):
        summarise("log Z", _uai(settings, index))
