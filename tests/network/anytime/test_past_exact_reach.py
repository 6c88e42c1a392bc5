"""Models that have no exact plan, and how their answers are shown."""

import json
import math
import pickle
from concurrent.futures import ThreadPoolExecutor
from itertools import combinations

import numpy as np
import pytest

import tallynet as tn
from network.anytime.patience import patiently
from tallynet.cli import main

QUICK = {"method": "anytime", "time_limit": 0.1, "threads": 1}
SPINS, COUPLING, FIELD = 70, 0.04, 0.005


def magnet(states=2, size=SPINS, coupling=2 * COUPLING, field=2 * FIELD):
    """Every two spins favour being equal, and each slightly favours the last state."""
    names = [f"s{i}" for i in range(size)]
    pairs = [
        tn.Potential(pair, np.exp(coupling * np.eye(states))) for pair in combinations(names, 2)
    ]
    return pairs + [tn.Potential([name], np.exp(field * np.eye(states)[-1])) for name in names]


def pools(kind, people=300):
    random = np.random.default_rng(0)
    net = tn.Network()
    for person in range(people):
        net.add(f"p{person}", tn.Bernoulli(0.03))
    for pool in range(70):
        net.add(f"pool{pool}", kind([f"p{p}" for p in random.choice(people, 25, replace=False)]))
    drawn = net.sample(1, seed=1)
    return net, {name: int(drawn[name][0]) for name in net.variables[people:]}


@pytest.fixture(scope="module")
def ferromagnet():
    return tn.MarkovNetwork(magnet())


@pytest.fixture(scope="module")
def estimate(ferromagnet):
    return ferromagnet.infer(**QUICK)


def assert_matches_the_magnet(found):
    up = np.arange(SPINS + 1)
    equal_pairs = (up * (up - 1) + up[::-1] * (up[::-1] - 1)) / 2
    ways = np.array([float(math.comb(SPINS, count)) for count in up])
    weights = ways * np.exp(2 * COUPLING * equal_pairs + 2 * FIELD * up)
    assert found.approximate
    assert abs(found["s0"][1] - weights @ up / weights.sum() / SPINS) < 5 * found.error["s0"][1]
    assert abs(found.log_evidence - math.log(weights.sum())) < 5 * found.log_evidence_error


def test_both_modes_of_a_ferromagnet_get_their_share(ferromagnet):
    with pytest.raises(tn.TooLarge, match="anytime"):
        ferromagnet.infer()

    @patiently(0.2)
    def _(options):
        assert_matches_the_magnet(ferromagnet.infer(**options))


@pytest.mark.parametrize("how", ["threads", "executor"])
def test_chains_run_side_by_side(ferromagnet, how):
    @patiently(0.2)
    def _(options):
        with ThreadPoolExecutor(2) as executor:
            options |= {"threads": 2} if how == "threads" else {"executor": executor}
            assert_matches_the_magnet(ferromagnet.infer(**options))


def test_three_modes_never_give_a_confident_wrong_answer():
    found = tn.MarkovNetwork(magnet(3, 45, 0.3, 0)).infer(**QUICK)
    assert np.all(abs(found["s0"] - 1 / 3) < 8 * found.error["s0"]) or not found.converged


def test_with_no_time_nothing_is_converged(ferromagnet):
    found = ferromagnet.infer(**QUICK | {"time_limit": 1e-6})
    assert not found.converged
    assert "NOT CONVERGED" in str(found)


def test_an_easy_part_beside_a_hard_one_is_exact():
    small = [tn.Potential(["a", "b"], [[1, 2], [3, 4]])]
    net = tn.MarkovNetwork(magnet() + small)
    found = net.infer(**QUICK)
    assert found["a"] == pytest.approx([0.3, 0.7], rel=1e-12)
    assert not found.error["a"].any()
    assert found.error["s0"].all()
    best = net.mpe(**QUICK)
    assert set(best.assignment.values()) == {"1"}
    assert best.log_probability == pytest.approx(
        math.log(4) + SPINS * (2 * FIELD + (SPINS - 1) * COUPLING)
    )
    draws = net.sample(2000, **QUICK)
    assert draws.approximate
    assert abs(draws["a"].mean() - 0.7) < 0.05


def test_what_fits_the_time_is_exact():
    net = tn.MarkovNetwork(magnet(size=8))
    found = net.infer(method="anytime")
    assert not found.approximate
    assert found.converged
    assert found.log_evidence_error == 0
    assert np.allclose(found.probabilities, net.infer().probabilities)
    assert not found.errors.any()
    assert net.mpe(method="anytime").optimal
    assert not net.sample(3, method="anytime").approximate


def test_a_marginal_map_whose_sum_is_hard_has_an_error(ferromagnet):
    @patiently(0.2)
    def _(options):
        best = ferromagnet.marginal_map(["s0", "s1"], **options)
        assert best.assignment["s0"] == best.assignment["s1"]
        assert not best.optimal
        assert best.log_probability_error > 0


def test_blocks_move_through_hard_constraints():
    game = tn.minesweeper.deal(12, 12, 28, seed=3)
    net, evidence = tn.minesweeper.network(game.position(50), mines=28)

    @patiently(0.3)
    def _(options):
        found = net.infer(evidence, exact=False, **options)
        misses = abs(found.probabilities - net.infer(evidence).probabilities)
        assert np.mean(misses <= 4 * found.errors + 1e-12) > 0.9
        assert misses.max() < 0.05


@pytest.mark.parametrize(
    "kind",
    [
        lambda people: tn.Count(people, sensitivity=0.9, specificity=0.99),
        lambda people: tn.NoisyOr(
            dict(zip(people, np.linspace(0.2, 0.9, 25), strict=True)), leak=0.01
        ),
    ],
    ids=["count", "noisy-or"],
)
def test_an_explanation_through_wide_noisy_gates_beats_a_draw(kind):
    net, evidence = pools(kind)
    drawn = net.sample(1, seed=1)
    truth = net.infer({name: int(drawn[name][0]) for name in drawn}, []).log_evidence

    @patiently(0.2)
    def _(options):
        best = net.mpe(evidence, **options)
        assert best.log_probability >= truth - 1e-9
        assert best.log_probability == pytest.approx(net.infer(best.assignment, []).log_evidence)


def test_impossible_is_told_from_not_found():
    with pytest.raises(tn.ImpossibleEvidence):
        tn.MarkovNetwork([*magnet(), tn.Potential(["s0"], [0, 1])]).infer({"s0": 0}, **QUICK)
    pigeons = [
        tn.Potential([f"p{a}", f"p{b}"], 1 - np.eye(19)) for a, b in combinations(range(20), 2)
    ]
    for query in ("infer", "mpe"):
        with pytest.raises(tn.TooLarge, match="no possible assignment was found"):
            getattr(tn.MarkovNetwork(pigeons), query)(**QUICK | {"time_limit": 0.05})


def test_progress_can_stop_it():
    def stop(*_):
        raise KeyboardInterrupt

    frustrated = tn.MarkovNetwork(magnet(coupling=-1))
    for query in (frustrated.infer, frustrated.mpe):
        with pytest.raises(KeyboardInterrupt):
            query(method="anytime", time_limit=100, progress=stop)


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"method": "anytime", "time_limit": math.inf}, "finite"),
        ({"method": "anytime", "time_limit": 0}, "positive"),
        ({"method": "anytime", "seed": -1}, "seed"),
        ({"method": "gibbs"}, "'anytime'"),
        ({"exact": False}, "goes with"),
    ],
)
def test_bad_options(ferromagnet, options, words):
    with pytest.raises(tn.ModelError, match=words):
        ferromagnet.infer(**options)


def test_errors_are_shown_and_kept(ferromagnet, estimate):
    assert "±" in str(estimate)
    assert "±" in estimate._repr_html_()
    assert np.array_equal(estimate.to_frame()["error"], estimate.errors)
    assert np.array_equal(pickle.loads(pickle.dumps(estimate)).error["s3"], estimate.error["s3"])
    for figure in (estimate.plot(["s0"]), ferromagnet.plot(estimate, variables=["s0", "s1"])):
        assert any("±" in text.get_text() for text in figure.axes[0].texts)


def test_the_commands(ferromagnet, tmp_path, capsys):
    def run(*words):
        assert not main([*map(str, words), "--method", "anytime", "--time-limit", "0.2"])
        return capsys.readouterr().out

    ferromagnet.write(model := tmp_path / "magnet.uai")
    assert json.loads(run("infer", model, "--json"))["errors"]["0"]["1"] > 0
    assert "not proved optimal" in run("infer", model, "--mpe", "-t", "0")
    (query := tmp_path / "magnet.uai.query").write_text("2 3 5")
    best = json.loads(run("infer", model, "--mpe", "--query-file", query, "--json"))
    assert [*best["assignment"]] == ["3", "5"]
    assert not best["optimal"]
    noise = {"sensitivity": 0.9, "specificity": 0.9}
    cells = tn.minesweeper.deal(90, 90, 1000, **noise).position(3900)
    (board := tmp_path / "board.txt").write_text(str(tn.minesweeper.Board(cells)))
    options = ["--density", 0.125, "--sensitivity", 0.9, "--specificity", 0.9]
    assert "Standard errors" in run("minesweeper", "solve", board, *options)
