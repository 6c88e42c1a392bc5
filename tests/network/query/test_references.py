"""Real networks against answers from other engines, and extreme ones against closed forms."""

import csv
import gzip
import json
import math

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.special import logsumexp
from scipy.stats import binom

import tallynet as tn

BUDGET = 2 << 30


def load(path):
    return json.loads(gzip.decompress(path.read_bytes()))


def assert_matches(posterior, log_evidence, marginals, name):
    assert posterior.log_evidence == pytest.approx(log_evidence, abs=1e-9), name
    found = np.concatenate([posterior[variable] for variable in marginals])
    assert_allclose(found, np.concatenate([*marginals.values()]), atol=1e-9, rtol=0, err_msg=name)


def test_bnlearn(data):
    paths = sorted((data / "networks/bnlearn").glob("*.bif.gz"))
    assert len(paths) == 24
    for path in paths:
        net = tn.read(path)
        for case in load(path.with_name(path.name.replace(".bif", ".cases.json")))["cases"]:
            posterior = net.infer(case["evidence"], memory=BUDGET)
            assert_matches(posterior, case["log_evidence"], case["marginals"], path.name)


@pytest.mark.parametrize(("folder", "packing"), [("cpcs", ".gz"), ("bayes", "")])
def test_uai_bayes_files(data, folder, packing):
    paths = sorted((data / "networks/uai" / folder).glob("*.ref.json.gz"))
    assert paths
    for path in paths:
        case, net = load(path), tn.read(str(path).replace(".ref.json.gz", packing))
        posterior = net.infer(case["evidence"], memory=BUDGET)
        marginals = dict(zip(net, case["marginals"], strict=True))
        assert_matches(posterior, case["log_evidence"], marginals, path.name)


def uai_instances(data, column):
    with open(data / "networks/uai/INDEX.tsv") as index:
        rows = list(csv.DictReader(index, delimiter="\t"))
    rows = [r for r in rows if r[column]]
    assert len(rows) > 15
    for row in rows:
        stem = data / "networks/uai/2014" / f"{row['name']}.uai"
        yield row, stem, tn.read(f"{stem}.gz"), tn.read_evidence(f"{stem}.evid")


def test_every_uai_instance_in_512_mib(data):
    for row, stem, net, evidence in uai_instances(data, "published_log10_Z"):
        posterior = net.infer(evidence, memory=512 << 20)
        assert posterior.stats.peak_bytes <= 512 << 20
        exact = row["recomputed_log10_Z"]
        expected = pytest.approx(
            float(exact or row["published_log10_Z"]), rel=1e-10 if exact else 5e-6
        )
        assert posterior.log_evidence / math.log(10) == expected, row
        if not row["name"].startswith("relational"):
            words = iter(stem.with_suffix(".uai.MAR").read_text().split()[2:])
            published = [float(next(words)) for size in words for _ in range(int(size))]
            assert_allclose(posterior.probabilities, published, atol=2e-6, err_msg=row["name"])


def test_uai_most_probable_explanations(data):
    for row, _, net, evidence in uai_instances(data, "ln_MPE_value_one_engine"):
        best = net.mpe(evidence, memory=BUDGET)
        expected = pytest.approx(float(row["ln_MPE_value_one_engine"]), rel=1e-9)
        assert best.log_probability == expected, row["name"]
        assert evidence.items() <= best.assignment.items()
        assert net.infer(best.assignment, targets=[]).log_evidence == expected, row["name"]


def test_diagnosis(data):
    source, net = load(data / "diagnosis/noisy-or.json.gz"), tn.Network()
    diseases = [net.add(f"d{at}", tn.Bernoulli(p)) for at, p in enumerate(source["prior"])]
    for at, finding in enumerate(source["findings"]):
        links = dict(zip((diseases[d] for d in finding["parents"]), finding["links"], strict=True))
        net.add(f"f{at}", tn.NoisyOr(links, finding["leak"]))
    for case in source["cases"]:
        evidence = {
            f"f{f}": key == "positive" for key in ("positive", "negative") for f in case[key]
        }
        marginals = {diseases[d]: [1 - p, p] for d, p in case["posterior"]}
        posterior = net.infer(evidence, diseases, memory=BUDGET)
        assert_matches(posterior, case["log_evidence"], marginals, str(len(case["positive"])))


@pytest.mark.parametrize("spread", [0, 1e-13], ids=["alike", "all different"])
def test_half_of_a_thousand_rare_failures(spread):
    rates, prior = np.array([0.001, 0.00101]), np.array([0.98, 0.02])
    net = tn.Network()
    net.add("cause", tn.Table(prior))
    for at in range(1000):
        own = rates * (1 + spread * at / 1000)
        net.add(f"c{at}", tn.Table(np.column_stack([1 - own, own]), ["cause"]))
    net.add("down", tn.AtLeast(500, net.variables[1:]))
    posterior = net.infer({"down": True})

    counts = np.arange(500, 1001)
    logs = np.log(prior)[:, None] + binom.logpmf(counts, 1000, rates[:, None])
    weights = np.exp(logs - logsumexp(logs))
    assert posterior.log_evidence == pytest.approx(logsumexp(logs), abs=1e-8)
    assert_allclose(posterior["cause"], weights.sum(axis=1), rtol=1e-9)
    for name in ("c0", "c500", "c999"):
        assert posterior[name][1] == pytest.approx((weights * counts).sum() / 1000, rel=1e-9)


def test_a_long_chain_far_below_the_smallest_double():
    steps, move, emit = 5000, np.array([[0.9, 0.1], [0.2, 0.8]]), np.array([[0.7, 0.3], [0.4, 0.6]])
    seen = np.random.default_rng(0).integers(2, size=steps)
    net, belief, log_evidence = tn.Network(), np.array([0.5, 0.5]), 0.0
    for step, symbol in enumerate(seen):
        net.add(f"h{step}", tn.Table(move, [f"h{step - 1}"]) if step else tn.Table(belief))
        net.add(f"o{step}", tn.Table(emit, [f"h{step}"]))
        belief = (belief @ move if step else belief) * emit[:, symbol]
        log_evidence += math.log(belief.sum())
        belief /= belief.sum()
    first = np.ones(2)
    for symbol in seen[:0:-1]:
        first = move @ (emit[:, symbol] * first / first.sum())
    first *= emit[:, seen[0]]

    evidence = {f"o{step}": symbol for step, symbol in enumerate(seen)}
    posterior = net.infer(evidence)
    assert log_evidence < -3000
    assert posterior.log_evidence == pytest.approx(log_evidence, rel=1e-12)
    assert_allclose(posterior[f"h{steps - 1}"], belief, rtol=1e-9)
    assert_allclose(posterior["h0"], first / first.sum(), rtol=1e-9)
    batch = net.infer_batch([evidence, {}], "h0")
    assert_allclose(batch.log_evidence, [log_evidence, 0], rtol=1e-12, atol=1e-9)
    assert_allclose(batch["h0"], [first / first.sum(), [0.5, 0.5]], rtol=1e-9)


def test_evidence_that_swings_by_more_than_a_double_spans():
    net = tn.Network()
    net.add("coin", tn.Bernoulli(0.5))
    for at in range(801):
        net.add(f"t{at}", tn.Table([[0.999, 0.001], [0.001, 0.999]], ["coin"]))
    evidence = {f"t{at}": at > 399 for at in range(801)}
    log_evidence = math.log(0.5) + 400 * math.log(0.999 * 0.001)
    for result in (net.infer(evidence, "coin"), net.infer_batch([evidence] * 40, "coin")):
        assert_allclose(np.reshape(result["coin"], (-1, 2))[-1], [0.001, 0.999], rtol=1e-9)
        assert_allclose(result.log_evidence, log_evidence, rtol=1e-12)
    assert net.mpe(evidence).log_probability == pytest.approx(log_evidence + math.log(0.999))
    assert net.sample(1000, evidence, "coin")["coin"].mean() > 0.98
    assert_allclose(net.gradient(evidence)["coin"]["table"], [0.002, 1.998], rtol=1e-9)
