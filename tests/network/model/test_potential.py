import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose

import tallynet as tn

SIZES = {"a": 2, "b": 3, "c": 1, "d": 4, "e": 2}


def test_algebra_matches_einsum():
    rng = np.random.default_rng(0)
    for _ in range(100):
        scopes = ["".join(rng.permutation(list(SIZES))[: rng.integers(5)]) for _ in range(2)]
        tables = [rng.random([SIZES[name] for name in scope]) for scope in scopes]
        product = tn.Potential([*scopes[0]], tables[0]) * tn.Potential([*scopes[1]], tables[1])
        assert product.variables == list(dict.fromkeys("".join(scopes)))
        summed = product.sum_out([name for name in product.variables if rng.random() < 0.5])
        expected = np.einsum(f"{','.join(scopes)}->{''.join(summed.variables)}", *tables)
        assert_allclose(summed.values, expected)
        for axis, name in enumerate(product.variables):
            state = rng.integers(SIZES[name])
            seen = product.observe({name: state})
            assert seen.values.tolist() == product.values.take(state, axis).tolist()


def test_the_ends_of_a_doubles_range():
    huge = tn.Potential(["a"], [1e308, 1e308, 0])
    assert huge.normalised().values.tolist() == [0.5, 0.5, 0]
    assert tn.Potential(["a"], [5e-324, -0.0]).normalised().values.tolist() == [1, 0]
    for overflow in (lambda: huge * huge, lambda: huge.sum_out("a")):
        with pytest.raises(tn.ModelError, match="infinite"):
            overflow()


def test_evidence_slices_or_weighs():
    values = np.arange(12.0).reshape(2, 3, 2)
    table = tn.Potential(["a", "b", "c"], values, states={"b": ["x", "y", "z"]})
    seen = table.observe({"b": "y", "c": tn.Likelihood([2, 0.5])})
    assert seen.variables == ["a", "c"]
    assert_allclose(seen.values, values[:, 1] * [2, 0.5])
    assert_allclose(seen.normalised().values, seen.values / seen.values.sum())
    assert pickle.loads(pickle.dumps(table)).states("b") == ["x", "y", "z"]
    with pytest.raises(tn.EvidenceError, match="no state '1'"):
        table.observe({"b": 1})
    with pytest.raises(tn.EvidenceError, match="unknown variable"):
        table.sum_out("q")
    with pytest.raises(tn.ImpossibleEvidence):
        table.observe({"a": 0, "b": "x", "c": 0}).normalised()


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ((["a", "b"], [1, 2]), "shape"),
        ((["a"], [1, 2], {"a": ["x"]}), "shape"),
        ((["a"], [1, 2], {"b": ["x", "y"]}), "no variable 'b'"),
        ((["a", "a"], np.eye(2)), "twice"),
        (({"a", "b"}, np.eye(2)), "not a set"),
        ((["a"], [1, -1]), "negative"),
        ((["a"], [1, np.nan]), "NaN"),
        ((["a"], []), "must not be empty"),
    ],
)
def test_a_bad_potential_is_refused(arguments, cause):
    with pytest.raises(tn.ModelError, match=cause):
        tn.Potential(*arguments)


def test_a_markov_network_needs_its_potentials_to_agree():
    named = tn.Potential(["a"], [1, 2], {"a": ["x", "y"]})
    net = tn.MarkovNetwork([tn.Potential(["b", "a"], np.eye(2)), named])
    assert (net.variables, net.states("a")) == (["b", "a"], ["x", "y"])
    assert net.potentials[1].values.tolist() == [1, 2]
    with pytest.raises(tn.ModelError, match="different states"):
        tn.MarkovNetwork([named, tn.Potential(["a"], [1, 2], {"a": ["y", "z"]})])
    with pytest.raises(tn.ModelError, match="2 states in one potential and 3"):
        tn.MarkovNetwork([named, tn.Potential(["a"], [1, 2, 3])])


def test_a_huge_product_is_refused():
    with pytest.raises(tn.TooLarge):
        tn.Potential(["a"], np.ones(10**5)) * tn.Potential(["b"], np.ones(10**5))
