import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import tallynet as tn
from network.query.generator import evidence_for, mixed
from tallynet.cli import main


def clinic():
    net = tn.Network()
    net.add("flu", tn.Bernoulli(0.05), ["no", "yes"])
    net.add("$cold$", tn.Bernoulli(0.2))
    net.add("cough", tn.NoisyOr({"flu": 0.7, "$cold$": 0.6}, 0.05))
    net.add("swab", tn.Table([[0.99, 0.01], [0.1, 0.9]], ["flu"]), ["neg", "pos"])
    net.add("signs", tn.Count(["flu", "cough"], 0.9, 0.8))
    net.add("pain", tn.NoisyMax({"flu": [[1, 0, 0], [0.2, 0.5, 0.3]]}, [0.8, 0.1, 0.1]))
    return net


@pytest.mark.parametrize("seed", range(25))
def test_value_of_information_is_mutual_information(seed):
    recipe = mixed(seed)
    evidence = evidence_for(recipe, soft=0)
    joint, free = recipe.oracle.joint(evidence), [v for v in recipe.net if v not in evidence]
    if not joint.any() or not free:
        return
    bits = recipe.net.value_of_information(free[0], evidence)
    assert sorted(bits.index) == sorted(free[1:])
    assert bits.is_monotonic_decreasing
    for name in bits.index:
        pair = recipe.oracle.marginal(joint, [free[0], name]) / joint.sum()
        apart = np.outer(pair.sum(axis=1), pair.sum(axis=0))[pair > 0]
        expected = (pair[pair > 0] * np.log2(pair[pair > 0] / apart)).sum()
        assert bits[name] == pytest.approx(expected, abs=1e-12)


def test_costs_go_by_label():
    net = clinic()
    bits = net.value_of_information("flu")
    per_cost = net.value_of_information("flu", costs=pd.Series({"swab": 50, "cough": 2}))
    assert per_cost.to_dict() == pytest.approx(
        {"cough": bits["cough"] / 2, "swab": bits["swab"] / 50}
    )
    with pytest.raises(tn.ModelError, match="cost of 'swab' must be above 0"):
        net.value_of_information("flu", costs={"swab": 0})
    with pytest.raises(tn.EvidenceError, match="must not be among the findings"):
        net.value_of_information("flu", {"flu": "yes"})


def test_explain_takes_a_pair_as_sensitivity_does():
    assert clinic().explain(["flu", "yes"], {"cough": 1}).event == "P(flu=yes)"
    with pytest.raises(tn.EvidenceError, match="pair"):
        clinic().explain(("flu",), {"cough": 1})


def test_explain_leaves_each_finding_out():
    net, evidence = clinic(), {"cough": 1, "swab": "pos", "$cold$": tn.Likelihood([1, 3])}
    why = net.explain(("flu", "yes"), evidence)
    frame = why.to_frame()
    assert frame.index[0] == "swab"
    without = net.infer({"cough": 1, "swab": "pos"}).probability("flu", "yes")
    assert frame.loc["$cold$", ["without", "change"]].tolist() == pytest.approx(
        [without, why.value - without]
    )
    assert net.explain("flu", evidence).event == "P(flu=yes)"
    assert "<span>$</span>" in why._repr_html_()
    assert net.explain("flu", {}).to_frame().empty


def test_sensitivity_names_each_parameter_and_gives_the_moved_answer():
    net, evidence = clinic(), {"signs": 2, "swab": "neg", "pain": 2}
    frame = net.sensitivity(("flu", "yes"), evidence).to_frame().droplevel("node")
    assert {"cough: leak", "signs: specificity for cough", "pain=2 from flu=yes"} < set(frame.index)
    moves = {
        "cough: link from flu": ("cough", tn.NoisyOr({"flu": 0.73, "$cold$": 0.6}, 0.05)),
        "P(swab=neg | flu=yes)": ("swab", tn.Table([[0.99, 0.01], [0.11, 0.89]], ["flu"])),
    }
    for parameter, (name, node) in moves.items():
        moved = net.copy()
        moved.replace(name, node)
        assert frame.loc[parameter, "up"] == pytest.approx(moved.infer(evidence)["flu"][1])
    assert net.sensitivity(("flu", "yes"), {"flu": "yes"}).to_frame()["slope"].abs().sum() < 1e-12


def test_the_best_k_are_the_largest_of_the_joint():
    net = clinic()
    best = net.mpe({"cough": 1}, k=7)
    joint = net.joint(net.variables, {"cough": 1})
    largest = np.sort(joint.probabilities.ravel())[::-1][:7]
    assert_allclose([one.log_probability for one in best], np.log(largest) + joint.log_evidence)
    assert len(net.marginal_map(["flu", "swab"], k=99)) == 4


def test_the_commands(tmp_path, capsys):
    model, picture = tmp_path / "clinic.tnet", tmp_path / "out.png"
    clinic().write(model)

    def run(*words):
        assert main([*map(str, words)]) == 0
        return capsys.readouterr().out

    start = ("diagnose", model, "flu=yes", "-e", "cough=1")
    for job, first in [((), "swab"), (("--explain",), "cough"), (("--sensitivity",), "flu")]:
        picture.unlink(missing_ok=True)
        lines = [
            line for line in run(*start, *job, "--plot", picture).splitlines() if " = " not in line
        ]
        assert lines[1].split()[0] == first
        assert picture.stat().st_size > 1000
    assert run(*start, "--independent-of", "$cold$").startswith("not independent")
    run(*start, "--cost", "swab=2", "--out", tmp_path / "ranks.csv")
    assert pd.read_csv(tmp_path / "ranks.csv")["variable"].tolist() == ["swab"]
    assert run("infer", model, "--mpe", "--best", 2, "-t", "flu").splitlines()[1].split() == [
        "flu",
        "no",
        "yes",
    ]


def test_a_markov_network_is_diagnosed_too():
    rng = np.random.default_rng(0)
    ring = tn.MarkovNetwork(
        tn.Potential([*ends], rng.random((2, 2))) for ends in ["ab", "bc", "cd", "da"]
    )
    assert ring.independent("a", "c", ["b", "d"])
    assert not ring.independent("a", "c", "b")
    pair = ring.joint(["a", "c"], {"b": 1}).probabilities
    expected = (pair * np.log2(pair / np.outer(pair.sum(axis=1), pair.sum(axis=0)))).sum()
    assert ring.value_of_information("a", {"b": 1})["c"] == pytest.approx(expected)
    why = ring.explain(("a", 1), {"b": 1}).to_frame()
    assert why.loc["b", "without"] == pytest.approx(ring.infer()["a"][1])
    with pytest.raises(tn.ModelError, match="needs a Bayesian network"):
        ring.sensitivity(("a", 1))


@pytest.mark.parametrize("finding", [tn.Likelihood([1, 2]), {"no", "yes"}])
def test_an_uncertain_finding_does_not_separate(finding):
    assert clinic().independent("swab", "pain", {"flu": "yes"})
    with pytest.raises(tn.EvidenceError, match="in one state"):
        clinic().independent("swab", "pain", {"flu": finding})


def test_a_tornado_has_one_bar_for_each_free_number():
    net = tn.Network()
    causes = [net.add(name, tn.Bernoulli(0.1)) for name in "ab"]
    net.add("y", tn.NoisyOr(dict.fromkeys(causes, 0.7), leak=0.1))
    (axes,) = net.sensitivity(("y", 1)).plot().axes
    labels = {label.get_text() for label in axes.get_yticklabels()}
    assert labels == {"P(a=1)", "P(b=1)", "y: link from a", "y: link from b", "y: leak"}
