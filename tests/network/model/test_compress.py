import numpy as np
import pytest
from numpy.testing import assert_allclose

import tallynet as tn
from network.query.generator import Recipe, numbered
from network.query.oracle import table_of


def with_table(values):
    net = tn.Network()
    parents = [
        net.add(f"p{at}", tn.Table(np.full(size, 1 / size)))
        for at, size in enumerate(values.shape[:-1])
    ]
    net.add("child", tn.Table(values, parents))
    return net


def roots(seed, sizes=(2, 2, 2, 3)):
    recipe = Recipe(seed)
    for _ in range(recipe.rng.integers(2, 8)):
        size = recipe.pick(sizes)
        recipe.add(tn.Table(recipe.rows(size)), numbered(size))
    return recipe


def assert_found(table, seed):
    result = with_table(table).compress(0)
    assert list(result.errors) == ["child"], seed
    assert_allclose(result.network.table("child"), table, rtol=2e-12, atol=0)


def test_noisy_maxima_are_found_in_any_order_of_states():
    for seed in range(300):
        recipe = roots(seed)
        if seed % 2:
            kind, states = recipe.logic(list(recipe.states))
        else:
            kind, states = recipe.graded(list(recipe.states))
            for link in kind.links.values():
                link[recipe.pick([0, 1])] = np.eye(len(states))[-isinstance(kind, tn.NoisyMin)]
        table = table_of(kind, states, recipe.states)
        assert_found(table[..., recipe.rng.permutation(len(states))], seed)


def test_functions_of_a_count_are_found_whichever_state_counts():
    for seed in range(300):
        recipe = roots(seed)
        parents = [(name, recipe.pick(states)) for name, states in recipe.states.items()]
        count, noise = int(recipe.rng.integers(len(parents) + 1)), recipe.pick([1.0, 0.9])
        kind, size = recipe.pick(
            [
                (tn.AtLeast(count, parents, noise, noise), 2),
                (tn.Exactly(count, parents, noise, noise), 2),
                (tn.Count(parents, output=recipe.rows(len(parents) + 1, 3)), 3),
            ]
        )
        assert_found(table_of(kind, numbered(size), recipe.states), seed)


def test_a_sum_of_graded_parents_is_found():
    assert_found(np.eye(9)[np.indices((3, 4, 2, 3)).sum(axis=0)], None)


@pytest.fixture
def noisy_or():
    links = dict(zip("abcdef", np.linspace(0.31, 0.93, 6), strict=True))
    return table_of(tn.NoisyOr(links, 0.0123), numbered(2), dict.fromkeys(links, numbered(2)))


def test_one_odd_entry_is_enough_to_keep_a_table(noisy_or):
    counts = np.eye(7)[np.indices((2,) * 6).sum(axis=0)]
    for table, change in ((noisy_or, 1e-9), (counts, 1e-30)):
        for row in range(1, 63):  # The end rows are alone with their counts.
            odd = table.reshape(64, -1).copy()
            odd[row, odd[row].argmin()] += change
            assert with_table(odd.reshape(table.shape)).compress(0).errors == {}, row


def test_rounded_tables_need_a_tolerance_and_report_their_error(noisy_or):
    net = with_table(noisy_or.round(4))
    assert net.compress(1e-9).errors == {}
    result = net.compress(1e-3)
    assert (net.kind("child"), result.network.kind("child")) == ("Table", "NoisyOr")
    error = abs(result.network.table("child") - net.table("child")).max()
    assert 0 < error <= 1e-3
    assert result.errors == {"child": error}
    assert result.largest_error == error
    assert result.probability_error == pytest.approx(error)
    with pytest.raises(tn.ModelError, match="tolerance"):
        net.compress(-1)


@pytest.mark.parametrize("name", ["cpcs360_BN_80", "cpcs422_BN_86"])
def test_every_large_cpcs_table_becomes_a_gate(data, name):
    net = tn.read(data / f"networks/uai/cpcs/{name}.uai.gz")
    result = net.compress()
    assert {name for name in net if len(net.parents(name)) >= 4} <= set(result.errors)
    assert result.largest_error <= 1e-5
