"""Reading nodes back and changing them, against networks built afresh."""

import pickle
import re
from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose

import tallynet as tn
from network.query.generator import Recipe, mixed
from network.query.oracle import parent_names


@pytest.fixture
def net():
    net = tn.Network()
    net.add("season", tn.Table([0.7, 0.3]), ["dry", "wet"])
    net.add("storm", tn.Table([[0.99, 0.01], [0.9, 0.1]], ["season"]), ["no", "yes"])
    net.add("fault", tn.Bernoulli(0.01), ["present", "absent"], on="present")
    net.add("siren", tn.NoisyOr({"fault": 0.95, ("season", "wet"): 1e-17}, leak=1e-3))
    net.add("both", tn.AtLeast(2, ["storm", "fault"], {"storm": 0.9}))
    net.add("cost", tn.Sum({"storm": -3, "season": [1, 5]}, thresholds=[0, 100]))
    return net


def assert_same_answers(net, other, evidence=None):
    found, expected = net.infer(evidence), other.infer(evidence)
    assert found.log_evidence == pytest.approx(expected.log_evidence, abs=1e-9)
    assert sorted(found) == sorted(expected)
    for name in found:
        assert net.states(name) == other.states(name)
        assert_allclose(found[name], expected[name], atol=1e-12)


def test_a_node_comes_back_as_it_was_declared(net):
    for each in (net, pickle.loads(pickle.dumps(net))):
        assert each.node("fault") == tn.Bernoulli(0.01, states=["present", "absent"], on="present")
        assert each.node("siren") == tn.NoisyOr({"fault": 0.95, ("season", "wet"): 1e-17}, 1e-3)
        assert each.node("both") == tn.AtLeast(2, ["storm", "fault"], {"storm": 0.9, "fault": 1})
        assert each.node("cost") == tn.Sum({"storm": -3, "season": [1, 5]}, [0, 100])
    assert net.children("season") == ["storm", "siren", "cost"]


@pytest.mark.parametrize("seed", range(60))
def test_every_kind_of_node_can_be_added_again(seed):
    recipe, again = mixed(seed), tn.Network()
    for name, kind in recipe.kinds.items():
        node = recipe.net.node(name)
        assert type(node) is type(kind)
        again.add(name, node)
        assert again.states(name) == recipe.states[name]
        assert_allclose(again.table(name), recipe.net.table(name), atol=1e-15)


def test_what_an_old_release_saved_can_be_read_back(request):
    net = tn.read(request.config.rootpath / "tests/system/saved/0.1.0/network.tnet")
    again = tn.Network()
    for name in net.topological_order():
        again.add(name, net.node(name))
        assert again.kind(name) == net.kind(name)
    assert_same_answers(net, again)


def rebuilt(recipe):
    net, waiting = tn.Network(), dict(recipe.kinds)
    while waiting:
        name = next(n for n, kind in waiting.items() if all(p in net for p in parent_names(kind)))
        net.add(name, waiting.pop(name), recipe.states[name])
    return net


def random_edit(recipe: Recipe, step):
    """Edits the network, and records in the recipe what a fresh one should be made from."""
    net, kinds, states = recipe.net, recipe.kinds, recipe.states
    name, other = recipe.pick(list(kinds)), recipe.pick(list(kinds))
    parents, table = net.parents(name), net.table(name)
    edit = recipe.pick(["numbers", "numbers", "kind", "add", "remove", "add arc", "remove arc"])
    if edit == "numbers":
        kinds[name] = tn.Table(recipe.rows(*table.shape), parents)
        net.replace(name, kinds[name])
    elif edit == "kind":
        kind, new_states = recipe.gate(recipe.some(kinds, 1, 3))
        net.replace(name, kind, new_states)
        kinds[name], states[name] = kind, new_states
    elif edit == "add":
        name = f"new {step}"
        kinds[name], states[name] = recipe.gate(recipe.some(kinds, 1, 3))
        net.add(name, kinds[name], states[name])
    elif edit == "remove" and len(kinds) > 2:
        net.remove(name)
        del kinds[name], states[name]
    elif edit == "add arc":
        net.add_arc((other, states[other][0]), name)
        repeated = np.stack([table] * len(states[other]), axis=-2)
        kinds[name] = tn.Table(repeated, [*parents, other])
    elif edit == "remove arc" and parents and net.kind(name) == "Table":
        net.remove_arc(parents[0], name)
        kinds[name] = tn.Table(table.mean(axis=0), parents[1:])


@pytest.mark.parametrize("seed", range(25))
def test_random_edits_between_queries(seed):
    recipe = mixed(seed, most_size=2000)
    for step in range(25):
        try:
            random_edit(recipe, step)
        except tn.ModelError as error:
            if not re.search("cycle|a parent of|already an arc", str(error)):
                raise
        fresh = rebuilt(recipe)
        observed = next(iter(recipe.kinds))
        for draw in fresh.sample(2, targets=observed, seed=step)[observed]:
            assert_same_answers(recipe.net, fresh, {observed: fresh.states(observed)[draw]})
        order = recipe.net.topological_order()
        assert all(set(fresh.parents(name)) <= set(order[:at]) for at, name in enumerate(order))


@pytest.mark.parametrize("seed", range(40))
def test_an_arc_that_is_added_and_removed_leaves_the_node_as_it_was(seed):
    net = mixed(seed).net
    net.add("extra", tn.Table([0.2, 0.3, 0.5]))
    for name in net.variables[:-1]:
        table = net.table(name)
        net.add_arc("extra", name)
        net.remove_arc("extra", name)
        assert_allclose(net.table(name), table, atol=1e-15)


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (tn.NoisyOr({"storm": 0.5, "fault": 0.2}, 0.1), tn.NoisyOr({"fault": 0.2}, 0.1)),
        (tn.And(["storm", "fault"]), tn.And(["fault"])),
        (tn.Count(["storm", "fault"], [0.9, 0.8]), tn.Count(["fault"], 0.8)),
        (tn.Sum({"storm": -2, "fault": 3}), tn.Sum({"fault": 3})),
        (tn.Sum({"storm": [4, 5], "fault": 3}, [2]), tn.Sum({"fault": 3}, [2])),
        (
            tn.Sum({"storm": -1, "fault": 1}, output=[[1, 0], [0.6, 0.4], [0.1, 0.9]]),
            tn.Sum({"fault": 1}, output=[[0.6, 0.4], [0.1, 0.9]]),
        ),
    ],
)
def test_a_gate_loses_the_input_of_a_removed_arc(net, before, after):
    net.remove_arc("storm", net.add("x", before))
    net.add("y", after)
    assert (net.kind("x"), net.states("x")) == (net.kind("y"), net.states("y"))
    assert_allclose(net.table("x"), net.table("y"))


def test_new_numbers_keep_the_plans_and_leave_earlier_results_and_copies_alone(net):
    copy = net.copy()
    net.replace("fault", tn.Bernoulli(0.02))
    results = [net.infer({"siren": 1}) for _ in range(4)]
    net.replace("siren", replace(net.node("siren"), leak=0.5))
    net.replace("fault", tn.Bernoulli(0.5))
    assert net.infer({"siren": 1}).stats.reused
    assert copy.node("fault").probability == 0.01
    others = [net.sample(5), net.infer_batch([{"siren": 1}]), net.gradient({"siren": 1})]
    expected = results[0].to_dict()
    net.remove("siren")
    net.rename({"fault": "storm", "storm": "fault"})
    net.rename_states("season", {"dry": "wet", "wet": "dry"})
    assert results[-1].to_dict() == {name: pytest.approx(row) for name, row in expected.items()}
    assert all(list(result) == copy.variables for result in others)


def test_renaming_keeps_the_numbers_and_the_state_that_is_on(net):
    before = net.infer()
    net.rename({"storm": "gale"})
    net.rename_states("gale", {True: "blowing", "no": "calm"})
    assert net.node("both").parents == ["gale", "fault"]
    assert_allclose(net.infer()["both"], before["both"])
    net.add("windy", tn.Or(["gale"]))
    assert net.infer()["windy"][1] == pytest.approx(before["storm"][1])


@pytest.mark.parametrize(
    ("edit", "cause"),
    [
        (lambda net: net.add_arc("both", "season"), "cycle: 'season' -> 'storm' -> 'both'"),
        (lambda net: net.add_arc("storm", "storm"), "cycle"),
        (lambda net: net.add_arc("season", "storm"), "already an arc"),
        (lambda net: net.add_arc("season", "both"), "state that counts"),
        (lambda net: net.remove_arc("fault", "storm"), "no arc"),
        (lambda net: net.remove_arc("fault", "both"), "between 0 and 1"),
        (lambda net: net.remove("season"), "a parent of 'storm' and 2 more"),
        (lambda net: net.remove("sirens"), "did you mean 'siren'"),
        (lambda net: net.remove(3), "must be a string"),
        (lambda net: net.replace("fault", tn.Or(["siren"])), "cycle"),
        (lambda net: net.replace("siren", tn.Table([0.2, 0.3, 0.5])), "shape"),
        (lambda net: net.replace("season", tn.Table([0.3, 0.7]), ["wet", "dry"]), "rename_states"),
        (lambda net: net.replace("season", tn.Table([0.3, 0.3])), "sums to 0.6"),
        (lambda net: net.replace("cost", tn.Utility([1, 2], ["storm"])), "utility"),
        (lambda net: net.rename({"storm": "fault"}), "already a variable"),
        (lambda net: net.rename({"storm": "gale", "fog": "mist"}), "unknown variable 'fog'"),
        (lambda net: net.rename_states("season", {"dry": "wet"}), "twice"),
        (lambda net: net.rename_states("season", {"damp": "moist"}), "no state 'damp'"),
    ],
)
def test_a_bad_edit_changes_nothing(net, edit, cause):
    before = pickle.dumps(net)
    with pytest.raises(tn.ModelError, match=cause):
        edit(net)
    assert pickle.dumps(net) == before


def test_writing_into_a_returned_array_fails(net):
    for array in (net.table("siren"), net.node("storm").values, tn.Potential("a", [1, 2]).values):
        with pytest.raises(ValueError, match="read-only"):
            array[0] = 0.5


def test_a_frame_of_any_table_can_be_put_back(net):
    for name in net:
        table = net.table(name)
        net.replace(name, tn.Table(net.table_frame(name), net.parents(name)))
        assert_allclose(net.table(name), table)
    assert net.table_frame("storm").loc["wet", "yes"] == 0.1


@pytest.mark.parametrize(
    "drawn", [tn.Table([0.3, 0.7]), tn.Bernoulli(0.7), {"yes": 0.7, "no": 0.3}]
)
def test_an_intervention_may_be_a_distribution(net, drawn):
    done = net.do({"storm": drawn}, fault="absent")
    assert done.parents("storm") == []
    assert_allclose(done.infer()["storm"], [0.3, 0.7])
    assert net.parents("storm") == ["season"]


def test_notes_follow_their_nodes(net):
    net.notes["storm"]["label"] = "Storm at sea"
    net.notes["storm"].update(position=(10, 20), owner="coast guard")
    net.notes["cost"] = {"comment": "in pounds"}
    copy = net.copy()
    net.rename({"storm": "gale"})
    assert [net.notes["gale"].pop("owner", None) for _ in "12"] == ["coast guard", None]
    net.replace("gale", tn.Bernoulli(0.1))
    assert net.notes["gale"] == {"label": "Storm at sea", "position": (10, 20)}
    assert pickle.loads(pickle.dumps(copy)).notes["storm"]["owner"] == "coast guard"
    net.remove("cost")
    assert net.notes[net.add("cost", tn.Bernoulli(0.5))] == {}
    assert "storm" not in net.notes
    for bad in ({"label": 3}, {"position": "left"}, {"position": (np.nan, 0)}):
        with pytest.raises(tn.ModelError):
            net.notes["gale"] = bad


def test_queries_ignore_utilities_and_take_decisions_as_evidence(net):
    net.add("sail", tn.Decision(["siren", "season"]), ["no", "yes"])
    net.add("wreck", tn.And(["sail", "storm"]))
    net.add("gain", tn.Utility([[0, 0], [10, -90]], ["sail", "wreck"]))
    assert (net.utilities, "gain" in net.infer()) == (["gain"], False)
    assert "1 Decision" in repr(net)
    assert "gain" in net._repr_html_()
    for each in ("no", "yes"):
        found, forced = net.infer({"sail": each, "siren": 1}), net.do(sail=each).infer({"siren": 1})
        assert_allclose(found.probabilities, forced.probabilities)
    with pytest.raises(tn.EvidenceError, match="utility 'gain'"):
        net.infer({"gain": 10})
    with pytest.raises(tn.ModelError, match="utility 'gain'"):
        net.add("x", tn.Or(["gain"]))
    with pytest.raises(tn.ModelError, match="a parent of 'gain'"):
        net.remove("wreck")
    with pytest.raises(tn.ModelError, match="already"):
        net.rename({"gain": "storm"})

    net.remove("both")
    net.remove_arc("siren", "sail")
    net.add_arc("season", "gain")
    net.remove_arc("wreck", "gain")
    net.rename({"gain": "profit"})
    assert net.node("sail") == tn.Decision(["season"], states=["no", "yes"])
    assert net.parents("profit") == ["sail", "season"]
    net.replace("profit", tn.Utility(net.table_frame("profit") * 2, ["season", "sail"]))
    assert net.table("profit").tolist() == [[0, -80], [0, -80]]
    net.remove("profit")
    assert net.children("sail") == ["wreck"]
