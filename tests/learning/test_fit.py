"""Fitted numbers, against closed forms, a slow EM and pyAgrum."""

import pickle
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import tallynet as tn
from learning.slow import cases_of, counts_of, random_network, slow_em, two_layers

TIGHT = {"tolerance": 1e-14, "max_iterations": 3000}


def assert_tables(net, expected, atol):
    for name, table in expected.items():
        assert_allclose(net.table(name), table, atol=atol, err_msg=name)


def tables_of(net):
    return {name: net.table(name) for name in net}


def weather():
    net = tn.Network()
    net.add("sky", tn.Table([0.5, 0.3, 0.2]), ["clear", "cloud", "storm"])
    net.add("road", tn.Table([[1, 0], [0.6, 0.4], [0.1, 0.9]], ["sky"]), ["dry", "wet"])
    return net


@pytest.mark.parametrize("prior", [0, 1, 7.5])
def test_complete_rows_are_counted(prior):
    net = random_network(0)
    frame, before = cases_of(net, 5000), tables_of(net)
    fit = net.fit(frame, prior)
    for name in net:
        counts = counts_of(frame, name, net.parents(name)) + prior / len(net.states(name))
        counts[counts.sum(axis=-1) == 0] = 1
        assert_allclose(fit.network.table(name), counts / counts.sum(axis=-1, keepdims=True))
    assert (fit.iterations, fit.converged, fit.rows, fit.hidden) == (1, True, 5000, [])
    assert_allclose(fit.log_likelihood, fit.network.infer_batch(frame).log_evidence.sum())
    assert_tables(net, before, 0)


def test_zeros_stay_and_an_unseen_parent_state_gets_its_prior():
    cases = {"sky": ["clear", "cloud", "cloud"], "road": ["dry", "wet", "wet"]}
    assert_allclose(weather().fit(cases, 0).network.table("road"), [[1, 0], [0, 1], [0.5, 0.5]])
    fitted = weather().fit(cases, 8, prior_from="network").network
    assert_allclose(fitted.table("road"), [[1, 0], [0.48, 0.52], [0.1, 0.9]])


@pytest.mark.parametrize("seed", range(6))
def test_em_reaches_the_fixed_point_of_a_slow_em(seed):
    net = random_network(seed, 4)
    frame = cases_of(net, 300, 0.25, seed)
    weights = np.random.default_rng(seed).integers(0, 4, 300) / 2 if seed % 2 else None
    fixed = ["x1"] if seed % 3 == 0 else []
    tables, log_likelihood = slow_em(net, frame, 2, weights, fixed)
    fit = net.fit(frame, 2, fixed, weights=weights, **TIGHT)
    assert_tables(fit.network, tables, 1e-5)
    assert_allclose(fit.log_likelihood, log_likelihood, rtol=1e-7)
    assert fit.converged
    assert (np.diff(fit.history) >= 0).all()


def test_em_reaches_the_fixed_point_of_pyagrum():
    gum = pytest.importorskip("pyagrum")
    net = random_network(1, 3)
    frame = cases_of(net, 200, 0.15)
    start = tn.to_pyagrum(net)
    learner = gum.BNLearner(frame.astype(object).fillna("?"), start, ["?"])
    learner.useSmoothingPrior(1e-9)
    learner.useEMWithDiffCriterion(1e-10, 0)
    theirs = tn.from_pyagrum(learner.learnParameters(start))
    for name, posterior in net.fit(frame, 0, **TIGHT).network.infer({"x2": "0"}).items():
        assert_allclose(posterior, theirs.infer({"x2": "0"})[name], atol=1e-4)


GATES = {
    # The gate; P(amount | parent) for the two parents; P(leak's amount); the state of the amounts.
    "NoisyOr": (
        tn.NoisyOr({"a": 0.7, "b": 0.4}, leak=0.2),
        [[[1, 0], [0.3, 0.7]], [[1, 0], [0.6, 0.4]]],
        [0.8, 0.2],
        max,
    ),
    "NoisyAnd": (
        tn.NoisyAnd({"a": 0.7, "b": 0.4}, leak=0.2),
        [[[0.7, 0.3], [0, 1]], [[0.4, 0.6], [0, 1]]],
        [0.2, 0.8],
        min,
    ),
    "NoisyMax": (
        tn.NoisyMax({"a": [[1, 0, 0], [0.2, 0.3, 0.5]], "b": [[1, 0, 0], [0.5, 0.4, 0.1]]}),
        [[[1, 0, 0], [0.2, 0.3, 0.5]], [[1, 0, 0], [0.5, 0.4, 0.1]]],
        [1, 0, 0],
        max,
    ),
    "Count": (
        tn.Count(["a", "b"], sensitivity=[0.9, 0.7], specificity=[0.8, 0.95]),
        [[[0.8, 0.2], [0.1, 0.9]], [[0.95, 0.05], [0.3, 0.7]]],
        [1],
        sum,
    ),
}


@pytest.mark.parametrize("kind", GATES)
@pytest.mark.parametrize("missing", [0, 0.2])
def test_a_gate_is_fitted_as_its_noise_written_out_would_be(kind, missing):
    gate, inputs, leak, combine = GATES[kind]
    net, spelled = tn.Network(), tn.Network()
    for name, table in zip("ab", inputs, strict=True):
        net.add(name, tn.Bernoulli(0.4))
        spelled.add(name, tn.Bernoulli(0.4))
        spelled.add(f"from {name}", tn.Table(table, [name]))
    net.add("y", gate)
    spelled.add("leak", tn.Table(leak))
    shape = (len(inputs[0][0]), len(inputs[1][0]), len(leak))
    states = np.reshape([combine(amounts) for amounts in np.ndindex(shape)], shape)
    spelled.add("y", tn.Table(np.eye(len(net.states("y")))[states], ["from a", "from b", "leak"]))

    frame = cases_of(net, 400, missing)
    tables, log_likelihood = slow_em(spelled, frame, 1, fixed=["y"])
    parts = (tables[name] for name in ("from a", "from b", "leak", "y"))
    fit = net.fit(frame, **TIGHT)
    assert_allclose(fit.network.table("y"), np.einsum("ai,bj,k,ijky->aby", *parts), atol=1e-5)
    assert_allclose(fit.log_likelihood, log_likelihood, rtol=1e-7)
    assert fit.network.kind("y") == kind


def test_noisy_ors_of_25_parents_are_recovered():
    truth, links = two_layers(25, 2, 25)
    fit = two_layers(25, 2, 25, link=0.5)[0].fit(cases_of(truth, 20_000, 0.2), threads=1)
    found = {name: dict(fit.network.node(name).links) for name in links}
    errors = [abs(found[name][p] - link) for name in links for p, link in links[name].items()]
    assert np.mean(errors) < 0.03


def latent_classes(tables):
    net = tn.Network()
    net.add("class", tn.Bernoulli(0.5))
    for at, table in enumerate(tables):
        net.add(f"q{at}", tn.Table(table, ["class"]))
    return net


def test_a_hidden_variable_leaves_a_uniform_start():
    truth = latent_classes([[[0.9, 0.1], [0.2, 0.8]]] * 5)
    frame = cases_of(truth, 2000).drop(columns="class")
    fit = latent_classes([np.full((2, 2), 0.5)] * 5).fit(frame)
    assert fit.hidden == ["class"]
    assert fit.log_likelihood > truth.infer_batch(frame).log_evidence.sum()


def test_hidden_causes_leave_a_start_with_equal_links():
    truth = two_layers(2, 7, 2, prevalence=0.3)[0]
    frame = cases_of(truth, 3000).drop(columns=["d0", "d1"])
    fit = two_layers(2, 7, 2, link=0.3)[0].fit(frame)
    assert fit.log_likelihood > truth.infer_batch(frame).log_evidence.sum()


def test_restarts_are_seeded_and_keep_the_best():
    net = random_network(3, 6)
    frame = cases_of(net, 200).drop(columns=["x0", "x1"])
    one, many, again = (net.fit(frame, starts=starts, seed=5, threads=1) for starts in (1, 4, 4))
    assert many.history[-1] >= one.history[-1]
    assert_allclose(many.history, again.history)
    stopped = net.fit(frame, max_iterations=2)
    assert (stopped.iterations, stopped.converged) == (2, False)


def test_tied_tables_pool_their_counts():
    net = latent_classes([[[0.9, 0.1], [0.2, 0.8]], [[0.6, 0.4], [0.5, 0.5]]])
    frame = cases_of(net, 500)
    counts = counts_of(frame, "q0", ["class"]) + counts_of(frame, "q1", ["class"]) + 0.5
    pooled = counts / counts.sum(axis=1, keepdims=True)
    assert_tables(net.fit(frame, tied=[("q0", "q1")]).network, {"q0": pooled, "q1": pooled}, 1e-12)


def test_single_parameters_are_tied_and_fixed_by_name():
    net = two_layers(3, 1, 3, prevalence=0.4)[0]
    net.add("n", tn.Count(["d0", "d1", "d2"], sensitivity=0.8, specificity=0.9))
    before = net.node("f0")
    fixed = [("f0", "leak"), ("f0", "links", "d1")]
    fitted = net.fit(cases_of(net, 3000), fixed=fixed, tied=[("n", "sensitivity")]).network
    assert fitted.node("f0").leak == before.leak
    kept = [name for name, link in fitted.node("f0").links.items() if link == before.links[name]]
    assert kept == ["d1"]
    assert fitted.node("n").sensitivity == pytest.approx(0.8, abs=0.03)
    assert len(set(fitted.node("n").specificity.values())) == 3


def test_a_file_and_an_executor_give_the_same_fit(tmp_path, monkeypatch):
    monkeypatch.setattr("tallynet.network.fitting._training._MOST_BYTES_IN_MEMORY", 100)
    net = random_network(2, 7)
    frame = cases_of(net, 600, 0.2).assign(n=np.arange(600) % 3)
    frame.to_csv(tmp_path / "cases.csv", index=False)
    expected = net.fit(
        frame.loc[frame.index.repeat(frame["n"])].drop(columns="n"), max_iterations=4
    )
    stages = set()
    with ThreadPoolExecutor(2) as pool:
        for cases, executor in (tmp_path / "cases.csv", None), (frame, pool):
            options = {"executor": executor, "progress": lambda stage, *_: stages.add(stage)}
            fit = net.fit(cases, weights="n", max_iterations=4, **options)
            assert_tables(fit.network, tables_of(expected.network), 1e-9)
    assert {"reading", "pass 1", "pass 5"} <= stages


@pytest.mark.parametrize("other", ["wet", ""])
def test_an_impossible_row_is_named(other, tmp_path):
    net = weather()
    net.add("wind", tn.Bernoulli(0.5))
    rows = [("cloud", other, "0")] * 3 + [("clear", "wet", "1" if other else "")] * 2
    frame = pd.DataFrame(rows, columns=["sky", "road", "wind"])
    with ThreadPoolExecutor(1) as pool, pytest.raises(tn.ImpossibleEvidence, match="row 3: "):
        net.fit(frame, executor=pool)
    frame.to_csv(tmp_path / "cases.csv", index=False)
    with pytest.raises(tn.ImpossibleEvidence, match=r"cases\.csv:5: .* zero"):
        net.fit(tmp_path / "cases.csv")
    assert net.fit(frame, weights=[1, 1, 1, 0, 0]).rows == 3


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"prior": -1}, "prior must be 0 or more"),
        ({"prior_from": "data"}, "'uniform' or 'network'"),
        ({"fixed": ["raod"]}, "did you mean 'road'"),
        ({"fixed": [("road", "leak")]}, "its parameters are: table"),
        ({"tied": [["sky", "road"]]}, "as many parents"),
        ({"tied": [["road", "path"]]}, "same states in the same order"),
        ({"tied": [["road", "lane"]]}, "zeros in different places"),
        ({"tied": [["road", "lane"]], "fixed": "road"}, "only one of them is fixed"),
        ({"tied": [["road"]]}, "needs two nodes"),
        ({"weights": [0]}, "no cases to fit"),
        ({"starts": 0}, "starts"),
        ({"tolerance": float("nan")}, "tolerance"),
    ],
)
def test_bad_options_are_refused(options, message):
    net = weather()
    net.add("path", tn.Table(net.table("road"), ["sky"]), ["wet", "dry"])
    net.add("lane", tn.Table(np.full((3, 2), 0.5), ["sky"]), ["dry", "wet"])
    with pytest.raises(tn.Error, match=message):
        net.fit({"sky": ["clear"]}, **options)


def test_a_fit_shows_itself(tmp_path):
    fit = pickle.loads(pickle.dumps(weather().fit({"sky": ["cloud", None]})))
    assert fit.to_frame()["objective"].tolist() == fit.history
    assert "never observed road" in repr(fit)
    assert "converged" in fit._repr_html_()
    assert_allclose(fit.plot(tmp_path / "fit.png").axes[0].lines[0].get_ydata(), fit.history)
