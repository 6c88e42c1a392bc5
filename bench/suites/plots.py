"""Posteriors drawn to a PNG file, beside pyAgrum's plots. Its graphs need Graphviz and CairoSVG."""

import tempfile
from collections.abc import Callable
from pathlib import Path

import matplotlib

import tallynet as tn
from harness import Peer, Settings, Size, report
from suites._networks import best_of_few, bounded, build, lazy_propagation, random_nodes, sizes


def time_plots(label: str, net: tn.Network, path: Path, settings: Settings) -> None:
    from pyagrum.lib import image, proba_histogram

    peer, evidence = tn.to_pyagrum(net), {"x1": "0"}
    part = net.variables[:10]  # The peer draws a chart for each variable.

    def peer_bars() -> None:
        engine = lazy_propagation(peer, evidence)
        for name in part:
            proba_histogram.saveFigProba(engine.posterior(name), str(path))

    def row(what: str, draw: Callable, peer_draw: Callable, drawn: int = len(net)) -> None:
        path.unlink(missing_ok=True)
        seconds, _ = best_of_few(draw)
        assert path.read_bytes().startswith(b"\x89PNG")
        beside, _, note = bounded(settings, "pyAgrum", peer_draw)
        if drawn < len(net) and beside.seconds:
            beside = Peer(beside.name, beside.seconds * len(net) / drawn)
            note = f"peer scaled from {drawn} nodes"
        report(f"{what}, {label}", seconds, beside, Size(len(net), "nodes"), note)

    row("bar chart", lambda: net.infer(evidence).plot(path=path), peer_bars, len(part))
    row(
        "graph with bars",
        lambda: net.plot(evidence, path),
        lambda: image.exportInference(peer, str(path), evs=evidence),
    )
    row(
        "graph alone",
        lambda: net.plot(path=path, bars=False),
        lambda: image.export(peer, str(path)),
    )


def run(settings: Settings) -> None:
    matplotlib.use("agg")
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "plot.png"
        build(random_nodes(2, 0)).plot(path=path)  # Loads the fonts, for both sides.
        for label, count in sizes(settings, 3, 15):
            time_plots(label, build(random_nodes(count, settings.seed)), path, settings)
