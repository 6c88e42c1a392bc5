"""Fault trees and event trees against SCRAM, reading included."""

import gzip
import json
import math
import random
import shutil
import subprocess
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd  # noqa: F401  Loading it is no part of any row.

from harness import Baseline, Peer, Settings, Size, best_time, report
from tallynet import reliability


def scram(path: Path, limit: float, *options: str) -> Peer:
    """Its report goes nowhere. A run that is stopped counts as the limit."""
    if not shutil.which("scram"):
        return Peer("SCRAM", None)
    line = ["scram", str(path), "--bdd", "--probability", "true", "-o", "/dev/null", *options]
    start = time.perf_counter()
    try:
        subprocess.run(line, check=True, capture_output=True, timeout=limit)
    except subprocess.TimeoutExpired:
        return Peer("SCRAM", limit, stopped=True)
    return Peer("SCRAM", time.perf_counter() - start)


def assess(path: Path) -> tuple[float, int]:
    plant = reliability.read(path)
    plant.importance(threads=1)
    return plant.probability(threads=1), plant.cut_sets(threads=1).count


def published(settings: Settings, kind: str, folder: Path):
    for listing in settings.data(f"fault-trees/{kind}/answers.json.gz"):
        for name, answer in json.loads(gzip.decompress(listing.read_bytes())).items():
            if settings.wants(name):
                text = gzip.decompress(listing.with_name(f"{name}.xml.gz").read_bytes()).decode()
                (folder / f"{name}.xml").write_text(text)
                yield name, folder / f"{name}.xml", answer


def aralia(settings: Settings, folder: Path) -> None:
    """SCRAM lists every cut set. Where there are over a million, it is let off with order 1."""
    ours, theirs, stopped = 0.0, 0.0, False
    for name, path, answer in published(settings, "aralia", folder):
        [known] = answer["tops"].values()
        seconds, (probability, count) = best_time(lambda path=path: assess(path), budget=0.05)
        assert math.isclose(probability, known["probability"], rel_tol=6e-6)
        assert count == known["cut_sets"]
        limit = ["--limit-order", "1"] if count > 1e6 else []
        peer = scram(path, settings.peer_limit, "--importance", "true", *limit)
        report(f"assess {name}", seconds, peer)
        ours, theirs = ours + seconds, theirs + (peer.seconds or 0)
        stopped |= peer.stopped
    if theirs:
        report("assess all those trees", ours, Peer("SCRAM", theirs, stopped))


def event_trees(settings: Settings, folder: Path) -> None:
    for name, path, known in published(settings, "pwr", folder):
        seconds, found = best_time(lambda path=path: reliability.read(path).sequences(threads=1))
        assert all(math.isclose(found[key], known[key], rel_tol=6e-6) for key in known)
        report(f"sequences of {name}", seconds, scram(path, settings.peer_limit))


def trains(systems: int, seed: int) -> reliability.Plant:
    """Systems of four trains with common causes, which draw on four shared power buses."""
    rng, plant = random.Random(seed), reliability.Plant()
    buses = [plant.add_event(f"bus{i}", reliability.repairable(1e-5, 0.1)) for i in range(4)]
    for system in range(systems):
        law = reliability.exponential(reliability.lognormal(rng.uniform(1e-6, 1e-5), 3))
        pumps = [f"pump{system}-{i}" for i in range(4)]
        plant.add_common_cause(f"pumps{system}", pumps, law, mgl=[0.1, 0.3, 0.5])
        lines = [
            plant.add_gate(f"line-{pump}", "or", [pump, bus])
            for pump, bus in zip(pumps, buses, strict=True)
        ]
        plant.add_gate(f"system{system}", "atleast", lines, min=rng.choice([2, 3]))
    plant.add_gate("top", "atleast", plant.tops, min=2)
    return plant


def sweeps(settings: Settings) -> None:
    size = Size(30 * settings.scale, "systems")

    def fresh() -> reliability.Plant:
        return trains(int(size.amount), settings.seed)

    first, at_end = best_time(lambda plant: plant.probability(threads=1), fresh)
    baseline, times = Baseline("a first query", first), np.linspace(0, 8760, 1000)
    seconds, curve = best_time(lambda plant: plant.probability(time=times, threads=1), fresh)
    assert math.isclose(curve[-1], at_end)
    report("sweep 1,000 times", seconds, baseline, size)
    seconds, spread = best_time(lambda plant: plant.uncertainty(samples=1000, threads=1), fresh)
    assert spread.quantile(0.01) < at_end < spread.quantile(0.99)
    report("sweep 1,000 uncertainty samples", seconds, baseline, size)


def run(settings: Settings) -> None:
    with tempfile.TemporaryDirectory() as folder:
        aralia(settings, Path(folder))
        event_trees(settings, Path(folder))
    if settings.wants("sweep"):
        sweeps(settings)
