"""Every query on gates with over a thousand parents, against closed forms."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

import tallynet as tn

SIZE = 1500
PRIORS, LINKS = np.random.default_rng(0).uniform([[1e-4], [0.1]], [[2e-3], [0.9]], (2, SIZE))
NAMES = [f"c{at}" for at in range(SIZE)]


def network(gate):
    net = tn.Network()
    for name, prior in zip(NAMES, PRIORS, strict=True):
        net.add(name, tn.Bernoulli(prior))
    net.add("y", gate)
    return net


def count_distribution(chances):
    distribution = np.ones(1)
    for chance in chances:
        distribution = np.convolve(distribution, [1 - chance, chance])
    return distribution


def test_noisy_or():
    net = network(tn.NoisyOr(dict(zip(NAMES, LINKS, strict=True)), leak=0.01))
    off = 0.99 * np.prod(1 - PRIORS * LINKS)
    others_off = off / (1 - PRIORS * LINKS)
    expected = PRIORS * (1 - others_off * (1 - LINKS)) / (1 - off)
    assert_allclose(net.infer(targets="y")["y"], [off, 1 - off])
    assert_allclose(net.infer({"y": 1}, NAMES).probabilities[1::2], expected, rtol=1e-9)
    assert_allclose(net.infer_batch({"y": [1, None]})["c7"][:, 1], [expected[7], PRIORS[7]])
    slopes = net.gradient({"y": 1})["y"]["links"]
    assert_allclose([*slopes.values()], others_off * PRIORS / (1 - off), rtol=1e-9)
    assert set(net.mpe({"y": 0}).assignment.values()) == {"0"}


def test_noisy_count():
    net = network(tn.Count(NAMES, sensitivity=0.9, specificity=0.999))
    reads = 0.9 * PRIORS + 0.001 * (1 - PRIORS)
    totals, rest = count_distribution(reads), count_distribution(reads[1:])
    assert_allclose(net.infer(targets="y")["y"], totals, rtol=1e-9, atol=1e-290)
    posterior = net.infer({"y": 6})
    assert posterior.log_evidence == pytest.approx(np.log(totals[6]))
    expected = PRIORS[0] * (0.9 * rest[5] + 0.1 * rest[6]) / totals[6]
    assert posterior["c0"][1] == pytest.approx(expected)
    assert net.joint(["c0", "c1"], {"y": 6}).probabilities[1].sum() == pytest.approx(expected)


def test_exact_count():
    net = network(tn.Exactly(4, NAMES))
    chosen = [name for name, state in net.mpe({"y": 1}).assignment.items() if state == "1"]
    assert chosen == [*(NAMES[at] for at in sorted(np.argsort(PRIORS)[-4:])), "y"]
    assert (sum(net.sample(200, {"y": 1}, NAMES).values()) == 4).all()


def test_signed_sum():
    net = network(tn.Sum({name: 1 if at % 2 else -1 for at, name in enumerate(NAMES)}))
    totals = count_distribution(np.where(np.arange(SIZE) % 2, PRIORS, 1 - PRIORS))
    assert net.infer({"y": -3}).log_evidence == pytest.approx(np.log(totals[SIZE // 2 - 3]))


def test_noisy_max():
    rows = [[[1, 0, 0], [1 - link, link / 2, link / 2]] for link in LINKS]
    net = network(tn.NoisyMax(dict(zip(NAMES, rows, strict=True))))
    at_most = [0, np.prod(1 - PRIORS * LINKS), np.prod(1 - PRIORS * LINKS / 2), 1]
    assert_allclose(net.infer(targets="y")["y"], np.diff(at_most))
    assert net.infer({"y": 1}).log_evidence == pytest.approx(np.log(np.diff(at_most)[1]))


def test_an_unobserved_count_needs_no_square_table():
    net = network(tn.Count(NAMES))
    heard = np.linspace(0.01, 0.99, SIZE + 1)
    net.add("alarm", tn.Table(np.column_stack([1 - heard, heard]), ["y"]))
    totals, rest = count_distribution(PRIORS), count_distribution(PRIORS[1:])
    small = {"memory": 4 * SIZE**2}
    pair = net.joint(["c0", "y"], **small).probabilities
    assert_allclose(pair[1, 1:], PRIORS[0] * rest, rtol=1e-9, atol=1e-290)
    assert net.gradient(of=("y", 2), **small).value == pytest.approx(totals[2])
    weights = totals * heard / (totals @ heard)
    assert net.marginal_map(["y"], {"alarm": 1}, **small).assignment == {"y": str(weights.argmax())}
    assert net.mpe({"alarm": 1}, **small).assignment["y"] == "0"
    draws = net.sample(500, {"alarm": 1}, **small)
    assert (sum(draws[name] for name in NAMES) == draws["y"]).all()
    assert draws["y"].mean() == pytest.approx(weights @ np.arange(SIZE + 1), abs=0.25)


def test_tracing_back_through_a_saturated_total():
    chances = np.random.default_rng(1).uniform(0.3, 0.7, 900)
    net = tn.Network()
    names = [net.add(f"c{at}", tn.Bernoulli(chance)) for at, chance in enumerate(chances)]
    net.add("y", tn.AtLeast(440, names))
    best = net.mpe({"y": 1}).assignment
    assert [best[name] == "1" for name in names] == (chances > 0.5).tolist()
    totals = sum(net.sample(300, {"y": 1}, names).values())
    weights = count_distribution(chances)[440:]
    assert totals.min() >= 440
    assert totals.mean() == pytest.approx(440 + np.average(range(461), weights=weights), abs=2.5)


def test_explaining_nothing_gives_the_probability_of_the_evidence():
    net = tn.Network()
    names = [net.add(f"c{at}", tn.Bernoulli(0.3)) for at in range(30)]
    net.add("y", tn.NoisyOr(dict(zip(names, LINKS, strict=False))))
    evidence = {**dict.fromkeys(names, 1), "y": 1}
    found = net.marginal_map([], evidence)
    assert found.log_probability == pytest.approx(net.infer(evidence, []).log_evidence)
