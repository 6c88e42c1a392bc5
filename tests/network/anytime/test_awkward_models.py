"""Models with extreme numbers, rare modes or huge gates, against their exact answers."""

from functools import partial
from itertools import combinations

import numpy as np
import pytest

import tallynet as tn
from network.anytime.patience import patiently


def assert_covers(net, evidence, options, largest_error):
    found, exact = net.infer(evidence, exact=False, **options), net.infer(evidence)
    assert found.errors.max() < largest_error
    assert np.all(abs(found.probabilities - exact.probabilities) <= 6 * found.errors + 1e-9)
    assert abs(found.log_evidence - exact.log_evidence) <= 6 * found.log_evidence_error + 1e-9


def two_explanations(priors, link, leak=0):
    """The findings need both a and b, or both c and d. No single change leads between those."""
    net = tn.Network()
    for name, prior in zip("abcd", priors, strict=True):
        net.add(name, tn.Bernoulli(prior))
    pairs = ["ac", "ad", "bc", "bd"]
    for pair in pairs:
        net.add(pair, tn.NoisyOr({pair[0]: link, pair[1]: 0.9 * link}, leak))
    return net, dict.fromkeys(pairs, 1)


def test_a_small_mode_that_no_flip_leads_to_is_weighed():
    net, evidence = two_explanations([2e-9, 1e-6, 1e-6, 1e-6], 0.9, leak=1e-12)

    @patiently(0.15)
    def _(options):
        assert_covers(net, evidence, options, 0.01)


def test_a_mode_that_the_priors_hide_is_weighed_though_all_chains_agree():
    """Annealing starts from the priors, under which no spin is ever on, let alone all six."""
    names = [f"s{i}" for i in range(6)]
    potentials = [tn.Potential([name], [1, 1e-10]) for name in names]
    potentials += [tn.Potential(pair, [[1, 1], [1, 8000]]) for pair in combinations(names, 2)]
    potentials += [tn.Potential(["s0", "free"], [[1, 2], [2, 1]])]
    net = tn.MarkovNetwork(potentials)
    assert 0.01 < net.infer()["s0"][1] < 0.05

    @patiently(0.15)
    def _(options):
        assert_covers(net, {}, options, 0.01)


@pytest.mark.parametrize(("prior", "link"), [(0.01, 1e-17), (1e-100, 1)])
def test_evidence_that_needs_tiny_numbers_is_met(prior, link):
    net, evidence = two_explanations([prior, prior, prior, 3 * prior], link)

    @patiently(0.1)
    def _(options):
        assert_covers(net, evidence, options, 0.1)
        best = net.mpe(evidence, exact=False, **options)
        assert best.log_probability == pytest.approx(net.mpe(evidence).log_probability)


def test_an_exact_count_of_thousands_is_sampled():
    net = tn.Network()
    chances = np.linspace(0.1, 0.9, 9000)
    coins = [net.add(f"coin{i}", tn.Bernoulli(chance)) for i, chance in enumerate(chances)]
    net.add("heads", tn.Count(coins))
    net.add("seen", tn.Count(coins, sensitivity=0.5))

    @patiently(0.4)
    def _(options):
        found = net.infer({"heads": 4500}, exact=False, **options)
        heads = found.probabilities[1:18000:2]
        assert heads.sum() == pytest.approx(4500)
        assert abs(heads - chances).mean() < 0.08
        assert found["seen"] @ np.arange(9001) == pytest.approx(2250, abs=60)


def test_independent_parts_are_sampled_apart():
    """Together these magnets have 32 modes, and flipping them all at once reaches only two."""
    potentials = []
    for part in range(5):
        names = [f"s{part}_{i}" for i in range(10)]
        potentials += [tn.Potential(pair, np.exp(2 * np.eye(2))) for pair in combinations(names, 2)]
        potentials.append(tn.Potential(names[:1], [1, 1 + part]))
    net = tn.MarkovNetwork(potentials)

    @patiently(0.15)
    def _(options):
        assert_covers(net, {}, options, 0.05)
        draws = net.sample(2000, targets=["s4_1", "s0_0", "s4_0"], exact=False, **options)
        assert np.mean(draws["s4_0"] == draws["s4_1"]) > 0.99
        assert np.mean(draws["s4_0"] & draws["s0_0"]) == pytest.approx(5 / 12, abs=0.1)


def test_one_known_assignment_is_enough_for_an_answer():
    """With no time, no chain meets these constraints, but the priors' favourite does."""
    names = [f"v{i}" for i in range(60)]
    potentials = [tn.Potential([name], np.ones(30) + np.eye(30)[0] / 100) for name in names]
    for first in range(58):
        allowed = np.zeros((30, 30, 30))
        allowed[range(30), range(30), range(30)] = 1
        potentials.append(tn.Potential(names[first : first + 3], allowed))
    net = tn.MarkovNetwork(potentials)
    found = net.infer(targets=["v0"], method="anytime", exact=False, time_limit=1e-6, threads=1)
    assert not found.converged
    assert np.all(found.errors == 0.5)
    assert abs(found.log_evidence - net.infer().log_evidence) < 3 * found.log_evidence_error


def test_a_rare_state_of_a_noiseless_gate_is_reached():
    """The gate can only turn on together with its last parent, so single changes never see it."""
    net = tn.Network()
    parts = [net.add(f"part{i}", tn.Bernoulli(0.1)) for i in range(5)]
    net.add("all", tn.And(parts))
    net.add("alarm", tn.Table([[0.9, 0.1], [0.8, 0.2], [0.5, 0.5], [0.4, 0.6]], ["all", "part0"]))

    @patiently(0.05)
    def _(options):
        assert_covers(net, {"alarm": 1}, options, 0.01)
        assert net.infer({"alarm": 1}, exact=False, **options)["all"][1] > 1e-6


def copied_cause(net, states=2):
    """A rare cause that is seen only through two near-perfect copies."""
    copy = np.eye(states) + 1e-30
    net.add("cause", tn.Table([1] + [1e-11] * (states - 1)))
    net.add("copy", tn.Table(copy, ["cause"]))
    net.add("effect", tn.Table(copy, ["copy"]))


def noiseless_gate(net):
    net.add("effect", tn.AtLeast(3, [net.add(f"part{i}", tn.Bernoulli(1e-4)) for i in range(5)]))


def rival_rare_causes(net):
    """One of them explains the finding, and both together are too rare ever to be met."""
    net.add("effect", tn.Bernoulli(1e-19))
    net.add("rival", tn.Bernoulli(1e-8))
    net.add("finding", tn.NoisyOr({"effect": 0.9, "rival": 0.8}))


@pytest.mark.parametrize(
    "knot", [copied_cause, partial(copied_cause, states=3), noiseless_gate, rival_rare_causes]
)
def test_a_knot_moves_inside_a_model_that_otherwise_mixes(knot):
    """The pools are too dense for blocks, and the sign joins the knot to them without effect."""
    net = tn.Network()
    knot(net)
    people = [net.add(f"person{i}", tn.Bernoulli(0.03)) for i in range(300)]
    seen = np.outer([1e-10] + [0.5] * (len(net.states("effect")) - 1), [1, 1 + 1e-7])
    net.add("sign", tn.Table(np.stack([1 - seen, seen], axis=2), ["effect", "person0"]))
    evidence = {name: 1 for name in ("sign", "finding") if name in net.variables}
    targets = [name for name in net.variables if name not in {*evidence, *people}]
    exact = net.infer(evidence, targets)
    assert 0.02 < 1 - exact["effect"][0] < 0.2
    random = np.random.default_rng(0)
    for pool in range(60):
        members = random.choice(people, 40, replace=False).tolist()
        evidence[net.add(f"pool{pool}", tn.Count(members, sensitivity=0.8, specificity=0.95))] = 3

    @patiently(0.2)
    def _(options):
        found = net.infer(evidence, targets, **options)
        assert found.approximate
        assert found.errors.max() < 0.02
        assert np.all(abs(found.probabilities - exact.probabilities) <= 5 * found.errors)
