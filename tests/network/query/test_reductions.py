"""The shortcuts that small random networks seldom reach."""

import gzip
import itertools
import json
import math

import numpy as np
import pytest
from numpy.testing import assert_allclose

import tallynet as tn
from network.query.generator import Recipe


@pytest.mark.parametrize("seed", range(30))
def test_counts_nested_in_a_wide_one(seed):
    """Parents are alike or not, and inner counts lie inside the wide one or stick out of it."""
    rng = np.random.default_rng(seed)
    priors = rng.choice([0.3, 0.3, 0.6], 15)
    states = np.array(list(itertools.product([0, 1], repeat=15)))
    weights = np.where(states, priors, 1 - priors).prod(axis=1)
    truth = states[rng.integers(len(states))]
    net, evidence = tn.Network(), {}
    names = [net.add(f"x{i}", tn.Bernoulli(prior)) for i, prior in enumerate(priors)]
    groups = [rng.choice(15, rng.integers(2, 6), replace=False) for _ in range(4)]
    for at, group in enumerate([*groups, np.arange(13)]):
        counted = np.where(rng.random(len(group)) < 0.1, 0, 1)
        net.add(
            f"c{at}", tn.Count([(names[i], str(s)) for i, s in zip(group, counted, strict=True)])
        )
        totals = (states[:, group] == counted).sum(axis=1)
        if at < 4 or seed % 2:
            evidence[f"c{at}"] = int((truth[group] == counted).sum())
            weights = weights * (totals == evidence[f"c{at}"])
    posterior = net.infer(evidence)
    assert posterior.log_evidence == pytest.approx(math.log(weights.sum()), rel=1e-12)
    assert_allclose([posterior[x][1] for x in names], weights @ states / weights.sum(), atol=1e-12)
    assert_allclose(posterior["c4"], np.bincount(totals, weights, 14) / weights.sum(), atol=1e-12)
    assert net.mpe(evidence).log_probability == pytest.approx(math.log(weights.max()), rel=1e-12)


@pytest.mark.parametrize("findings", [150, 8000], ids=["plans are kept", "too many to keep"])
def test_barren_targets_that_no_single_plan_could_hold(findings):
    rng = np.random.default_rng(0)
    net = tn.Network()
    causes = [net.add(f"d{i}", tn.Bernoulli(rng.uniform(0.01, 0.1))) for i in range(80)]
    for at in range(findings):
        links = {cause: rng.uniform(0.2, 0.9) for cause in rng.choice(causes, 9).tolist()}
        net.add(f"f{at}", tn.NoisyOr(links, leak=0.01))
    evidence = {f"f{at}": at % 2 for at in range(12)}
    posterior = net.infer(evidence, memory=1 << 26)
    for name in net.variables[:: findings // 20]:
        if name not in evidence:
            both = net.infer(evidence | {name: 1}, targets=[]).log_evidence
            assert posterior[name][1] == pytest.approx(math.exp(both - posterior.log_evidence))


def scattered(seed):
    """Any kind of node, with its parents anywhere before it."""
    recipe = Recipe([seed, 6])
    while len(recipe.kinds) < 500:
        small = [name for name, states in recipe.states.items() if len(states) < 5]
        parents = recipe.some(small, 1, 4) if len(small) > 100 and recipe.sometimes(0.8) else []
        recipe.add(*(recipe.gate if parents and recipe.sometimes(0.4) else recipe.table)(parents))
    return recipe


@pytest.mark.parametrize("seed", range(6))
def test_groups_of_barren_targets_match_single_targets(seed):
    """A single target is never split off. From the second case on, states are left to the run."""
    recipe = scattered(seed)
    net, observed = recipe.net, recipe.some(recipe.states, 14, 14)
    for case in net.sample(4, targets=observed).to_frame().to_dict("records"):
        case[observed[0]] = tn.Likelihood(recipe.rng.uniform(0.1, 1, len(net.states(observed[0]))))
        posterior = net.infer(case)
        for name in recipe.some(recipe.states, 60, 60):
            assert_allclose(posterior[name], net.infer(case, [name])[name], rtol=1e-9, err_msg=name)
    assert len(net.plan(case).order) < len(net) / 2, "the costliest plan is of one group"


def test_widely_spaced_weights_cost_no_more_than_their_table():
    net = tn.Network()
    bits = [net.add(f"b{i}", tn.Bernoulli(0.25)) for i in range(16)]
    net.add("big", tn.Sum({bit: 2**i for i, bit in enumerate(bits)}, thresholds=[49152]))
    posterior = net.infer()
    assert posterior["big"][1] == pytest.approx(0.25**2)
    assert posterior.stats.multiply_adds < 1e7


def test_the_hardest_board_in_128_mib(data):
    cases = json.loads((data / "minesweeper/noisy.json").read_text())
    case = next(case for case in cases if case["revealed"] == 1250)
    noise = {"sensitivity": case["p"], "specificity": case["q"]}
    found = tn.minesweeper.solve(case["board"], density=case["density"], memory=128 << 20, **noise)
    assert found.stats.peak_bytes <= 128 << 20
    assert found.log_evidence == pytest.approx(case["log_evidence"], abs=1e-9)
    for row, column, probability in case["mine_probability"]:
        assert found.probabilities[row, column] == pytest.approx(probability, abs=1e-9)


def test_forty_positive_findings_of_five_diseases_in_8_gib(data):
    with gzip.open(data / "diagnosis/noisy-or.json.gz") as packed:
        source = json.load(packed)
    rng = np.random.default_rng(2)
    present = set(rng.choice(len(source["prior"]), 5, replace=False).tolist())
    caused = [finding for finding in source["findings"] if present & set(finding["parents"])]
    net = tn.Network()
    diseases = [net.add(f"d{at}", tn.Bernoulli(p)) for at, p in enumerate(source["prior"])]
    evidence = {}
    for at in rng.choice(len(caused), 40, replace=False):
        links = zip((diseases[d] for d in caused[at]["parents"]), caused[at]["links"], strict=True)
        evidence[net.add(f"f{at}", tn.NoisyOr(dict(links), caused[at]["leak"]))] = 1
    posterior = net.infer(evidence, diseases, memory=8 << 30)
    name = diseases[min(present)]
    both = net.infer(evidence | {name: 1}, [], memory=8 << 30).log_evidence
    assert posterior[name][1] == pytest.approx(math.exp(both - posterior.log_evidence), rel=1e-9)
