"""Start-up and the commands on networks, as whole processes, beside pyAgrum scripts."""

import json
import math
import tempfile
from pathlib import Path

from numpy.testing import assert_allclose

import tallynet as tn
from harness import Peer, Settings, Size, best_time, command, python, report
from suites._networks import bounded, build, evidence_for, random_nodes, sizes

ENGINE = "e = g.LazyPropagation(n); e.setNumberOfThreads(1); e.setEvidence(seen)"


def time_start_up() -> None:
    ours, printed = best_time(lambda: python("-c", "import tallynet as t; print(len(t.Network()))"))
    theirs, _ = best_time(lambda: python("-c", "import pyagrum as g; print(g.BayesNet().size())"))
    assert printed == "0\n"
    report("start Python and make a network", ours, Peer("pyAgrum", theirs))


def time_commands(label: str, net: tn.Network, folder: Path, settings: Settings) -> None:
    source, target, evidence = folder / "net.bif", folder / "out.net", evidence_for(net)
    net.write(source)
    findings = [f"{name[1:]} {state}" for name, state in evidence.items()]
    (folder / "net.evid").write_text(f"{len(findings)} {' '.join(findings)}")
    opening = f"import pyagrum as g; n = g.loadBN({str(source)!r}); seen = {evidence}"

    def row(what: str, words: list[object], script: str) -> str:
        seconds, printed = best_time(lambda: command(*words), budget=0.1)
        beside, _, note = bounded(
            settings, "a pyAgrum script", lambda: python("-c", f"{opening}\n{script}")
        )
        report(f"tallynet {what}, {label}", seconds, beside, Size(len(net), "nodes"), note)
        return printed

    row("convert", ["convert", source, target], f"g.saveBN(n, {str(folder / 'peer.net')!r})")
    assert_allclose(tn.read(target).table("x9"), net.table("x9"))
    printed = row("info", ["info", source, "--json"], "print(n)")
    assert json.loads(printed)["variables"] == len(net)

    infer = ["infer", source, "--evidence-file", folder / "net.evid", "--threads", 1]
    posterior, every = net.infer(evidence), "[print(e.posterior(v).tolist()) for v in n.nodes()]"
    printed = row("infer", infer, f"{ENGINE}; {every}")
    assert_allclose(float(printed.split()[-1]), posterior.log_evidence)
    printed = row(
        "infer -t --json", [*infer, "-t", "x0", "--json"], f"{ENGINE}; print(e.posterior('x0'))"
    )
    assert_allclose(json.loads(printed)["posteriors"]["x0"]["0"], posterior["x0"][0])
    printed = row("infer --mpe", [*infer, "--mpe", "--json"], f"{ENGINE}; print(e.mpe())")
    assert_allclose(json.loads(printed)["log_probability"], net.mpe(evidence).log_probability)
    printed = row("infer --plan", [*infer, "--plan", "--json"], f"{ENGINE}; e.junctionTree()")
    assert math.isclose(json.loads(printed)["stats"]["multiply_adds"], posterior.stats[0])

    shown, image = net.variables[:10], folder / "plot.png"
    row(
        "infer --plot",
        [*infer, "--plot", image, *(f"--target={name}" for name in shown)],
        f"from pyagrum.lib.proba_histogram import saveFigProba; {ENGINE}\n"
        f"for v in {shown}: saveFigProba(e.posterior(v), {str(folder / 'peer.png')!r})",
    )
    assert image.read_bytes().startswith(b"\x89PNG")


def run(settings: Settings) -> None:
    if settings.scale == 1 and settings.only in "start-up":
        time_start_up()
    with tempfile.TemporaryDirectory() as folder:
        for label, count in sizes(settings, 20, 200):
            time_commands(label, build(random_nodes(count, settings.seed)), Path(folder), settings)
