"""What queries accept, what they refuse, and what their results offer."""

import itertools
import math
import pickle
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from functools import partial

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import tallynet as tn
from network.query import checks
from network.query.generator import evidence_for, mixed
from network.query.grids import Grid


@pytest.mark.parametrize(
    ("name", "value", "state"),
    [
        ("level", 0, "0"),
        ("level", np.int8(2), "2"),
        ("level", 2.0, "2"),
        ("level", np.str_("0"), "0"),
        ("storm", True, "TRUE"),
        ("storm", np.False_, "FALSE"),
        ("siren", True, "1"),
        ("damage", "None", "None"),
    ],
)
def test_evidence_matches_by_name(plant, name, value, state):
    assert plant.infer({name: value}).to_dict()[name][state] == 1


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (({"strom": True},), "did you mean 'storm'"),
        (({"damage": "heavy"},), "did you mean 'Heavy'"),
        (({"damage": 0},), "no state '0'"),
        (({"storm": 1},), "no state '1'"),
        (({"level": 1.5},), "no state '1.5'"),
        (({"damage": None},), "leave an unobserved variable out"),
        (({"siren": [0.2, 0.8]},), "Likelihood"),
        (({"siren": tn.Likelihood([1, 2, 3])},), "siren"),
        (({"siren": tn.Likelihood([1, -2])},), "siren"),
        (({"siren": tn.Likelihood([1, math.nan])},), "siren"),
        (({"siren": tn.Likelihood([1, math.inf])},), "siren"),
        ((["siren"],), "mapping"),
        (({}, ["sirem"]), "did you mean 'siren'"),
        (({}, ["siren", "siren"]), "siren"),
    ],
)
def test_evidence_and_targets_that_do_not_fit(plant, arguments, cause):
    with pytest.raises(tn.EvidenceError, match=cause):
        plant.infer(*arguments)


@pytest.mark.parametrize(
    ("option", "value"),
    [
        *(("threads", value) for value in (0, 1.5, "2", np.ones(2), 10**30)),
        *(("memory", value) for value in (0, "2G", math.nan, [1])),
        *(("method", value) for value in ("fast", None)),
        ("progress", True),
    ],
)
def test_bad_options(plant, option, value):
    with pytest.raises(tn.ModelError, match=f"{option} must be"):
        plant.infer(**{option: value})


def test_every_call_that_takes_threads_checks_them(plant):
    cube = np.ones((2, 2, 2), dtype=int)
    for call in (
        plant.compress,
        plant.mpe,
        partial(plant.infer_batch, [{}]),
        partial(tn.cp_apr, cube, 1),
        partial(tn.boolean_cp, cube, 1),
        partial(tn.rank_one.fit, 1, 3),
        partial(tn.minesweeper.play, 1),
    ):
        with pytest.raises(tn.ModelError, match=r"threads must be .* not 1\.5"):
            call(threads=1.5)


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda net: net.compress("fine"), "tolerance must be a number"),
        (lambda net: net.do(["storm"]), "expected a mapping"),
        (lambda net: net.plot(variables=3), "unknown variable '3'"),
        (lambda net: tn.formats.dumps("net"), "expected a network"),
        (lambda net: tn.formats.loads(None), "bytes or text"),
        (lambda net: tn.MarkovNetwork(tn.Potential([], 1)), "a list of Potentials"),
        (lambda net: tn.Potential(["a"], [1]).sum_out(3), "unknown variable '3'"),
        (lambda net: tn.Potential(["a"], [1]).observe("a"), "expected a mapping"),
    ],
)
def test_an_argument_of_the_wrong_type_is_named(plant, call, cause):
    with pytest.raises(tn.Error, match=cause):
        call(plant)


def test_evidence_by_position_takes_only_whole_numbers():
    net = tn.Network()
    net.add("a", tn.Bernoulli(0.3), states=["off", "on"], on="on")
    assert net.infer((np.array([0]), np.array([1]))).log_evidence == pytest.approx(np.log(0.3))
    for state in (0.7, 1 << 32):
        with pytest.raises(tn.EvidenceError, match="whole positions"):
            net.infer((np.array([0]), np.array([state])))


def test_impossible_evidence_is_an_error(plant):
    for evidence in ({"storm": False, "damage": "Heavy"}, {"siren": tn.Likelihood([0, 0])}):
        with pytest.raises(tn.ImpossibleEvidence):
            plant.infer(evidence, "level")


def test_every_subset_of_targets():
    for seed in range(4):
        recipe = mixed(seed, most_size=200)
        evidence, names = evidence_for(recipe), recipe.oracle.names[-6:]
        for chosen in itertools.product([False, True], repeat=len(names)):
            checks.check_infer(recipe, evidence, list(itertools.compress(names, chosen))[::-1])


def test_a_growing_network_forgets_its_plans(plant):
    before = [plant.infer({"siren": 1}) for _ in range(5)][-1]
    plant.add("call", tn.Not("siren"))
    after = plant.infer({"siren": 1})
    assert after["call"].tolist() == [1, 0]
    assert "call" not in before
    assert_allclose(after["storm"], before["storm"])


def test_changing_a_result_changes_no_later_one(plant):
    expected = plant.infer()["storm"].copy()
    plant.infer()["storm"][:] = 7
    assert_allclose(plant.infer()["storm"], expected)


def test_an_intervention_differs_from_an_observation(plant):
    assert_allclose(plant.do(damage="Heavy").infer()["storm"], [0.2, 0.8])
    assert plant.infer({"damage": "Heavy"})["storm"].tolist() == [1, 0]


def test_the_plan_tells_what_a_query_costs():
    grid = Grid(5, 5, 3)
    plan = grid.net.plan()
    stats = grid.check().stats
    assert stats == plan.stats != stats._replace(slices=2)
    assert (plan.stats.reused, stats.reused) == (False, True)
    assert sorted(plan.order) == sorted(grid.net.variables)
    assert len(plan.edges) == 40
    covered = {frozenset(pair) for c in plan.cliques for pair in itertools.combinations(c, 2)}
    assert covered == {*map(frozenset, plan.edges + plan.fill_edges)}
    assert plan.total_clique_size == sum(3 ** len(clique) for clique in plan.cliques)


def test_a_tight_budget_gives_the_same_answer():
    grid = Grid(8, 8, 4)
    budget = grid.net.plan().peak_bytes / 6
    assert grid.check(memory=budget).stats.peak_bytes <= budget


def test_a_hopeless_query_is_refused():
    grid = Grid(40, 40, 4)
    with pytest.raises(tn.TooLarge) as caught:
        grid.net.infer(memory=1 << 28)
    assert caught.value.need > caught.value.budget
    assert caught.value.variables
    for query in (lambda net: net.joint(net.variables), lambda net: net.sample(10**15)):
        with pytest.raises(tn.TooLarge):
            query(Grid(2, 30, 2).net)


def test_rank_one_says_that_it_approximates():
    net = tn.Network()
    cells = [net.add(f"c{at}", tn.Bernoulli(0.1 + 0.05 * at)) for at in range(7)]
    net.add("number", tn.Count(cells, 0.9, 0.9))
    evidence = {"number": 2}
    rough, exact = net.infer(evidence, method="rank-one"), net.infer(evidence)
    assert (rough.approximate, exact.approximate) == (True, False)
    assert "approximate" in repr(rough)
    assert_allclose(rough.probabilities, exact.probabilities, atol=1e-3)


def test_a_link_moves_the_posterior_as_its_derivative_says():
    def build(link):
        net = tn.Network()
        causes = [net.add(name, tn.Bernoulli(0.3)) for name in "abc"]
        net.add("y", tn.NoisyOr(dict(zip(causes, [link, 0.5, 0.7], strict=True)), 0.1))
        return net

    low, high = (build(0.4 + step).infer({"y": 1}).probability("b", 1) for step in (-1e-6, 1e-6))
    gradient = build(0.4).gradient({"y": 1}, of=("b", 1))
    assert gradient["y"]["links"]["a"] == pytest.approx((high - low) / 2e-6, rel=1e-6)
    frame = gradient.to_frame()
    assert len(frame) == 3 * 2 + 4
    assert frame.iloc[3, [0, 1, 3, 4]].tolist() == ["b", "table", (1,), gradient["b"]["table"][1]]
    assert frame.iloc[6].tolist() == ["y", "links", "a", (), gradient["y"]["links"]["a"]]


def test_a_seed_fixes_samples(plant):
    first, again, other = (
        plant.sample(50_000, seed=seed, threads=threads).to_frame()
        for seed, threads in ((1, 1), (1, 3), (2, 1))
    )
    assert first.equals(again)
    assert not first.equals(other)
    assert list(first["damage"].cat.categories) == plant.states("damage")
    assert plant.sample(0)["storm"].shape == (0,)


def test_results_pickle_and_make_frames(plant):
    targets, evidence = ["siren", "storm"], {"level": 0}
    for result in (
        plant.infer(evidence, targets),
        plant.infer_batch([{"id": 1, **evidence}], targets),
        plant.joint(targets, evidence),
        plant.mpe(evidence),
        plant.sample(5, evidence, targets),
        plant.gradient(evidence),
    ):
        copy = pickle.loads(pickle.dumps(result))
        pd.testing.assert_frame_equal(copy.to_frame(), result.to_frame())
        assert repr(copy) == repr(result)
    assert pickle.loads(pickle.dumps(plan := plant.plan())) == plan


def test_a_posterior_is_a_mapping_of_its_targets(plant):
    posterior = plant.infer(targets=["level", "storm"])
    assert list(dict(posterior)) == ["level", "storm"]
    assert posterior.get("siren") is None
    assert posterior.probability("storm", True) == pytest.approx(0.2)
    assert posterior.to_frame().iloc[3].tolist() == ["storm", "TRUE", pytest.approx(0.2)]
    with pytest.raises(tn.EvidenceError, match="not among the targets"):
        posterior["siren"]
    assert tn.Network().infer().log_evidence == 0


def test_many_threads_query_one_network(plant):
    def ask(call):
        return plant.infer({"level": call % 3, "siren": call % 2}).probabilities

    with ThreadPoolExecutor(4) as pool:
        answers = list(pool.map(ask, range(600)))
    assert_allclose(answers, [ask(call) for call in range(6)] * 100, rtol=1e-12)


def test_progress_can_stop_a_query():
    def stop(stage, done, total):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        Grid(13, 13, 4).net.infer(progress=stop, memory=1 << 30)


@pytest.mark.parametrize("family", ["mixed", "wide", "markov", "unnormalised"])
def test_an_executor_gives_the_same_answers(family):
    with ThreadPoolExecutor(2) as pool:
        checks.run(checks.marginals, family, range(8), executor=pool, parts=6)
        checks.run(checks.batch, family, range(3), executor=pool)


def test_parts_run_in_other_processes():
    grid, reports = Grid(6, 6, 3), []
    with ProcessPoolExecutor(2) as pool:
        grid.check(executor=pool, progress=lambda *report: reports.append(report))
    stage, done, total = reports[-1]
    assert_array_equal([stage == "parts", done == total, total > 1], True)


def test_a_set_of_variables_takes_the_networks_order(plant):
    assert plant.joint(set(plant)).variables == plant.variables
