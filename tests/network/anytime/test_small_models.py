"""With the exact route turned off, every kind of node against enumeration."""

import numpy as np
import pytest

import tallynet as tn
from network.anytime.patience import patiently
from network.query.generator import FAMILIES, evidence_for

SEEDS = {"mixed": 40, "wide": 10, "long_sums": 4, "markov": 10, "unnormalised": 6}


def cases(family, first):
    for seed in range(first, first + SEEDS[family]):
        recipe = FAMILIES[family](seed)
        evidence = evidence_for(recipe)
        yield recipe, evidence, recipe.oracle.joint(evidence)


def answer(joint, query, *arguments, **options):
    """None if the query rightly finds no possible assignment."""
    if joint.any():
        return query(*arguments, exact=False, **options)
    with pytest.raises((tn.ImpossibleEvidence, tn.TooLarge)):
        query(*arguments, exact=False, **options)
    return None


@pytest.mark.parametrize("family", SEEDS)
def test_estimates_lie_within_their_errors(family):
    @patiently(0.03)
    def _(options):
        covered = []
        for recipe, evidence, joint in cases(family, 0):
            found = answer(joint, recipe.net.infer, evidence, **options)
            if found is None:
                continue
            exact = [recipe.oracle.marginal(joint, [name]) / joint.sum() for name in found]
            misses = np.abs(found.probabilities - np.concatenate(exact))
            log_miss = abs(found.log_evidence - float(np.log(joint.sum())))
            covered += [*(misses <= 3 * found.errors + 1e-9)]
            covered.append(log_miss <= 3 * found.log_evidence_error + 1e-9)
            if found.converged:
                assert np.all(misses <= 8 * found.errors + 0.01), evidence
                assert log_miss <= 8 * found.log_evidence_error + 0.05, evidence
        assert np.mean(covered) > 0.9


@pytest.mark.parametrize("family", SEEDS)
@pytest.mark.parametrize("whole", [True, False], ids=["mpe", "marginal_map"])
def test_explanations_are_scored_exactly_and_nearly_all_the_best(family, whole):
    @patiently(0.02)
    def _(options):
        best = []
        for recipe, evidence, joint in cases(family, 100):
            names = recipe.oracle.names if whole else recipe.some(recipe.states, 1, 3)
            found = answer(joint, recipe.net.marginal_map, names, evidence, **options)
            if found is None or found.log_probability_error:
                continue
            table = recipe.oracle.marginal(joint, names)
            own = table[tuple(recipe.net.states(n).index(found.assignment[n]) for n in names)]
            best.append(own >= table.max() * (1 - 1e-8))
            if found.log_probability != pytest.approx(float(np.log(own)), abs=1e-8):
                pytest.fail(f"{found} has the wrong score")
            if found.optimal and not best[-1]:
                pytest.fail(f"{found} is not optimal")
        assert sum(best) >= 0.75 * len(best) > 0


def test_draws_are_possible_and_follow_the_posterior():
    @patiently(0.03)
    def _(options):
        misses = []
        for recipe, evidence, joint in cases("mixed", 200):
            draws = answer(joint, recipe.net.sample, 400, evidence, **options)
            if draws is None:
                continue
            if not np.all(joint[tuple(draws[name] for name in recipe.oracle.names)] > 0):
                pytest.fail(f"a draw is impossible, given {evidence}")
            for name in draws:
                exact = recipe.oracle.marginal(joint, [name]) / joint.sum()
                misses += [*abs(np.bincount(draws[name], minlength=len(exact)) / 400 - exact)]
        assert np.mean(misses) < 0.03
