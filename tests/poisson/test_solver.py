import os
import signal
import subprocess
import sys
import threading
import time
from concurrent.futures import ProcessPoolExecutor
from functools import reduce
from multiprocessing import get_context

import numpy as np
import pytest

import tallynet as tn
from suites._events import factor_match, objective, planted

METHODS = ["accelerated", "multiplicative"]


def plant(shape, rank, events, seed=0):
    log = planted(shape, events, seed, rank)
    return log.tensor(), log.factors


def products(tensor, factors, skip=None):
    rows = [f[tensor.indices[:, n]] for n, f in enumerate(factors) if n != skip]
    return reduce(np.multiply, rows)


def phi(tensor, weights, factors, mode):
    ratios = tensor.values / (products(tensor, factors) @ weights)
    sums = np.zeros_like(factors[mode])
    np.add.at(sums, tensor.indices[:, mode], ratios[:, None] * products(tensor, factors, mode))
    return sums


def slow_iteration(tensor, weights, factors, inner):
    factors = list(factors)
    for mode in range(tensor.ndim):
        for _ in range(inner):
            events = factors[mode] * weights * phi(tensor, weights, factors, mode)
            weights = events.sum(axis=0)
            factors[mode] = events / weights
    return weights, factors


def assert_same(a, b):
    assert (a.objective, a.stop_reason) == (b.objective, b.stop_reason)
    assert all(map(np.array_equal, [a.weights, *a.factors], [b.weights, *b.factors]))
    assert np.array_equal(a.history, b.history)
    assert np.array_equal(a.start_objectives, b.start_objectives)


@pytest.mark.parametrize("inner", [1, 3])
@pytest.mark.parametrize(
    ("shape", "rank"),
    [
        ((30, 40), 1),
        ((30, 40), 7),
        ((2, 150, 140), 10),  # Rows longer than a task.
        ((9, 8, 7, 6), 17),
        ((4, 5, 3, 4, 3), 3),
        ((12, 9, 10), 32),
        ((12, 9, 10), 45),
    ],
)
def test_multiplicative_updates_match_numpy(shape, rank, inner):
    rng = np.random.default_rng(rank)
    tensor = tn.as_tensor(rng.poisson(0.7, shape))
    weights = rng.random(rank) + 0.5
    factors = [rng.dirichlet(np.full(size, 5), rank).T for size in shape]
    options = {"method": "multiplicative", "inner_iterations": inner, "tolerance": 0}
    model = tn.cp_apr(tensor, rank, init=(weights, factors), max_iterations=2, **options)
    for _ in range(2):
        weights, factors = slow_iteration(tensor, weights, factors, inner)
    order = np.argsort(-weights)
    np.testing.assert_allclose(model.weights, weights[order], rtol=1e-10)
    for ours, theirs in zip(model.factors, factors, strict=True):
        np.testing.assert_allclose(ours, theirs[:, order], rtol=1e-10)
    assert model.objective == pytest.approx(objective(tensor, model), rel=1e-12)
    assert (model.stop_reason, model.iterations) == ("max_iterations", 2)


@pytest.mark.parametrize("isa", ["baseline", "avx2"])
def test_every_instruction_set_matches_numpy(isa):
    test = f"{__file__}::test_multiplicative_updates_match_numpy"
    line = [sys.executable, "-m", "pytest", "-q", "-p", "no:cacheprovider", test]
    run = subprocess.run(line, env=os.environ | {"TALLYNET_ISA": isa}, capture_output=True)
    assert run.returncode == 0, run.stdout.decode()


@pytest.mark.parametrize("method", METHODS)
def test_a_converged_fit_meets_the_kkt_conditions(method):
    tensor, _ = plant((40, 30, 20), 4, 3000)
    model = tn.cp_apr(tensor, 4, method=method)
    violation = max(
        np.abs(
            np.minimum(f * model.weights, 1 - phi(tensor, model.weights, model.factors, n))
        ).max()
        for n, f in enumerate(model.factors)
    )
    assert (model.stop_reason, model.converged) == ("converged", True)
    assert model.kkt_violation == pytest.approx(violation, abs=1e-9)
    assert violation < 1e-4
    assert model.objective == model.history[-1] == pytest.approx(objective(tensor, model))
    assert np.diff(model.history).max() < 1e-8
    assert np.diff(model.weights).max() <= 0
    for factor in model.factors:
        np.testing.assert_allclose(factor.sum(axis=0), 1)


@pytest.mark.parametrize("method", METHODS)
def test_inadmissible_zeros_recover(method):
    truth = [np.array([[0.5, 0], [0.5, 0.2], [0, 0.8]]), np.array([[1.0, 0], [0, 1]])]
    start = [np.array([[1.0, 0], [0, 0.5], [0, 0.5]]), truth[1]]
    dense = 100 * truth[0] @ truth[1].T
    model = tn.cp_apr(dense, 2, init=start, method=method, regroupings=0)
    np.testing.assert_allclose(
        model.factors[0] * model.weights @ model.factors[1].T, dense, atol=0.05
    )


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize(
    "tensor",
    [
        tn.SparseTensor([[3, 0, 2]], [5]),
        tn.SparseTensor([[0, 0], [1, 1], [2, 0]], [1e-50, 1e50, 1]),
        tn.SparseTensor([[0, 0], [1, 1], [1, 0]], [1e-50, 3e-50, 1e-50]),
        tn.SparseTensor(np.random.default_rng(0).integers(0, 3000, (500, 6))),
        tn.SparseTensor(np.random.default_rng(0).integers(0, 9, (60, 32))),
        tn.SparseTensor([[0, 1, 2], [14_999, 14_999, 9_999]]),
    ],
)
def test_awkward_tensors_stay_finite(tensor, method):
    zeros = [np.zeros((size, 5)) for size in tensor.shape]
    for init in (None, zeros):
        model = tn.cp_apr(tensor, 5, method=method, max_iterations=120, init=init)
        assert model.predict(tensor).min() > 0
        assert np.isfinite(model.history).all()
        assert model.objective == pytest.approx(objective(tensor, model), rel=1e-9, abs=0)
        assert model.weights.sum() == pytest.approx(tensor.values.sum(), rel=1e-2, abs=0)


def test_regrouping_leaves_a_local_optimum():
    tensor, truth = plant((60, 50, 40), 6, 20_000)
    doubled = [factor[:, [0, 0, 0, 1, 2, 3]] for factor in truth]
    stuck = tn.cp_apr(tensor, 6, init=doubled, method="multiplicative", max_iterations=20)
    best = tn.cp_apr(tensor, 6, init=truth, regroupings=0)
    assert stuck.objective > best.objective + 100
    assert tn.cp_apr(tensor, 6, init=doubled).objective < best.objective + 1


def test_two_regroupings_pass_over_no_component():
    found = 0
    for seed in range(10):
        tensor, truth = plant((1000, 600, 200), 16, 30_000, seed)
        model = tn.cp_apr(tensor, 16, regroupings=2, tolerance=1e-2, max_iterations=400)
        found += factor_match(model, truth).min() > 0.5
    assert found >= 9


@pytest.mark.parametrize("seed", range(3))
def test_planted_factors_and_their_rank_are_recovered(seed):
    tensor, truth = plant((200, 150, 100), 8, 100_000, seed)
    assert factor_match(tn.cp_apr(tensor, 8), truth).min() > 0.95
    assert tn.choose_rank(tensor, range(6, 11), seed=seed).rank == 8


@pytest.mark.parametrize("options", [{}, {"starts": 4}, {"method": "multiplicative"}])
def test_threads_do_not_change_the_answer(options):
    tensor, _ = plant((700, 300, 3), 5, 60_000)
    assert tensor.nnz > 2 * 8192
    assert_same(*(tn.cp_apr(tensor, 9, max_iterations=130, threads=n, **options) for n in (1, 3)))


def test_an_executor_gives_the_local_answer():
    tensor, _ = plant((30, 20, 10), 6, 800)
    with ProcessPoolExecutor(2, get_context("spawn")) as pool:
        for starts in (5, 70):
            local = tn.cp_apr(tensor, 4, starts=starts, regroupings=1, seed=3)
            assert_same(
                local, tn.cp_apr(tensor, 4, starts=starts, regroupings=1, seed=3, executor=pool)
            )
        spread = tn.choose_rank(tensor, [2, 3], executor=pool)
        assert (
            len(tn.cp_apr(tensor, 4, starts=9, time_limit=1e-9, executor=pool).start_objectives)
            == 1
        )
    assert np.array_equal(spread.scores, tn.choose_rank(tensor, [2, 3]).scores)
    assert len(set(local.start_objectives)) == 70
    assert local.objective <= local.start_objectives.min() + 1e-9


def test_a_fit_stops_once_its_objective_has_settled():
    tensor, _ = plant((200, 150, 100), 4, 200_000)
    # The two spare components leave flat directions, in which the tolerance is met very late.
    model = tn.cp_apr(tensor, 6, regroupings=0, tolerance=1e-9)
    assert (model.stop_reason, model.converged) == ("stalled", True)
    further = tn.cp_apr(tensor, 6, tolerance=0, init=model, regroupings=0, max_iterations=200)
    assert (further.stop_reason, further.converged) == ("max_iterations", False)
    assert further.objective == pytest.approx(model.objective, abs=0.01)


def test_momentum_does_not_swing_between_the_modes():
    tensor, _ = plant((300, 200), 8, 50_000)
    model = tn.cp_apr(tensor, 10, regroupings=0)
    assert model.stop_reason == "converged"
    assert np.mean(np.diff(model.history) == 0) < 0.06  # The share of iterations that were undone.


def test_even_noise_is_fitted_to_the_end():
    noise = np.random.default_rng(0).integers(0, (60, 60, 40), (15_000, 3))
    assert tn.cp_apr(tn.SparseTensor(noise), 8).converged


ENDLESS = {"tolerance": 0, "max_iterations": 10**9}


@pytest.mark.parametrize("starts", [1, 1000])
def test_the_time_limit_stops_a_fit_that_reports_progress(starts):
    tensor, _ = plant((200, 150, 100), 8, 50_000)
    seen = []
    model = tn.cp_apr(
        tensor, 8, time_limit=0.3, starts=starts, progress=lambda *now: seen.append(now), **ENDLESS
    )
    assert model.stop_reason == "time_limit"
    assert model.objective == pytest.approx(objective(tensor, model))
    assert seen[0][0] == "fitting"


@pytest.mark.parametrize(
    "options", [{}, {"starts": 4}, {"method": "multiplicative", "inner_iterations": 10**9}]
)
def test_ctrl_c_stops_a_fit(options):
    tensor, _ = plant((200, 150, 100), 8, 50_000)
    threading.Timer(0.1, signal.raise_signal, [signal.SIGINT]).start()
    began = time.monotonic()
    with pytest.raises(KeyboardInterrupt):
        tn.cp_apr(tensor, 8, **ENDLESS, **options)
    assert time.monotonic() - began < 5


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"rank": 0}, "rank must be"),
        ({"rank": 2.5}, "rank must be"),
        ({"rank": 2**40}, "rank must be"),
        ({"starts": 0}, "starts must be"),
        ({"seed": -1}, "seed must be"),
        ({"method": "newton"}, "method must be"),
        ({"tolerance": np.nan}, "tolerance"),
        ({"time_limit": -1}, "time_limit"),
        ({"threads": 0}, "threads"),
        ({"init": 3}, "give a model"),
        ({"init": [np.ones((3, 1))] * 2}, "rank 1, not 2"),
        ({"init": [np.ones((4, 2))] * 2}, "4 slices"),
        ({"init": [-np.ones((3, 2))] * 2}, "not negative"),
        ({"tensor": np.zeros((3, 3))}, "no events"),
    ],
)
def test_bad_options_are_refused(options, message):
    with pytest.raises(tn.ModelError, match=message):
        tn.cp_apr(**{"tensor": np.ones((3, 3)), "rank": 2} | options)


def test_factors_past_memory_are_refused():
    with pytest.raises(tn.TooLarge, match="2000000000 slices"):
        tn.cp_apr(tn.SparseTensor([[0, 0]], shape=(2, 2 * 10**9)), 60_000)


@pytest.mark.parametrize(
    ("name", "bound"), [("enron3", 59_077), ("flights4", -28_000), ("icews4", 778_404)]
)
def test_real_tensors_reach_a_good_objective(data, name, bound):
    tensor = tn.read_tensor(data / "tensors" / f"{name}.tns.gz")
    model = tn.cp_apr(tensor, 10, max_iterations=600)
    assert model.objective == pytest.approx(objective(tensor, model))
    assert model.objective < bound
