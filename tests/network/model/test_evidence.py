"""What a finding or a target may be."""

import datetime

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import tallynet as tn

BINS = pd.interval_range(0.0, 15.0, 3)


@pytest.fixture
def net():
    net = tn.Network()
    net.add("depth", tn.Table([0.5, 0.3, 0.2]), BINS)
    net.add("size", tn.Table([0.1, 0.2, 0.3, 0.4]))
    net.add("colour", tn.Table([0.5, 0.3, 0.2]), ["red", "green", "blue"])
    return net


@pytest.mark.parametrize(
    ("variable", "value", "kept"),
    [
        ("colour", {"red", "blue"}, [1, 0, 1]),
        ("colour", frozenset({"green"}), [0, 1, 0]),
        ("size", {1, "3"}, [0, 1, 0, 1]),
        ("size", range(2), [1, 1, 0, 0]),
        ("size", pd.Interval(1, np.inf), [0, 0, 1, 1]),
        ("size", "[1, 3)", [0, 1, 1, 0]),
        ("depth", 5, [1, 0, 0]),
        ("depth", np.float32(5.5), [0, 1, 0]),
        ("depth", pd.cut([12], [0, 5, 10, 15])[0], [0, 0, 1]),
        ("depth", "(5,10]", [0, 1, 0]),
        ("depth", pd.Interval(6, 7), [0, 1, 0]),
        ("depth", pd.Interval(5, 99), [0, 1, 1]),
        ("depth", {1.5, BINS[2]}, [1, 0, 1]),
    ],
)
def test_a_finding_keeps_the_states_that_it_covers(net, variable, value, kept):
    weights = net.table(variable) * kept
    posterior = net.infer({variable: value})
    assert_allclose(posterior[variable], weights / weights.sum())
    assert np.exp(posterior.log_evidence) == pytest.approx(weights.sum())
    assert net.infer().probability(variable, value) == pytest.approx(weights.sum())
    assert net.gradient(of=(variable, value)).value == pytest.approx(weights.sum())
    assert net.mpe({variable: value}).assignment[variable] == net.states(variable)[weights.argmax()]
    assert set(net.sample(200, {variable: value})[variable]) == set(np.flatnonzero(kept))


@pytest.mark.parametrize(
    ("evidence", "cause"),
    [
        ({"colour": set()}, "empty"),
        ({"colour": {"red", "gren"}}, "did you mean 'green'"),
        ({"colour": ["red", "blue"]}, "as a set"),
        ({"colour": {"red": 0.5}}, "Likelihood"),
        ({"depth": 0}, "no state '0'"),
        ({"depth": np.nan}, "no state"),
        ({"depth": pd.Interval(2, 10)}, r"only a part of the state '\(0.0, 5.0\]'"),
        ({"size": pd.Interval(7, 9)}, "no state"),
        ((np.array([1]), np.array([True])), "whole positions"),
    ],
)
def test_a_finding_that_does_not_fit_is_refused(net, evidence, cause):
    with pytest.raises(tn.EvidenceError, match=cause):
        net.infer(evidence)


@pytest.mark.parametrize(
    "states", [["(-Inf,5)", "[5, Inf)"], ["[0;5[", "[5;9]"], ["0 - 5", "5 - infinity"]]
)
def test_intervals_as_other_programs_spell_them(states):
    net = tn.Network()
    net.add("x", tn.Table([0.4, 0.6]), states)
    assert [net.infer().probability("x", number) for number in (4.9, 5.1)] == [0.4, 0.6]
    assert net.do(x=7).table("x").tolist() == [0, 1]


def test_any_object_finds_the_state_that_it_named():
    days = [datetime.date(2020, 1, 2), datetime.date(2020, 1, 1)]
    net = tn.Network()
    net.add("day", tn.Table([0.4, 0.6]), days)
    assert net.infer().probability("day", days[1]) == 0.6


@pytest.mark.parametrize("dtype", [np.int8, np.int32, np.int64, np.uint16, object])
def test_an_integer_of_any_type_is_a_name(dtype):
    net = tn.Network()
    net.add("1", tn.Bernoulli(0.1))
    net.add("0", tn.Bernoulli(0.2))
    names = np.array([0], dtype)
    for result in (net.infer(targets=names), net.joint(names), net.sample(1, targets=names)):
        assert result.variables == ["0"]
    assert list(net.marginal_map(names).assignment) == ["0"]
    assert net.infer_batch([{"1": 0}], names).variables == ["0"]


def test_a_series_may_not_name_a_variable_twice(net):
    twice = pd.Series(["red", "blue"], ["colour", "colour"])
    for call in (net.infer, net.do, lambda findings: net.explain("size", findings)):
        with pytest.raises(tn.EvidenceError, match="named twice"):
            call(twice)
