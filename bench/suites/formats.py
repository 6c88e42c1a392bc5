"""Reading and writing each format, beside pyAgrum."""

import gzip
import os
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pyagrum as gum

import tallynet as tn
from harness import Peer, Settings, Size, best_time, report, summarise
from suites._networks import Nodes, build, random_nodes

# pyAgrum has no .tnet; its own binary format stands beside it.
PEER_SUFFIXES = {name: name for name in ("bif", "net", "uai", "bifxml", "xdsl")} | {"tnet": "bgum"}


def check(found: tn.Network, expected: tn.Network, tolerance: float = 1e-15) -> None:
    for name, twin in zip(found, expected, strict=True):
        assert np.abs(found.table(name) - expected.table(twin)).max() <= tolerance, name


def save_safely(model: gum.BayesNet, path: Path) -> None:
    """All or nothing and on the disk, as every file of ours is."""
    draft = path.with_stem("draft")
    gum.saveBN(model, str(draft))
    with open(draft, "r+b") as stream:
        os.fsync(stream.fileno())
    draft.replace(path)


def time_formats(nodes: Nodes, folder: Path) -> None:
    net, size = build(nodes, named_states=True), Size(len(nodes), "nodes")
    model = tn.to_pyagrum(net)

    def row(what: str, ours: Callable, peer: str, theirs: Callable) -> Any:
        seconds, answer = best_time(ours)
        report(what, seconds, Peer(peer, best_time(theirs)[0]), size)
        return answer

    for suffix, peer_suffix in PEER_SUFFIXES.items():
        path, peer_path = folder / f"ours.{suffix}", folder / f"theirs.{peer_suffix}"
        peer, save = f"pyAgrum {peer_suffix}", partial(save_safely, model, peer_path)
        row(f"write {suffix}", partial(net.write, path), f"{peer}, synced", save)
        load = partial(gum.loadBN, str(peer_path if suffix == "tnet" else path))
        check(row(f"read {suffix}", partial(tn.read, path), peer, load), net)


def time_bnlearn(settings: Settings, folder: Path) -> None:
    """Both sides read the unpacked file, since pyAgrum cannot read gzip."""
    ratios = []
    for packed in settings.data("networks/bnlearn/*.bif.gz"):
        what, path = f"read bnlearn {packed.stem}", folder / packed.stem
        if not settings.wants(what):
            continue
        path.write_bytes(gzip.decompress(packed.read_bytes()))
        seconds, net = best_time(partial(tn.read, path))
        try:
            theirs, model = best_time(partial(gum.loadBN, str(path)))
        except gum.GumException:
            check(net, tn.formats.loads(tn.formats.dumps(net, "net"), "net"))
            report(what, seconds, Peer("pyAgrum", None), note="peer cannot read it")
            continue
        check(net, tn.from_pyagrum(model), 1e-6)  # pyAgrum reads in single precision.
        ratios.append(report(what, seconds, Peer("pyAgrum", theirs)))
    summarise("read bnlearn", ratios)


def run(settings: Settings) -> None:
    with tempfile.TemporaryDirectory() as name:
        if settings.wants("generated"):
            time_formats(random_nodes(250 * settings.scale, settings.seed, reach=50), Path(name))
        time_bnlearn(settings, Path(name))
