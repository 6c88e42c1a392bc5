"""Each query against enumeration."""

import copy
from functools import partial

import numpy as np
import pytest
from numpy.testing import assert_allclose

import tallynet as tn
from network.query.generator import FAMILIES, evidence_for
from network.query.oracle import mentions, split, table_of


def assert_close(found, expected, note=""):
    """Relative, so that tiny values count."""
    assert_allclose(found, expected, rtol=1e-9, atol=1e-300, err_msg=str(note))


def assert_log(found, probability, note=""):
    assert found == pytest.approx(float(np.log(probability)), rel=1e-10, abs=1e-9), note


def possible_joint(recipe, evidence, query):
    """P(all, evidence); or None, once `query` has refused the evidence as impossible."""
    joint = recipe.oracle.joint(evidence)
    if joint.any():
        return joint
    with pytest.raises(tn.ImpossibleEvidence):
        query()
    return None


def check_infer(recipe, evidence, targets=None, **options):
    def query():
        return recipe.net.infer(evidence, targets, **options)

    if (joint := possible_joint(recipe, evidence, query)) is None:
        return
    posterior, total = query(), joint.sum()
    assert posterior.variables == (recipe.oracle.names if targets is None else targets)
    assert not posterior.approximate
    assert_log(posterior.log_evidence, total, (evidence, targets))
    for name in posterior:
        expected = recipe.oracle.marginal(joint, [name]) / total
        assert_close(posterior[name], expected, (name, evidence, targets))


def some_targets(recipe):
    return recipe.pick([None, recipe.some(recipe.states, 0, 3)])


def marginals(recipe, **options):
    for _ in range(3):
        check_infer(recipe, evidence_for(recipe), some_targets(recipe), **options)


def moral(recipe, **options):
    check_infer(recipe, evidence_for(recipe), some_targets(recipe), method="moral", **options)


def repeats(recipe, **options):
    """New values for the same variables, so that cached plans are used."""
    names, targets = list(evidence_for(recipe)), some_targets(recipe)
    for soft in (0, 0, 0, 0, 0, 0.5, 0):
        evidence = evidence_for(recipe, names, soft)
        check_infer(recipe, evidence, targets, **options)
    check_infer(recipe, evidence, targets, **options)
    check_infer(recipe, evidence_for(recipe, names[1:]), targets, **options)
    check_infer(recipe, evidence, some_targets(recipe), **options)


def tight_memory(recipe, **options):
    evidence = evidence_for(recipe)
    if not recipe.oracle.joint(evidence).any():
        return
    peak = recipe.net.plan(evidence).stats.peak_bytes
    for budget in (max(peak * share, 1) for share in (0.7, 0.3)):
        try:
            stats = recipe.net.infer(evidence, memory=budget, **options).stats
        except tn.TooLarge:
            continue
        assert stats.peak_bytes <= budget
        check_infer(recipe, evidence, memory=budget, **options)


def batch(recipe, **options):
    names, targets = list(evidence_for(recipe)), some_targets(recipe)
    distinct = [evidence_for(recipe, recipe.some(names, 0, 7), soft=0) for _ in range(5)]
    rows = recipe.rng.integers(5, size=recipe.pick([1, 7, 70, 300]))
    result = recipe.net.infer_batch([distinct[row] for row in rows], targets, **options)
    for case in np.unique(rows):
        joint, chosen = recipe.oracle.joint(distinct[case]), rows == case
        total = joint.sum()
        assert (result.impossible[chosen] == (total == 0)).all(), distinct[case]
        if total:
            assert_allclose(result.log_evidence[chosen], np.log(total), rtol=1e-10, atol=1e-9)
        for name in result:
            found = result[name][chosen]
            expected = recipe.oracle.marginal(joint, [name]) / total if total else np.nan
            assert_close(found, np.broadcast_to(expected, found.shape), (name, distinct[case]))


def joint(recipe, **options):
    check_joint(recipe, evidence_for(recipe), recipe.some(recipe.states, 1, 4), **options)


def check_joint(recipe, evidence, names, **options):

    def query():
        return recipe.net.joint(names, evidence, **options)

    if (whole := possible_joint(recipe, evidence, query)) is not None:
        found = query()
        assert_log(found.log_evidence, whole.sum())
        expected = recipe.oracle.marginal(whole, names) / whole.sum()
        assert_close(found.probabilities, expected, (names, evidence))


def check_explanation(recipe, evidence, names, query):
    if (whole := possible_joint(recipe, evidence, query)) is not None:
        found, table = query(), recipe.oracle.marginal(whole, names)
        assert sorted(found.assignment) == sorted(names)
        chosen = tuple(recipe.states[name].index(found.assignment[name]) for name in names)
        assert_close(table[chosen] / table.max(), 1, (names, evidence))
        assert_log(found.log_probability, table.max(), (names, evidence))


def mpe(recipe, **options):
    evidence = evidence_for(recipe)
    names = recipe.oracle.names
    check_explanation(recipe, evidence, names, lambda: recipe.net.mpe(evidence, **options))


def marginal_map(recipe, **options):
    evidence, names = evidence_for(recipe), recipe.some(recipe.states, 1, 7)
    net = recipe.net
    check_explanation(recipe, evidence, names, lambda: net.marginal_map(names, evidence, **options))


def samples(recipe, **options):
    evidence, targets, count = evidence_for(recipe), some_targets(recipe), 4000

    def query():
        return recipe.net.sample(count, evidence, targets, seed=5, **options)

    if (whole := possible_joint(recipe, evidence, query)) is None:
        return
    draws = query()
    names = draws.variables
    assert names == (recipe.oracle.names if targets is None else targets)
    if not names:
        return
    table = recipe.oracle.marginal(whole, names)
    assert table[tuple(draws.values())].all(), ("an impossible draw", evidence)
    for group in [names[-2:], *(recipe.some(names, 1, 3) for _ in range(4))]:
        expected = count * recipe.oracle.marginal(whole, group) / whole.sum()
        seen = np.zeros(expected.shape)
        np.add.at(seen, tuple(draws[name] for name in group), 1)
        assert (abs(seen - expected) <= 6 * np.sqrt(expected) + 6).all(), (group, evidence)


def moved_kinds(recipe, kind, slopes):
    """Yields (derivative, the kind with that one parameter moved by 1) for a few parameters."""
    named = {split(parent)[0]: (at, parent) for at, parent in enumerate(mentions(kind))}
    for parameter, held in slopes.items():
        parent = recipe.pick(list(held)) if isinstance(held, dict) else None
        derivatives = np.asarray(held if parent is None else held[parent])
        entry = tuple(recipe.rng.integers(size) for size in derivatives.shape)
        step = np.zeros(derivatives.shape)
        step[entry] = 1
        moved = copy.deepcopy(kind)
        if parameter in ("sensitivity", "specificity"):
            unit = np.eye(len(named))[named[parent][0]]
            setattr(moved, parameter, getattr(kind, parameter) + unit)
        elif parameter == "links":
            moved.links[named[parent][1]] += step
        elif parameter == "leak" and kind.leak is None:
            moved.leak = np.eye(len(step))[0 if isinstance(kind, tn.NoisyMax) else -1] + step
        elif parameter in ("leak", "output"):
            setattr(moved, parameter, getattr(kind, parameter) + step)
        else:
            continue
        yield derivatives[entry], moved


def moved_tables(recipe, gradient):
    """Yields (factor, derivative, its table with that one parameter raised by 1)."""
    for factor, (key, slopes) in enumerate(gradient.items()):
        table = recipe.oracle.factors[factor][1]
        if "table" in slopes:
            for _ in range(2):
                entry = tuple(recipe.rng.integers(size) for size in np.shape(table))
                moved = np.array(table)
                moved[entry] += 1
                yield factor, np.asarray(slopes["table"])[entry], moved
        elif not np.isclose(table, 1).all(axis=tuple(range(table.ndim - 1))).any():
            # A gate whose state is constant does not depend on its parameters at all.
            for derivative, kind in moved_kinds(recipe, recipe.kinds[key], slopes):
                yield factor, derivative, table_of(kind, recipe.states[key], recipe.states)


def barren_nodes(recipe, asked):
    """Those that sum to 1 whatever their parameters, being above nothing that is asked about."""
    if not isinstance(recipe.net, tn.Network):
        return set()
    needed = set(asked)
    for scope, table in reversed(recipe.oracle.factors):
        if scope[-1] in needed or not np.allclose(table.sum(axis=-1), 1):
            needed.update(scope)
    return set(recipe.states) - needed


def gradient(recipe, **options):
    check_gradient(recipe, evidence_for(recipe), **options)


def check_gradient(recipe, evidence, **options):
    """P(evidence) is linear in each parameter, so a finite difference of 1 is exact."""
    oracle = recipe.oracle
    of = None
    if oracle.names and recipe.sometimes(0.5):
        name = recipe.pick(oracle.names)
        of = name, recipe.pick(recipe.states[name])

    def query():
        return recipe.net.gradient(evidence, of, **options)

    if (whole := possible_joint(recipe, evidence, query)) is None:
        return
    found, total = query(), whole.sum()
    event = oracle.product(oracle.weights(dict([of] if of else [])))
    share = (whole * event).sum() / total
    assert found.value == pytest.approx(float(share if of else np.log(total)), rel=1e-9, abs=1e-12)
    barren = barren_nodes(recipe, [*evidence, *(of or ())[:1]])
    moves = []
    for factor, derivative, moved in moved_tables(recipe, found):
        if barren.intersection(oracle.factors[factor][0]):
            assert derivative == 0
        else:
            moves.append((factor, derivative, moved))
    for factor, derivative, moved in (moves[at] for at in recipe.some(range(len(moves)), 8, 8)):
        scope, table = oracle.factors[factor]
        others = oracle.factors[:factor] + oracle.factors[factor + 1 :] + oracle.weights(evidence)
        rest = oracle.product(others) / total
        change = rest * oracle.spread(scope, moved - table)
        expected = (change * (event - share if of else 1)).sum()
        rounding = 1e-10 * (rest * oracle.spread(scope, abs(moved) + table)).sum()
        if rounding > 1e290:  # Past what a double holds.
            continue
        assert abs(derivative - expected) <= rounding + 1e-300, (
            derivative,
            expected,
            scope,
            evidence,
            of,
        )


def repeats_of_every_query(recipe, **options):
    """Enough cases on the same variables that plans are shared, searched again and compiled."""
    net, observed = recipe.net, list(evidence_for(recipe))
    names, every = recipe.some(recipe.states, 1, 3), recipe.oracle.names
    for turn in range(10):
        evidence = evidence_for(recipe, observed, soft=0.5 * (turn == 9))
        check_joint(recipe, evidence, names, **options)
        check_explanation(recipe, evidence, every, partial(net.mpe, evidence, **options))
        best = partial(net.marginal_map, names, evidence, **options)
        check_explanation(recipe, evidence, names, best)
        if turn % 3 == 0:
            check_gradient(recipe, evidence, **options)
    if recipe.oracle.joint(evidence).any():
        draws = [net.sample(3, evidence, seed=1, **options) for _ in range(10)]
        assert all((later[name] == draws[0][name]).all() for later in draws for name in every)


CHECKS = [
    marginals,
    moral,
    repeats,
    tight_memory,
    batch,
    joint,
    mpe,
    marginal_map,
    samples,
    gradient,
    repeats_of_every_query,
]


def run(check, family, seeds, **options):
    for seed in seeds:
        try:
            check(FAMILIES[family](seed), **options)
        except BaseException as error:
            error.add_note(f"in {check.__name__}({family}({seed}), **{options})")
            raise
