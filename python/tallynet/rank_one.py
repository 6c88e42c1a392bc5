"""Tensors of l-out-of-k functions, and their symmetric rank-one decompositions.

The numbering is that of J. Vomlel, "Rank of tensors of l-out-of-k functions". His l is `ell`
here, and the noise p and q are `sensitivity` and `specificity`.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from tallynet import _core
from tallynet._support.arguments import probability, real, whole
from tallynet._support.progress import Progress
from tallynet.errors import ModelError

__all__ = [
    "INFERENCE_RIDGE",
    "Fit",
    "border_rank_upper_bound",
    "exact",
    "fit",
    "rank_lower_bound",
    "sequence",
    "tensor",
    "vandermonde",
]

Floats = NDArray[np.float64]

INFERENCE_RIDGE: float = _core.INFERENCE_RIDGE


@dataclass(frozen=True, eq=False)
class Fit:
    """The sum over j of weights[j] * factors[j] x ... x factors[j], and how good it is."""

    weights: Floats
    factors: Floats
    """One row (off, on) for each term."""
    sequence: Floats
    """Entry j is the sum's value wherever j inputs are on."""
    error: float
    """The largest error of an entry."""
    residual: float
    """The Euclidean error of the sequence, which hill climbing minimises."""
    cancellation: float
    """The largest sum of the terms' magnitudes at one entry; its log10 is the digits lost."""

    @property
    def rank(self) -> int:
        """The number of terms."""
        return len(self.weights)


def _as_fit(terms: Floats, values: Floats, *measures: float) -> Fit:
    return Fit(terms[:, 0], terms[:, 1:], values, *measures)


def _counts(ell: int, k: int) -> tuple[int, int]:
    return whole("ell", ell), whole("k", k)


def _function(
    ell: int, k: int, sensitivity: float, specificity: float
) -> tuple[int, int, float, float]:
    noise = probability("sensitivity", sensitivity), probability("specificity", specificity)
    return *_counts(ell, k), *noise


def tensor(ell: int, k: int, *, sensitivity: float = 1.0, specificity: float = 1.0) -> Floats:
    """N(l, k, p, q) by Definition 5.1, with k axes of length 2. Without noise it is A(l, k)."""
    return _core.rank_one_tensor(*_function(ell, k, sensitivity, specificity)).reshape((2,) * k)


def sequence(ell: int, k: int, *, sensitivity: float = 1.0, specificity: float = 1.0) -> Floats:
    """The tensor's value when 0, 1, ..., k inputs are on, by Lemma 5.4."""
    return _core.rank_one_sequence(*_function(ell, k, sensitivity, specificity))


def rank_lower_bound(ell: int, k: int) -> int:
    """A lower bound on the symmetric rank of A(l, k): Theorem 3.9, or 1 for l in {0, k}."""
    return _core.rank_lower_bound(*_counts(ell, k))


def border_rank_upper_bound(ell: int, k: int) -> int:
    """min(l, k - l) + 1, which bounds the border rank with or without noise: Theorem 4.3."""
    return _core.border_rank_upper_bound(*_counts(ell, k))


def exact(ell: int, k: int, *, sensitivity: float = 1.0, specificity: float = 1.0) -> Fit:
    """The one exact term for l in {0, k}: Lemma 3.4."""
    return _as_fit(*_core.rank_one_exact(*_function(ell, k, sensitivity, specificity)))


def vandermonde(
    ell: int,
    k: int,
    q: float,
    alphas: Sequence[float] = (),
    *,
    sensitivity: float = 1.0,
    specificity: float = 1.0,
) -> Fit:
    """B(q) of Theorem 4.3, mirrored for l > k / 2, which tends to the tensor as q tends to 0.

    `alphas` are min(l, k - l) + 1 distinct numbers, by default one apart and summing to 0. The
    error is O(q), or O(q^2) when they sum to 0.
    """
    if not isinstance(alphas, Iterable):
        raise ModelError(f"alphas must be a list of numbers, not {alphas!r}")
    function = _function(ell, k, sensitivity, specificity)
    nodes = [real("an alpha", alpha) for alpha in alphas]
    return _as_fit(*_core.rank_one_vandermonde(*function, real("q", q), nodes))


def fit(
    ell: int,
    k: int,
    *,
    sensitivity: float = 1.0,
    specificity: float = 1.0,
    ridge: float = 0.0,
    seed: int = 0,
    stages: Sequence[tuple[float, int]] | None = None,
    threads: int | None = None,
    progress: Progress | None = None,
) -> Fit:
    """min(l, k - l) + 1 terms found by the stochastic hill climbing of Section 6.

    `stages` are (deviation, patience) pairs, by default those of Table 1. The closest fit has huge
    terms that cancel. A `ridge` gives up some closeness for small terms, and `method="rank-one"`
    uses INFERENCE_RIDGE.
    """
    try:
        if stages is not None:
            stages = [(float(d), whole("patience", p)) for d, p in stages]
    except (TypeError, ValueError):
        raise ModelError(f"stages must be (deviation, patience) pairs, not {stages!r}") from None
    function, seed = _function(ell, k, sensitivity, specificity), whole("seed", seed, 64)
    fields = _core.rank_one_fit(*function, real("ridge", ridge), seed, stages, threads, progress)
    return _as_fit(*fields)
