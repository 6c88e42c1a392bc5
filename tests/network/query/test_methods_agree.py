"""Networks too large to enumerate: the default pipeline against dense tables."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

import tallynet as tn
from network.query.generator import Recipe, numbered


def long(seed):
    """Layers of roots, and gates over recent nodes, so that the tree width stays small."""
    recipe = Recipe([seed, 5])
    for _ in range(recipe.rng.integers(3, 10)):
        for _ in range(recipe.rng.integers(1, 7)):
            root = tn.Bernoulli(recipe.pick([0.2, recipe.chance()])), numbered(2)
            cause = recipe.some(list(recipe.states)[-5:], 0, 2)
            recipe.add(*(root if recipe.sometimes(0.7) else recipe.table(cause)))
        recent = [name for name in list(recipe.states)[-14:] if len(recipe.states[name]) < 4]
        for _ in range(recipe.rng.integers(1, 6)):
            recipe.add(*recipe.gate(recipe.some(recent, 2, 7)))
    return recipe


def check_agreement(recipe):
    net, names = recipe.net, recipe.some(recipe.states, 1, 25)
    targets = recipe.pick([None, recipe.some(recipe.states, 1, 6)])
    draws = net.sample(5, targets=names).to_frame().to_dict("records")
    cases = [
        {name: row[name] for name in names[: len(names) - at // 4]} for at, row in enumerate(draws)
    ]
    batch = net.infer_batch(cases * 8, targets)
    for row, evidence in enumerate(cases):
        dense = net.infer(evidence, targets, method="moral")
        found = net.infer(evidence, targets)
        assert_allclose(found.probabilities, dense.probabilities, rtol=1e-9)
        in_batch = np.concatenate([table[row] for table in batch.values()])
        assert_allclose(in_batch, dense.probabilities, rtol=1e-9)
        for log_evidence in (found.log_evidence, batch.log_evidence[row]):
            assert log_evidence == pytest.approx(dense.log_evidence, abs=1e-9)

    def log_probability(assignment):
        return pytest.approx(net.infer(assignment, [], method="moral").log_evidence, abs=1e-9)

    best = net.mpe(evidence)
    assert best.log_probability == log_probability(best.assignment)
    drawn = net.sample(1, evidence).to_frame().iloc[0].to_dict()
    assert log_probability(drawn).expected <= best.log_probability + 1e-9
    free = [name for name in net if name not in evidence]
    few = recipe.some([name for name in free if len(recipe.states[name]) < 5], 1, 4)
    joint, likeliest = net.joint(few, evidence), net.marginal_map(few, evidence)
    greatest = np.log(joint.probabilities.max()) + joint.log_evidence
    assert greatest == log_probability(evidence | likeliest.assignment)


@pytest.mark.parametrize("seed", range(12))
def test_long_networks(seed):
    check_agreement(long(seed))
