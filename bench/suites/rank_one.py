"""The paper's tensors and decompositions, beside the same formulas in NumPy and SciPy."""

from functools import partial
from operator import itemgetter

import numpy as np
from scipy import stats

from harness import Baseline, Peer, Settings, Size, best_time, report
from tallynet import rank_one

P, Q = 0.9, 0.8
NOISE = {"sensitivity": P, "specificity": Q}


def _scipy_sequence(ell: int, k: int) -> np.ndarray:
    on, read = np.ogrid[: k + 1, : ell + 1]
    return (stats.binom.pmf(read, on, P) * stats.binom.pmf(ell - read, k - on, 1 - Q)).sum(axis=1)


def _by_gathering(ell: int, k: int) -> np.ndarray:
    on = np.bitwise_count(np.arange(2**k, dtype=np.uint32))
    return _scipy_sequence(ell, k)[on].reshape((2,) * k)


def _by_products(ell: int, k: int) -> np.ndarray:
    values, noise = np.bitwise_count(np.arange(2**k)) == ell, np.array([[Q, 1 - P], [1 - Q, P]])
    for _ in range(k):
        values = values.reshape(2, -1).T @ noise
    return values.reshape((2,) * k)


def _numpy_vandermonde(ell: int, k: int, q: float) -> np.ndarray:
    powers = (q * (np.arange(ell + 1) - ell / 2)) ** np.arange(k + 1)[:, None]
    return powers @ np.linalg.solve(powers[: ell + 1], np.eye(ell + 1)[ell])


def _numpy_draws(ell: int, k: int) -> float:
    """The fewest draws that Table 1 allows, all scored in one batch, with no climbing."""
    betas = np.random.default_rng(0).normal(size=(38_000, 1, ell + 1))
    columns = np.exp(betas * np.arange(-ell, k + 1 - ell)[:, None])
    q, r = np.linalg.qr(columns)
    values = columns @ np.linalg.solve(r, q[:, ell, :, None])
    return np.linalg.norm(values[..., 0] - np.eye(k + 1)[ell], axis=1).min()


def _tensors(settings: Settings) -> None:
    for name, inputs in ("small", 6), ("large", 22):
        k = min(26, inputs + round(np.log2(settings.scale)))
        # A virtual machine's first touch of so much memory can outlast the usual budget.
        timed = partial(best_time, budget=1.5 if k > 22 else 0.3)
        ours, values = timed(partial(rank_one.tensor, 3, k, **NOISE))
        ways = (_by_gathering,) if name == "large" else (_by_gathering, _by_products)
        theirs, expected = min((timed(partial(way, 3, k)) for way in ways), key=itemgetter(0))
        assert np.abs(values - expected).max() < 1e-12
        report(f"rank_one.tensor, {name}", ours, Peer("NumPy", theirs), Size(2**k, "entries"))
    for name, inputs in ("small", 8), ("large", 300):
        k = min(1000, round(inputs * settings.scale**0.5))
        ours, values = best_time(partial(rank_one.sequence, k // 2, k, **NOISE))
        theirs, expected = best_time(partial(_scipy_sequence, k // 2, k))
        np.testing.assert_allclose(values, expected, atol=1e-12)
        size = Size(k * k // 2, "terms")
        report(f"rank_one.sequence, {name}", ours, Peer("SciPy", theirs), size)


def _decompositions(settings: Settings) -> None:
    k = min(1000, 20 * settings.scale)
    ours, fit = best_time(partial(rank_one.vandermonde, 3, k, 0.1))
    theirs, expected = best_time(partial(_numpy_vandermonde, 3, k, 0.1))
    np.testing.assert_allclose(fit.sequence, expected, atol=1e-9)
    report("rank_one.vandermonde", ours, Peer("NumPy", theirs), Size(k, "inputs"))
    ours, fit = best_time(partial(rank_one.exact, k, k, **NOISE))
    theirs, expected = best_time(partial(_scipy_sequence, k, k))
    np.testing.assert_allclose(fit.sequence, expected, atol=1e-12)
    report("rank_one.exact", ours, Baseline("SciPy's sequence", theirs), Size(k * k, "terms"))
    for name, ell, inputs, bound in ("small", 1, 4, 1e-6), ("large", 4, 8, 1e-2):
        k = min(32, round(inputs * settings.scale**0.5))
        ours, fit = best_time(partial(rank_one.fit, ell, k, seed=settings.seed + 1, threads=1))
        assert fit.error < bound, fit
        draws = Baseline("NumPy, no climbing", best_time(partial(_numpy_draws, ell, k))[0])
        report(f"rank_one.fit, {name}", ours, draws, Size(k, "inputs"), f"error {fit.error:.0e}")


def run(settings: Settings) -> None:
    for part in _tensors, _decompositions:
        if settings.only in part.__name__:
            part(settings)
