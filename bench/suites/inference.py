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
from collections.abc import Iterator
from functools import partial
from importlib.util import find_spec

import numpy as np

import tallynet as tn
from harness import DATA, Settings, best_time, report, summarise
from suites import _peers
from suites._networks import build, random_nodes

QUERIES = 100


def _networks(settings: Settings, prefix: str) -> Iterator[tuple[str, tn.Network, dict]]:
    """Each bnlearn network with its third case, or generated networks without the data."""
    paths = sorted(DATA.glob("networks/bnlearn/*.bif.gz"))
    for path in paths:
        name = path.name.removesuffix(".bif.gz")
        if settings.only in f"{prefix} {name}":
            with gzip.open(path.with_name(f"{name}.cases.json.gz")) as cases:
                yield f"{prefix} {name}", tn.read(path), json.load(cases)["cases"][2]["evidence"]
    for size in () if paths else (30, 300 * settings.scale):
        if settings.only in f"{prefix} generated":
            net = build(random_nodes(size, np.random.default_rng(settings.seed)))
            yield f"{prefix} generated {size}", net, _cases(net, net.variables[::5], 1, settings)[0]


def _cases(net: tn.Network, observed: list[str], count: int, settings: Settings) -> list[dict]:
    frame = net.sample(count, seed=settings.seed).to_frame()
    return frame[observed].astype(str).to_dict("records")


def _compare(what: str, ours: float, found: object, peer: str, run: _peers.Run) -> float:
    """A single query that ran out of time counts as its limit; other failures, not at all."""
    if run.answer is not None:
        np.testing.assert_allclose(found, run.answer, rtol=1e-9, atol=1e-9)
    return report(what, ours, peer, run.seconds, run.note)


def _fastest(runs: dict[str, _peers.Run]) -> tuple[str, _peers.Run]:
    return min(runs.items(), key=lambda item: item[1].seconds or math.inf)


def _pyagrum(
    net: tn.Network, cases: list[dict], warm: bool, limit: float
) -> tuple[str, _peers.Run]:
    runs = {}
    for engine in ("LazyPropagation", "ShaferShenoyInference"):
        # The second engine matters only if it is the faster one.
        so_far = min((3 * run.elapsed + 1 for run in runs.values() if run.seconds), default=limit)
        job = partial(_peers.pyagrum, net, engine, cases, warm)
        runs[f"pyAgrum {engine[:4]}"] = _peers.in_child(
            job, min(limit, so_far), counts_limit=not warm
        )
    return _fastest(runs)


def _first(settings: Settings) -> None:
    ratios = []
    for what, net, evidence in _networks(settings, "first"):
        fresh = partial(pickle.loads, pickle.dumps(net))
        ours, found = best_time(lambda copy, e=evidence: copy.infer(e, threads=1), fresh)
        peer = _pyagrum(net, [evidence], False, settings.peer_limit)
        ratios.append(_compare(what, ours, found.probabilities, *peer))
    summarise("first queries", ratios)


def _repeated(settings: Settings, prefix: str) -> None:
    """The same variables are observed in new states. Both sides give their median query."""
    ratios = []
    for what, net, evidence in _networks(settings, prefix):
        cases = _cases(net, list(evidence), QUERIES, settings)
        seconds = []
        for case in reversed(cases):
            start = time.perf_counter()
            found = net.infer(case, threads=1)
            seconds.append(time.perf_counter() - start)
        if prefix == "repeated":
            peer = _pyagrum(net, cases, True, settings.peer_limit)
        else:
            job = partial(_peers.compiled_knowledge, net, cases)
            peer = (
                "compiled-knowledge",
                _peers.in_child(job, settings.peer_limit, counts_limit=False),
            )
        ratios.append(_compare(what, statistics.median(seconds), found.probabilities, *peer))
    summarise(f"{prefix} queries", ratios)


def _boards(settings: Settings) -> None:
    path = DATA / "minesweeper/noisy.json"
    if path.exists():
        boards = [case["board"] for case in json.loads(path.read_text())]
    else:
        noise = {"sensitivity": 0.9, "specificity": 0.9, "seed": settings.seed}
        sides = (20, 30, 40)
        games = [tn.minesweeper.deal(side, side, side * side // 8, **noise) for side in sides]
        boards = [game.position(game.mined.size * 2 // 5) for game in games]
    rules = {"density": 0.125, "sensitivity": 0.9, "specificity": 0.9}
    ratios: dict[int, list[float]] = {}
    for board in map(tn.minesweeper.as_board, boards):
        side, covered = len(board.cells), board.cells < 0
        what = f"boards {side}x{side}, {np.count_nonzero(~covered)} open"
        if settings.only not in what:
            continue
        ours, found = best_time(partial(tn.minesweeper.solve, board, threads=1, **rules))
        if side > 30:
            report(what, ours, note=f"{found.stats.multiply_adds:.1e} multiply-adds")
            continue
        job = partial(_peers.pyagrum_board, *tn.minesweeper.network(board, **rules))
        run = _peers.in_child(job, settings.peer_limit)
        ratio = _compare(what, ours, found.probabilities[covered], "pyAgrum Lazy", run)
        ratios.setdefault(side, []).append(ratio)
    for side, own in ratios.items():
        summarise(f"boards {side}x{side}", own)


def _uai(settings: Settings) -> None:
    index = DATA / "networks/uai/INDEX.tsv"
    rows = csv.DictReader(index.read_text().splitlines(), delimiter="\t") if index.exists() else ()
    ratios = []
    for row in rows:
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
        ratios.append(_compare(what, ours, found.log_evidence, *_fastest(runs)))
    summarise("log Z", ratios)


def run(settings: Settings) -> None:
    _first(settings)
    _repeated(settings, "repeated")
    if find_spec("ck") is not None:  # It needs Python 3.12.
        _repeated(settings, "circuits")
    _boards(settings)
    _uai(settings)
