"""The anytime method in five seconds: its errors beside Gibbs sampling, its search beside toulbar2.

It needs the outside data, and a C++ compiler for the baseline in gibbs.cpp.
"""

import csv
import gzip
import json
import math
import subprocess
import tempfile
import time
from pathlib import Path

import numpy as np
from scipy.stats import binom

import tallynet as tn
from harness import Peer, report

SECONDS = 5
ANYTIME = {"method": "anytime", "time_limit": SECONDS, "threads": 1}


def accuracy(found, estimates, errors, truth, truth_errors=1e-6):
    misses = abs(estimates - truth)
    covered = np.mean((misses <= 3 * np.hypot(errors, truth_errors))[errors > 0])
    figures = f"mean error {misses.mean():.1e}, largest {misses.max():.1e}, {covered:.1%} covered"
    return figures + ("" if found.converged else ", not converged")


def counts_of(case):
    """The network, its evidence and its causes; and each finding's causes and likelihoods."""
    noise = {name: case.get(name) for name in ("sensitivity", "specificity")}
    if case["kind"] == "board":
        net, evidence = tn.minesweeper.network(case["board"], density=case["density"], **noise)
    else:
        net, evidence = tn.Network(), {f"pool{i}": seen for i, seen in enumerate(case["results"])}
        for person in range(case["people"]):
            net.add(str(person), tn.Bernoulli(case["prevalence"]))
        for name, pool in zip(evidence, case["pools"], strict=True):
            people = [*map(str, pool)]
            if case["kind"] == "count":
                net.add(name, tn.Count(people, **noise))
            else:
                net.add(name, tn.NoisyOr(dict.fromkeys(people, case["link"]), leak=case["leak"]))
    causes = {name: at for at, name in enumerate(net.variables[: -len(evidence)])}
    findings = []
    for name, seen in evidence.items():
        members = [causes[parent] for parent in net.parents(name)]
        on, counted = np.arange(len(members) + 1)[:, None], np.arange(seen + 1)
        if case["kind"] == "noisy-or":
            likelihoods = abs(seen - (1 - case["leak"]) * (1 - case["link"]) ** on[:, 0])
        else:
            wrongly = binom.pmf(
                seen - counted, len(net.states(name)) - 1 - on, 1 - case["specificity"]
            )
            likelihoods = (binom.pmf(counted, on, case["sensitivity"]) * wrongly).sum(axis=1)
        findings.append([len(members), *members, *likelihoods])
    return net, evidence, [*causes], findings


def beside_gibbs(name, case, folder):
    net, evidence, causes, findings = counts_of(case)
    here, program = Path(__file__).parent, Path(folder) / "gibbs"
    build = ["c++", "-std=c++20", "-O3", f"-I{here}/../../cpp/src", here / "gibbs.cpp"]
    subprocess.run([*build, "-o", program], check=True)
    head = [SECONDS, len(causes), case.get("density") or case["prevalence"], len(findings)]
    text = "\n".join(" ".join(map(str, line)) for line in [head, *findings])
    printed = (subprocess.check_output(program, input=f"{s} {text}", text=True) for s in (0, 1))
    gibbs = [np.loadtxt(lines.splitlines()).T for lines in printed]
    found, again = (net.infer(evidence, causes, seed=seed, **ANYTIME) for seed in (0, 1))
    ours = found.probabilities[1::2]
    # The reference is as noisy as we are, so each side is measured by how far its two runs differ.
    # That falls with the square root of the time.
    apart = abs(ours - again.probabilities[1::2]).mean()
    draws, conditionals = (abs(gibbs[0] - gibbs[1]).mean(axis=1) / apart) ** 2
    truth = np.array(case["probability"])
    note = accuracy(found, ours, found.errors[1::2], truth, case["standard_error"])
    note += f"; {conditionals:.1f}x if Gibbs averages its conditionals"
    report(f"anytime: {name}", SECONDS, Peer("Gibbs, to this error", SECONDS * draws), note=note)


def read(path):
    net = tn.read(path)
    return net, tn.read_evidence(path.with_suffix(".evid"), net)


def beside_published(name, path):
    net, evidence = read(path)
    found = net.infer(evidence, exact=False, **ANYTIME)
    numbers = np.array(path.with_suffix(".MAR").read_text().split()[2:], float)
    truth = np.delete(numbers, found.offsets[:-1].astype(int) + np.arange(len(found)))
    miss = found.log_evidence / math.log(10) - float(
        path.with_suffix(".PR").read_text().split()[-1]
    )
    note = accuracy(found, found.probabilities, found.errors, truth)
    error = found.log_evidence_error / math.log(10)
    print(f"{name:<20}{note}; log10 Z off by {miss:.3f} ± {error:.3f}")


def beside_toulbar2(row, path, folder):
    import pytoulbar2

    net, evidence = read(path)
    plain = Path(folder) / "model.uai"
    plain.write_bytes(gzip.decompress(path.read_bytes()))
    plain.with_suffix(".uai.evid").write_bytes(path.with_suffix(".evid").read_bytes())
    solver = pytoulbar2.CFN(resolution=7)
    solver.Read(str(plain))
    start = time.perf_counter()
    states = solver.Solve(timeLimit=SECONDS)[0]
    seconds = time.perf_counter() - start
    theirs = net.infer(dict(zip(net.variables, map(str, states), strict=True)), []).log_evidence
    best = float(row["best_known_log10_mpe"])
    limits = [SECONDS] if seconds > SECONDS / 2 else [SECONDS, 2 * seconds]
    found = (read(path)[0].mpe(evidence, **ANYTIME | {"time_limit": limit}) for limit in limits)
    ours = (
        f"{each.log_probability / math.log(10) - best:+.4f}{' (proved)' * each.optimal}"
        for each in found
    )
    print(
        f"{row['name']:<20}log10 over the best known: toulbar2 {theirs / math.log(10) - best:+.4f} "
        f"in {seconds:.2f} s; ours {'; in twice its time '.join(ours)}"
    )


def rows_of(path):
    return csv.DictReader(path.read_text().splitlines(), delimiter="\t")


def run(settings):
    with tempfile.TemporaryDirectory() as folder:
        for path in settings.data("sampled/cases.json.gz"):
            for at, case in enumerate(json.loads(gzip.decompress(path.read_bytes()))):
                if settings.wants(name := f"sampled {at}, {case['kind']}"):
                    beside_gibbs(name, case, folder)
        for index in settings.data("networks/uai/INDEX.tsv"):
            rows = sorted(rows_of(index), key=lambda row: -float(row["log2_sum_of_buckets"]))
            for name in filter(settings.wants, (row["name"] for row in rows[:10])):
                beside_published(name, index.parent / f"2014/{name}.uai.gz")
        for index in settings.data("networks/uai/hard/INDEX.tsv"):
            for row in rows_of(index):
                if row["best_known_log10_mpe"] and settings.wants(f"hard {row['name']}"):
                    beside_toulbar2(row, index.parent / f"{row['name']}.uai.gz", folder)
