"""Best explanations through wide noisy gates with unequal links, against every assignment."""

import numpy as np
import pytest

import tallynet as tn

PARENTS = 18
WORLDS = (np.arange(2**PARENTS)[:, None] >> np.arange(PARENTS) & 1).astype(float)


@pytest.mark.parametrize("seed", range(24))
def test_the_search_finds_the_best_assignment(seed):
    rng = np.random.default_rng(seed)
    net, evidence = tn.Network(), {"x1": tn.Likelihood([0.3, 0.8]), "x2": 0}
    priors = rng.uniform(0.01, rng.choice([0.1, 0.9]), PARENTS)
    names = [net.add(f"x{i}", tn.Bernoulli(p)) for i, p in enumerate(priors)]
    scores = WORLDS @ np.log(priors / (1 - priors)) + np.log1p(-priors).sum()
    scores += np.log(0.3 + 0.5 * WORLDS[:, 1]) + np.where(WORLDS[:, 2], -np.inf, 0)
    for gate in range(rng.integers(1, 4)):
        links = rng.uniform(0, 1, PARENTS) * rng.choice([1, 1, 1e-17])
        links[rng.integers(PARENTS)] = rng.choice([1, 0.5])
        is_or, leak = rng.random() < 0.7, rng.choice([0, 0.01])
        kind = tn.NoisyOr if is_or else tn.NoisyAnd
        name = net.add(f"g{gate}", kind(dict(zip(names, links, strict=True)), leak))
        with np.errstate(divide="ignore"):
            quiet = np.log1p(-links).clip(-1e5)
            quiet = (WORLDS if is_or else 1 - WORLDS) @ quiet + np.log1p(-leak)
            fired = np.log(-np.expm1(quiet))
        if rng.random() < 0.8:
            evidence[name] = int(is_or)
        scores += fired if name in evidence else np.maximum(fired, quiet)
    best = net.mpe(evidence)
    assert best.stats.largest_table < 1000
    assert best.log_probability == pytest.approx(scores.max(), abs=1e-9)
    assert scores[sum(int(best.assignment[x]) << i for i, x in enumerate(names))] == pytest.approx(
        scores.max(), abs=1e-9
    )


def test_a_gate_that_cannot_fire_is_impossible():
    net = tn.Network()
    names = [net.add(f"x{i}", tn.Bernoulli(0.1)) for i in range(40)]
    net.add("gate", tn.NoisyOr({name: 0.1 + i / 100 for i, name in enumerate(names)}))
    assert set(net.mpe().assignment.values()) == {"0"}
    assert net.mpe({"gate": 1}).assignment["x39"] == "1"
    with pytest.raises(tn.ImpossibleEvidence):
        net.mpe({"gate": 1} | dict.fromkeys(names, 0))
