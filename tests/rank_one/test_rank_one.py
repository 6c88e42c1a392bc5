import itertools
import math
from functools import reduce

import numpy as np
import pytest

import tallynet as tn
from tallynet import rank_one

NOISE = {"sensitivity": 0.8, "specificity": 0.95}
QUICK = [(7, 300), (1, 200)]


def expand(fit, k):
    terms = zip(fit.weights, fit.factors, strict=True)
    return sum(weight * reduce(np.multiply.outer, [factor] * k) for weight, factor in terms)


def test_example_3_2():
    assert rank_one.tensor(1, 3).tolist() == [[[0, 1], [1, 0]], [[1, 0], [0, 0]]]


def test_example_5_3():
    expected = [[[0.243, 0.747], [0.747, 0.163]], [[0.747, 0.163], [0.163, 0.027]]]
    np.testing.assert_allclose(rank_one.tensor(1, 3, sensitivity=0.9, specificity=0.9), expected)


@pytest.mark.parametrize("k", [4, 6])
def test_example_4_2(k):
    q = 1e-4
    low = rank_one.vandermonde(1, k, q, [1, -1])
    np.testing.assert_allclose(low.weights, [1 / (2 * q), -1 / (2 * q)])
    np.testing.assert_allclose(low.factors, [[1, q], [1, -q]])
    np.testing.assert_allclose(expand(low, k), rank_one.tensor(1, k), atol=2 * q**2)
    # The example's B(1 / q, k - 1), with each factor divided by 1 / q.
    high = rank_one.vandermonde(k - 1, k, q, [1, -1])
    np.testing.assert_allclose(high.factors, [[q, 1], [-q, 1]])
    np.testing.assert_allclose(expand(high, k), rank_one.tensor(k - 1, k), atol=2 * q**2)


@pytest.mark.parametrize("k", range(6))
def test_lemma_5_4_and_the_tensor_match_the_definition(k):
    matrix = [[0.95, 0.05], [0.2, 0.8]]
    cells = list(itertools.product((0, 1), repeat=k))
    for ell in range(k + 1):
        tensor, sequence = rank_one.tensor(ell, k, **NOISE), rank_one.sequence(ell, k, **NOISE)
        for cell in cells:
            readings = (read for read in cells if sum(read) == ell)
            value = sum(
                math.prod(matrix[i][j] for i, j in zip(cell, read, strict=True))
                for read in readings
            )
            assert tensor[cell] == pytest.approx(value, rel=1e-13)
            assert sequence[sum(cell)] == pytest.approx(value, rel=1e-13)


def test_bounds():
    assert [rank_one.rank_lower_bound(ell, 6) for ell in range(7)] == [1, 5, 4, 4, 5, 6, 1]
    assert [rank_one.border_rank_upper_bound(ell, 6) for ell in range(7)] == [1, 2, 3, 4, 3, 2, 1]


@pytest.mark.parametrize("ell", [0, 5])
def test_the_ends_have_one_exact_term(ell):
    for fit in rank_one.exact(ell, 5, **NOISE), rank_one.fit(ell, 5, **NOISE):
        assert fit.rank == 1
        np.testing.assert_allclose(expand(fit, 5), rank_one.tensor(ell, 5, **NOISE), rtol=1e-14)
    assert rank_one.vandermonde(ell, 5, 0.5).error == 0
    assert rank_one.fit(1000 * ell, 5000).error == 0


@pytest.mark.parametrize(("ell", "k"), [(1, 5), (2, 6), (3, 8), (6, 8)])
def test_vandermonde_converges_at_the_predicted_rate(ell, k):
    uncentred = range(1, min(ell, k - ell) + 2)
    for alphas, order in ((), 2), (uncentred, 1):
        coarse, fine = (rank_one.vandermonde(ell, k, q, alphas).error for q in (0.02, 0.01))
        assert math.log2(coarse / fine) == pytest.approx(order, abs=0.02)


@pytest.mark.parametrize(("ell", "k", "bound"), [(1, 4, 1e-7), (4, 6, 1e-4), (4, 8, 2e-2)])
def test_a_fit_is_close_and_reports_its_own_error(ell, k, bound):
    for noise in {}, NOISE:
        fit = rank_one.fit(ell, k, **noise)
        assert fit.rank == rank_one.border_rank_upper_bound(ell, k)
        assert 0 < fit.error <= fit.residual < bound
        assert fit.cancellation > 1e3
        error = np.abs(expand(fit, k) - rank_one.tensor(ell, k, **noise)).max()
        assert error == pytest.approx(fit.error, abs=1e-15 * fit.cancellation)


def test_the_seed_alone_fixes_a_fit():
    one, two = (rank_one.fit(2, 6, seed=5, stages=QUICK, threads=threads) for threads in (1, 2))
    assert np.array_equal(one.weights, two.weights)
    assert not np.array_equal(one.weights, rank_one.fit(2, 6, seed=6, stages=QUICK).weights)


def test_the_cached_fit_uses_table_1():
    table = [(7, 20_000), (1, 10_000), (0.1, 5_000), (0.01, 3_000)]
    assert np.array_equal(rank_one.fit(3, 4).factors, rank_one.fit(3, 4, stages=table).factors)


def test_progress_can_stop_a_fit():
    def stop(*_):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        rank_one.fit(16, 32, seed=1, progress=stop)


@pytest.mark.parametrize(
    ("call", "error", "words"),
    [
        (lambda: rank_one.tensor(4, 3), tn.ModelError, "l = 4"),
        (lambda: rank_one.tensor(1, 60), tn.TooLarge, "limit is 26"),
        (lambda: rank_one.sequence(1, 3, sensitivity=math.nan), tn.ModelError, "sensitivity"),
        (lambda: rank_one.exact(1, 3), tn.ModelError, "0 or k"),
        (lambda: rank_one.vandermonde(1, 3, -1e-9), tn.ModelError, "positive.*-1e-09"),
        (lambda: rank_one.vandermonde(1, 3, 0.1, [1, 1]), tn.ModelError, "distinct"),
        (lambda: rank_one.vandermonde(1, 3, 0.1, [1]), tn.ModelError, "2 alphas"),
        (lambda: rank_one.vandermonde(4, 8, 1e-200), tn.ModelError, "overflow"),
        (lambda: rank_one.fit(99, 480), tn.TooLarge, "limit is 32"),
        (lambda: rank_one.fit(1, 4, stages=[(1, 0)]), tn.ModelError, "patience"),
        (lambda: rank_one.fit(1, 4, seed=-1), tn.ModelError, "seed"),
        (lambda: rank_one.fit(1, 4, stages=[1, 10]), tn.ModelError, "pairs"),
        (lambda: rank_one.tensor(1, 4.0), tn.ModelError, "k must be a whole"),
        (lambda: rank_one.vandermonde(1, 3, 0.1, 2), tn.ModelError, "alphas"),
    ],
)
def test_refusals(call, error, words):
    with pytest.raises(error, match=words):
        call()


def test_a_ridge_trades_closeness_for_small_terms():
    closest = rank_one.fit(2, 6)
    damped = rank_one.fit(2, 6, ridge=rank_one.INFERENCE_RIDGE)
    assert closest.error < damped.error < 0.5
    assert damped.cancellation < min(100, closest.cancellation)
    with pytest.raises(tn.ModelError, match="ridge"):
        rank_one.fit(3, 8, ridge=-1)


def test_the_median_error_stays_small_in_mid_game():
    noise = {"sensitivity": 0.9, "specificity": 0.9}
    game = tn.minesweeper.deal(20, 20, 50, **noise)
    for opened in (100, 175, 250):
        cells = game.position(opened)
        rough, exact = (
            tn.minesweeper.solve(cells, density=0.125, **noise, method=method).probabilities
            for method in ("rank-one", "tally")
        )
        assert np.median(abs(rough - exact)[cells < 0]) < 0.02
