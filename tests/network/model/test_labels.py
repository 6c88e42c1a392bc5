"""Numbers that have labels go by them, and a shape that does not fit is refused."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import tallynet as tn

ILL = ["present", "absent"]
DAYS = pd.DataFrame(
    {
        "rain": ["yes"] * 4 + ["no"] * 5,
        "road": ["wet", "wet", "wet", "dry", "wet", "dry", "dry", "dry", "dry"],
    }
)
ROAD = [[0.75, 0.25], [0.2, 0.8]]


@pytest.fixture
def net():
    net = tn.Network()
    net.add("rain", tn.Table([0.4, 0.6]), ["yes", "no"])
    net.add("wind", tn.Table([0.3, 0.7]), ["yes", "no"])
    net.add("a", tn.Bernoulli(0.25))
    return net


@pytest.mark.parametrize(
    ("node", "chance"),
    [
        (tn.Bernoulli(0.01), 0.01),
        (tn.NoisyOr({"a": 0.4}), 0.1),
        (tn.NoisyAnd({"a": 0.4}), 0.7),
        (tn.And(["a", "rain"]), 0.1),
        (tn.Or(["a", "rain"]), 0.55),
        (tn.Not("a"), 0.75),
        (tn.AtLeast(2, ["a", "rain"]), 0.1),
        (tn.Exactly(1, ["a", "rain"]), 0.45),
        (tn.Sum({"a": 3}, thresholds=[2]), 0.25),
    ],
)
@pytest.mark.parametrize("states", [ILL, ILL[::-1]])
def test_a_node_with_no_true_state_must_be_told_which_is_on(net, node, chance, states):
    with pytest.raises(tn.ModelError, match="on="):
        net.add("d", node, states)
    net.add("d", node, states, on="present")
    for at, child in enumerate((tn.Or(["d"]), tn.Count(["d"]), tn.Sum(["d"]))):
        name = net.add(f"child {at}", child)
        assert net.infer()[name][1] == pytest.approx(chance)
    assert net.infer().probability("d", "present") == pytest.approx(chance)
    assert net.infer({"d": False}).probability("d", "absent") == 1


def test_on_may_differ_from_the_true_state_and_suits_any_table(net):
    net.add("works", tn.Bernoulli(0.1, states=["yes", "no"], on="no"))
    net.add("wear", tn.Table([0.5, 0.3, 0.2]), ["low", "mid", "high"], on="high")
    net.add("trouble", tn.Or(["works", "wear"]))
    assert net.infer()["trouble"][0] == pytest.approx(0.9 * 0.8)
    assert net.infer({"works": True}).probability("works", "yes") == 1
    with pytest.raises(tn.ModelError, match="did you mean 'present'"):
        net.add("d", tn.Bernoulli(0.1), ILL, on="presant")


@pytest.mark.parametrize(
    "values",
    [
        pd.crosstab(DAYS.rain, DAYS.road, normalize="index"),
        pd.crosstab(DAYS.road, DAYS.rain, normalize="columns"),
        pd.crosstab(DAYS.rain.to_numpy(), DAYS.road.to_numpy(), normalize="index"),
        DAYS.groupby("rain").road.value_counts(normalize=True),
        DAYS.groupby("rain").road.value_counts(normalize=True).swaplevel().to_frame(),
        {"no": {"dry": 0.8, "wet": 0.2}, "yes": pd.Series({"dry": 0.25, "wet": 0.75})},
        {("no", "dry"): 0.8, ("no", "wet"): 0.2, ("yes", "dry"): 0.25, ("yes", "wet"): 0.75},
        {False: [0.2, 0.8], True: [0.75, 0.25]},
        [{"dry": 0.25, "wet": 0.75}, {"dry": 0.8, "wet": 0.2}],
    ],
)
def test_a_table_goes_by_its_labels(net, values):
    net.add("road", tn.Table(values, ["rain"]), ["wet", "dry"])
    assert_allclose(net.table("road"), ROAD)


def test_a_polars_table_goes_by_its_columns(net):
    frame = pytest.importorskip("polars").DataFrame({"dry": [0.25, 0.8], "wet": [0.75, 0.2]})
    net.add("road", tn.Table(frame, ["rain"]), ["wet", "dry"])
    assert_allclose(net.table("road"), ROAD)


def test_the_levels_of_an_index_go_by_their_names(net):
    table = np.random.default_rng(0).dirichlet([1, 1, 1], (2, 2))
    net.add("x", tn.Table(table, ["rain", "wind"]), ["p", "q", "r"])
    shuffled = net.table_frame("x").swaplevel().iloc[::-1, ::-1]
    net.replace("x", tn.Table(shuffled, ["rain", "wind"]))
    assert_allclose(net.table("x"), table)
    with pytest.raises(tn.ModelError, match="rename_axis"):
        net.replace("x", tn.Table(shuffled.rename_axis(["W", "R"]), ["rain", "wind"]))


def test_labels_name_the_states_and_an_unseen_state_has_no_chance(net):
    net.add("road", tn.Table(DAYS.road.value_counts(normalize=True)))
    assert net.infer().to_dict()["road"] == pytest.approx({"dry": 5 / 9, "wet": 4 / 9})
    net.add("count", tn.Table(pd.Series([2, 2, 2, 0, 1]).value_counts(normalize=True)))
    assert net.table("count").tolist() == [0.2, 0.2, 0.6]
    net.add("sky", tn.Table({"grey": 1.0}), ["blue", "grey"])
    assert net.table("sky").tolist() == [0, 1]


@pytest.mark.parametrize(
    ("labelled", "plain"),
    [
        (tn.Sum({"a": {1: 10, 0: 0}}), tn.Sum({"a": [0, 10]})),
        (tn.Sum({"rain": pd.Series({"no": 1, "yes": 3})}), tn.Sum({"rain": [3, 1]})),
        (
            tn.Sum(["rain"], noise={"rain": {"no": {"no": 1}, "yes": {"no": 0.1, "yes": 0.9}}}),
            tn.Sum(["rain"], noise={"rain": [[0.9, 0.1], [0, 1]]}),
        ),
        (
            tn.Sum({"a": -1}, output={0: [0.3, 0.7], -1: [1, 0]}),
            tn.Sum({"a": -1}, output=[[1, 0], [0.3, 0.7]]),
        ),
        (
            tn.Count(["a"], output=pd.DataFrame({1: [0.7, 0], 0: [0.3, 1]}, index=[1, 0])),
            tn.Count(["a"], output=[[1, 0], [0.3, 0.7]]),
        ),
        (tn.Count(["a"], leak={2: 0.1, 0: 0.9}), tn.Count(["a"], leak=[0.9, 0, 0.1])),
        (
            tn.Count(["a", "rain"], pd.Series({"rain": 0.5, "a": 0.9})),
            tn.Count(["a", "rain"], [0.9, 0.5]),
        ),
        (
            tn.NoisyMax({"rain": {"no": [1, 0], "yes": [0.2, 0.8]}}, leak={1: 0.1, 0: 0.9}),
            tn.NoisyMax({"rain": [[0.2, 0.8], [1, 0]]}, leak=[0.9, 0.1]),
        ),
        (tn.Utility({"no": 5, "yes": -1}, ["rain"]), tn.Utility([-1, 5], ["rain"])),
        (tn.Table([-1.1920929e-7, 1]), tn.Table([0, 1])),
    ],
)
def test_every_argument_of_a_node_goes_by_its_labels(net, labelled, plain):
    assert_allclose(net.table(net.add("x", labelled)), net.table(net.add("y", plain)))


@pytest.mark.parametrize(
    ("node", "cause"),
    [
        (tn.NoisyMax({"a": [[1, 0], [0, 0.2], [0.3, 0.5]]}), "shape"),
        (tn.NoisyMin({"a": [1, 0, 0.5, 0.5]}), "shape"),
        (tn.NoisyMax({"a": np.eye(2)}, leak=[[1], [0]]), "shape"),
        (tn.Count(["a"], output=[[1, 0], [0, 0.2], [0.3, 0.5]]), "shape"),
        (tn.Count(["a"], leak=[[0.5, 0], [0.5, 0]]), "shape"),
        (tn.Count(["a", "rain"], sensitivity=[0.9]), "1 values for 2 parents"),
        (tn.Count(["a", "rain"], sensitivity={0.9, 0.8}), "not a set"),
        (tn.Sum(["a"], noise={"a": [[1, 0, 0, 1]]}), "shape"),
        (tn.Sum({"a": {0, 10}}), "not a set"),
        (tn.Sum({"a": {1: 10}}), "nothing for a=0"),
        (tn.Table({0.3, 0.7}), "not a set"),
        (tn.Table({"yes": [1, 0]}, ["rain"]), "nothing for rain=no"),
        (tn.Table({"yes": [1, 0], True: [1, 0], "no": [0, 1]}, ["rain"]), "twice"),
        (tn.Table(pd.DataFrame(ROAD), ["rain"]), "label 0, which is no state of 'rain'"),
        (tn.Table(pd.crosstab(DAYS.rain, DAYS.road, normalize="index"), ["wind"]), "'rain'"),
        (tn.Table(pd.crosstab(DAYS.rain, DAYS.road, normalize="index")), "2 levels"),
        (tn.Utility([[1, 2, 3, 4]], ["a", "rain"]), "shape"),
    ],
)
def test_what_does_not_fit_is_refused(net, node, cause):
    with pytest.raises(tn.ModelError, match=cause):
        net.add("new", node)


@pytest.mark.parametrize("weights", [{"no": 0.1, "yes": 0.9}, pd.Series({False: 0.1, True: 0.9})])
def test_a_likelihood_goes_by_its_labels(net, weights):
    evidence = {"rain": tn.Likelihood(weights)}
    assert_allclose(net.infer(evidence)["rain"], [6 / 7, 1 / 7])
    ones = tn.Potential(["rain"], [1, 1], {"rain": ["yes", "no"]})
    assert ones.observe(evidence).values.tolist() == [0.9, 0.1]
    with pytest.raises(tn.EvidenceError, match="nothing for rain=no"):
        net.infer({"rain": tn.Likelihood({"yes": 0.9})})


def test_potentials_go_by_their_labels():
    counts = tn.Potential(["road", "rain"], pd.crosstab(DAYS.rain, DAYS.road))
    assert counts.observe({"rain": "yes", "road": "wet"}).values == 3
    prior = tn.Potential(["rain"], {"yes": 10, "no": 1})
    for product in (counts * prior, prior * counts):
        assert product.observe({"rain": "yes", "road": "wet"}).values == 30
    assert tn.MarkovNetwork([prior, counts]).infer().probability("rain", "no") == pytest.approx(
        1 / 9
    )
    backwards = tn.Potential(["x"], [5, 7], {"x": [1, 0]})
    assert (tn.Potential(["x"], [1, 0]) * backwards).values.tolist() == [7, 0]


def test_named_tuples_go_by_their_fields():
    rows = pd.DataFrame({"high": [0.1, 0.2], "low": [0.9, 0.8]}).itertuples(index=False)
    net = tn.Network()
    net.add("a", tn.Bernoulli(0.5))
    net.add("b", tn.Table(list(rows), ["a"]), ["low", "high"])
    assert net.table("b").tolist() == [[0.9, 0.1], [0.8, 0.2]]


def test_a_list_of_series_goes_by_their_names(net):
    def road(rows):
        copy = net.copy()
        copy.add("road", tn.Table(rows, ["rain"]), ["wet", "dry"])
        return copy.infer({"rain": "yes"})["road"]

    frame = pd.DataFrame(ROAD, ["yes", "no"], ["wet", "dry"])
    yes, no = frame.loc["yes"], frame.loc["no"]
    assert_allclose(road([no, yes]), ROAD[0])
    assert_allclose(road([yes.rename("proportion"), no.rename("proportion")]), ROAD[0])
    with pytest.raises(tn.ModelError, match="'No', which is no state of 'rain'"):
        road([no.rename("No"), yes])
    with pytest.raises(tn.ModelError, match="twice"):
        road([no, ROAD[0]])
    polars = pytest.importorskip("polars")
    assert_allclose(road([polars.Series("no", ROAD[1]), polars.Series("yes", ROAD[0])]), ROAD[0])


@pytest.mark.parametrize("kind", [tn.Count, tn.Sum])
@pytest.mark.parametrize("states", [["1", "0"], ["yes", "no"], [2, 0, 1]])
def test_the_names_of_totals_must_rise(kind, states):
    net = tn.Network()
    parents = [net.add(name, tn.Bernoulli(0.1)) for name in "ab"[: len(states) - 1]]
    with pytest.raises(tn.ModelError, match="do not rise"):
        net.add("total", kind(parents), states)


@pytest.mark.parametrize("gate", [tn.NoisyMax, tn.NoisyMin])
def test_only_numbers_tell_the_order_of_grades(gate):
    net = tn.Network()
    net.add("flu", tn.Bernoulli(0.1))
    link = pd.DataFrame({"absent": [1, 0.2], "high": [0, 0.5], "low": [0, 0.3]})
    for labelled in (link, link.set_axis(["1", "10", "5"], axis=1)):
        with pytest.raises(tn.ModelError, match="states="):
            net.add("fever", gate({"flu": labelled}))
    net.add("fever", gate({"flu": link}), ["absent", "low", "high"])
    net.add("chill", gate({"flu": link.set_axis([1, 10, 5], axis=1)}))
    assert_allclose([net.table("fever")[1], net.table("chill")[1]], [[0.2, 0.3, 0.5]] * 2)


def test_the_frame_of_a_root_with_one_state_goes_back():
    net = tn.Network()
    net.add("site", tn.Table([1]), ["north"])
    net.replace("site", tn.Table(net.table_frame("site")))
    assert net.infer().to_dict() == {"site": {"north": 1}}
