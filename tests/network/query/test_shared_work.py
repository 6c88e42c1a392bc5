"""Queries that share work between targets or rows, against one small query for each."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

import tallynet as tn


def findings_network(seed, least_link):
    """(network, evidence): noisy gates on 60 diseases, of which some have a common cause."""
    rng = np.random.default_rng(seed)
    net = tn.Network()
    net.add("season", tn.Table([0.5, 0.3, 0.2]))
    for d in range(60):
        rates = rng.uniform(0.01, 0.2, 3)
        seasonal = tn.Table(np.column_stack([1 - rates, rates]), ["season"])
        net.add(f"d{d}", seasonal if d < 6 else tn.Bernoulli(rates[0]))
    for f in range(150):
        parents = rng.choice(60, rng.integers(1, 9), replace=False)
        links = {f"d{d}": rng.choice([least_link, rng.uniform(0.1, 1)]) for d in parents}
        leak = 0.01 if f < 9 else rng.choice([0, 1e-3])
        net.add(f"f{f}", rng.choice([tn.NoisyOr, tn.NoisyOr, tn.NoisyAnd])(links, leak))
    evidence = {f"f{f}": f % 3 > 0 for f in range(1, 9)}
    return net, evidence | {"d0": 0, "d7": tn.Likelihood([0.2, 0.9])}


@pytest.mark.parametrize("least_link", [0.3, 1e-17, 1e-307])
@pytest.mark.parametrize("seed", range(3))
def test_unobserved_findings_share_the_evidence(seed, least_link):
    net, evidence = findings_network(seed, least_link)
    for turn in range(3):  # Later turns use a plan that leaves the states open.
        evidence["f2"], evidence["d0"] = turn % 2 == 0, turn // 2
        together = net.infer(evidence)
        for name in net.variables[::4]:
            assert_allclose(together[name], net.infer(evidence, name)[name], 1e-11, 1e-300)


def test_all_links_of_long_chains_are_answered():
    rng = np.random.default_rng(0)
    chains, gates = tn.Network(), tn.Network()
    for d in range(80):
        for net in (chains, gates):
            net.add(f"d{d}", tn.Bernoulli(0.02 + d / 1000))
    links_of = {}
    for f in range(10):
        last, links = "d0", {"d0": 1.0}
        for d in 1 + rng.choice(79, 40, replace=False):
            link = links[f"d{d}"] = rng.uniform(0.1, 0.9)
            table = [[[1, 0], [1 - link, link]], [[0, 1], [0, 1]]]
            last = chains.add(f"f{f} to {d}", tn.Table(table, [last, f"d{d}"]))
            links_of[last] = dict(links)
        gates.add(last, tn.NoisyOr(links))
    evidence = dict.fromkeys(gates.variables[80:], 1)
    found = chains.infer(evidence, time_limit=60)
    assert_allclose(found["d3"], gates.infer(evidence, "d3")["d3"], 1e-11)
    for name in list(links_of)[5::43][:8]:
        # The chain's finding, declared again as a gate with this link as one parent.
        (finding,) = (last for last in evidence if last.split()[0] == name.split()[0])
        rest = {d: link for d, link in links_of[finding].items() if d not in links_of[name]}
        cut = gates.copy()
        cut.add("link", tn.NoisyOr(links_of[name]))
        cut.add("finding", tn.NoisyOr({"link": 1, **rest}))
        others = {last: 1 for last in evidence if last != finding}
        assert_allclose(found[name], cut.infer(others | {"finding": 1}, "link")["link"], 1e-11)


def tangled_logic(rng):
    """(network, ends): chains of every kind of gate, many of them equal, on shared roots."""
    net = tn.Network()
    chances = rng.choice([0, 1, *rng.uniform(0.05, 0.5, 20)], 30)
    roots = [net.add(f"v{at}", tn.Bernoulli(chance)) for at, chance in enumerate(chances)]
    ends, counted = [], roots[:6]
    for theme in rng.integers(5, size=14):
        last = str(rng.choice(net.variables))
        for _ in range(rng.integers(1, 9)):
            parents = [*dict.fromkeys([last, *rng.choice(roots, rng.integers(1, 3)).tolist()])]
            on = [(parent, "1") for parent in parents]
            if rng.random() < 0.2:
                counted = rng.choice(roots, rng.integers(4, 20), replace=False).tolist()
            kind = [
                tn.Or(on),
                tn.And(on),
                tn.NoisyOr({**dict.fromkeys(on, 0.7), on[0]: 1}, rng.choice([0, 0.02])),
                tn.Sum(dict.fromkeys(parents, 1)),
                tn.AtLeast(2, counted) if rng.random() < 0.5 else tn.Count(counted),
            ][theme]
            if rng.random() < 0.2:
                net.add(f"v{len(net)}", kind)
            last = net.add(f"v{len(net)}", kind)
        ends.append(last)
    return net, ends


@pytest.mark.parametrize("seed", range(16))
def test_all_targets_at_once_match_each_alone(seed):
    rng = np.random.default_rng(seed)
    net, ends = tangled_logic(rng)
    draw = net.sample(1, targets=ends[::2])
    evidence = {name: net.states(name)[draw[name][0]] for name in draw}
    together = net.infer(evidence)
    assert_allclose([together[name].sum() for name in net], 1)
    for name in net.variables[seed % 9 :: 9]:
        assert_allclose(together[name], net.infer(evidence, name)[name], 1e-9, 1e-300)


def test_rows_with_few_findings_in_a_large_network():
    rng = np.random.default_rng(0)
    net = tn.Network()
    net.add("class", tn.Table([0.2, 0.3, 0.5]))
    for topic in range(20):
        net.add(f"t{topic}", tn.Table(rng.dirichlet([1, 1], 3), ["class"]))
    for word in range(3000):
        net.add(f"w{word}", tn.Table(rng.dirichlet([1, 1], 2), [f"t{word % 20}"]))
    rows = [{f"w{w}": int(w % 2) for w in rng.choice(3000, size)} for size in [0, *[5] * 300, 2000]]
    batch = net.infer_batch(rows, ["class", "w7"])
    assert batch.stats.multiply_adds < 300 * 1000 + 1e5
    for row in (0, 1, 150, 301):
        alone = net.infer(rows[row], ["class", "w7"])
        assert batch.log_evidence[row] == pytest.approx(alone.log_evidence, abs=1e-10)
        assert_allclose(batch["class"][row], alone["class"], 1e-11)
        assert_allclose(batch["w7"][row], alone["w7"], 1e-11)
