import numpy as np
import pytest
from numpy.testing import assert_allclose

import tallynet as tn
from network.query.generator import mixed, wide


@pytest.fixture
def net():
    net = tn.Network()
    net.add("rain", tn.Bernoulli(0.2))
    net.add("wind", tn.Bernoulli(0.3), states=["Yes", "No"])
    net.add("season", tn.Table([0.5, 0.3, 0.2], states=["dry", "wet", "cold"]))
    return net


@pytest.mark.parametrize(("family", "seeds"), [(mixed, 150), (wide, 15)])
def test_tables_follow_the_definitions(family, seeds):
    for recipe in map(family, range(seeds)):
        for scope, table in recipe.oracle.factors:
            assert recipe.net.parents(scope[-1]) == scope[:-1]
            assert_allclose(recipe.net.table(scope[-1]), table, rtol=1e-12, atol=0)


def test_noisy_or_by_hand(net):
    net.add("siren", tn.NoisyOr({"wind": 0.95, ("season", "wet"): 0.1}, leak=1e-3))
    off = 0.999 * np.outer([0.05, 1], [1, 0.9, 1])
    assert_allclose(net.table("siren")[..., 0], off)
    assert (net.kind("siren"), net.kind("rain")) == ("NoisyOr", "Table")


def test_a_tiny_link_survives(net):
    net.add("rare", tn.NoisyOr({"rain": 1e-17}))
    assert net.table("rare")[:, 1].tolist() == [0, 1e-17]


def test_the_true_state_is_found_by_name(net):
    net.add("calm", tn.Not("wind"), states=["true", "false"])
    assert net.table("wind").tolist() == [0.3, 0.7]
    assert net.table("calm").tolist() == [[0, 1], [1, 0]]


def test_a_counted_state_is_matched_like_evidence(net):
    net.add("both", tn.And({"rain": 0, "wind": False}))
    assert net.table("both")[..., 1].tolist() == [[0, 1], [0, 0]]


def test_a_sum_names_its_states_by_their_totals(net):
    net.add("die", tn.Table([0.5, 0.5], states=[3, 4]))
    net.add("score", tn.Sum({"die": -1, "wind": 2}))
    assert net.states("score") == ["-4", "-3", "-2", "-1"]
    assert net.table("score").argmax(axis=-1).tolist() == [[3, 1], [2, 0]]


def test_noise_by_name_leaves_other_parents_exact(net):
    net.add("n", tn.Count(["rain", "wind"], sensitivity={"wind": 0.5}, leak=0.5))
    assert net.table("n")[1, 0].tolist() == [0, 0.25, 0.5, 0.25]


@pytest.mark.parametrize("leak", [1, np.int64(1), np.float32(1), np.array(1.0), [0, 1]])
def test_a_leak_of_any_type_of_number_is_a_chance(net, leak):
    net.add("n", tn.Count(["rain"], leak=leak))
    assert net.table("n").tolist() == [[0, 1, 0], [0, 0, 1]]


def test_rounded_rows_are_normalised(net):
    net.add("third", tn.Table([0.33, 0.33, 0.33]))
    assert_allclose(net.table("third"), 1 / 3, rtol=1e-15)


def test_a_table_may_be_a_matrix(net):
    rows = np.random.default_rng(0).dirichlet([1, 1], 6)
    net.add("x", tn.Table(rows, ["rain", "season"]))
    assert_allclose(net.table("x"), rows.reshape(2, 3, 2))


@pytest.mark.parametrize(
    ("node", "cause"),
    [
        (tn.Bernoulli(1.5), "between 0 and 1"),
        (tn.Bernoulli(float("nan")), "NaN"),
        (tn.Bernoulli(None), "NoneType"),
        (tn.Bernoulli(0.5, states=["a", "b", "c"]), "2 states, but 3"),
        (tn.Bernoulli(0.5, states=["a", "a"]), "'a' twice"),
        (tn.Bernoulli(0.5, states=["a", ""]), "empty name"),
        (tn.Bernoulli(0.5, states="ab"), "list of names"),
        (tn.Table([0.5, 0.5], ["rain"]), r"shape \(2,\) but needs \(2, any\)"),
        (tn.Table(np.full((3, 2, 2), 0.5), ["rain", "season"]), r"needs \(2, 3, any\)"),
        (tn.Table([]), "empty"),
        (tn.Table(np.full((2, 2, 2), 0.5), {"rain", "wind"}), "not a set"),
        (tn.Bernoulli(0.5, states={"a", "b"}), "not a set"),
        (tn.Count({"rain", "wind"}, sensitivity=[0.9, 0.8]), "not a set"),
        (tn.Table([[0.5, 0.5], [1]], ["rain"]), "shape"),
        (tn.Table([1.5, -0.5]), "negative"),
        (tn.Table([np.nan, 1]), "NaN"),
        (tn.Table([np.inf, 1]), "infinite"),
        (tn.Table([[0.5, 0.5], [0.5, 0.45]], ["wind"]), r"wind=No\) sums to 0.95"),
        (tn.Table(np.eye(2), ["new"]), "cycle"),
        (tn.Or(["rian"]), "did you mean 'rain'"),
        (tn.Or(["rain", "rain"]), "'rain' is named twice"),
        (tn.Or(["season"]), "no single true state"),
        (tn.Or([("season", "wett")]), "did you mean 'wet'"),
        (tn.Or([("season", 1)]), "no state '1'"),
        (tn.Or(["a\0\x1b"]), r"'a\\x00\\x1b'"),
        (tn.Or([3]), "a parent must be a name"),
        (tn.NoisyOr({"rain": -0.1}), "link"),
        (tn.NoisyOr(["rain"]), "mapping"),
        (tn.NoisyAnd({"rain": 0.5}, leak=2), "leak"),
        (tn.Count(["rain", "wind"], sensitivity=[0.9] * 3), "3 values for 2 parents"),
        (tn.Count(["rain"], specificity={"wind": 0.9}), "not a parent"),
        (tn.Count(["rain"], output=np.eye(3)), "output"),
        (tn.AtLeast(3, ["rain", "wind"]), "between 0 and 2"),
        (tn.Exactly(0.5, ["rain"]), "whole number"),
        (tn.NoisyMax({"rain": np.eye(2), "season": np.eye(3)}), "link from 'season'"),
        (tn.NoisyMin({}), "needs a link"),
        (tn.Sum({"season": 2}), "not whole numbers"),
        (tn.Sum({"season": [1, 2]}), "3 values"),
        (tn.Sum({"rain": 1.5}), "whole number"),
        (tn.Sum(["rain"], thresholds=[1, 1]), "increase"),
        (tn.Sum({"rain": "a"}), "whole number"),
        (tn.Table(np.eye(2), ["\ud800"]), "surrogate"),
        ([0.5, 0.5], "kind of node"),
        (tn.Table, "kind of node"),
    ],
)
def test_a_bad_node_is_refused_and_changes_nothing(net, node, cause):
    with pytest.raises(tn.ModelError, match=cause) as caught:
        net.add("new", node)
    assert "'new'" in str(caught.value)
    assert net.variables == ["rain", "wind", "season"]
    net.add("new", tn.Bernoulli(0.5))


@pytest.mark.parametrize(("name", "cause"), [("rain", "already"), ("", "empty"), (7, "string")])
def test_a_bad_name_is_refused(net, name, cause):
    with pytest.raises(tn.ModelError, match=cause):
        net.add(name, tn.Bernoulli(0.5))


def test_huge_gates_are_cheap_but_not_written_out():
    net = tn.Network()
    parts = [net.add(f"p{i}", tn.Bernoulli(0.1)) for i in range(5000)]
    net.add("failed", tn.Count(parts, 0.9, 0.9))
    with pytest.raises(tn.TooLarge, match=r"'failed'.* 1e\+1508 entries"):
        net.table("failed")
    with pytest.raises(tn.TooLarge, match="totals"):
        net.add("score", tn.Sum(dict.fromkeys(parts, 10**9)))


def test_copies_and_interventions_leave_the_original_alone(net):
    net.add("wet", tn.Or(["rain", "wind"]))
    other, forced = net.copy(), net.do({"wet": True}, season="cold")
    other.add("more", tn.Bernoulli(0.5))
    net.add("else", tn.Bernoulli(0.5))
    assert ("more" in net, "else" in other, "else" in forced) == (False, False, False)
    assert (forced.parents("wet"), forced.table("wet").tolist()) == ([], [0, 1])
    assert forced.table("season").tolist() == [0, 0, 1]
    assert net.parents("wet") == ["rain", "wind"]
    with pytest.raises(tn.EvidenceError, match="did you mean 'cold'"):
        net.do(season="colt")
