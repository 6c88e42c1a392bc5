"""Pairs the components of two models."""

from typing import NamedTuple

import numpy as np

from tallynet.errors import ModelError
from tallynet.poisson._components import Components, Floats
from tallynet.tensor._alignment import Indices, mode_order, places


class Pairs(NamedTuple):
    ours: Indices
    theirs: Indices
    similarities: Floats
    """The product of each pair's cosines."""
    cosines: dict[str, Floats]
    """For each mode that was compared."""


def _unit_columns(factor: Floats) -> Floats:
    lengths = np.linalg.norm(factor, axis=0)
    return np.asarray(factor / np.where(lengths > 0, lengths, 1))


def pair_components(model: Components, other: Components) -> Pairs:
    """The pairing with the greatest total similarity. Only labels that both have are compared."""
    from scipy.optimize import linear_sum_assignment

    cosines = {}
    for mode, theirs in enumerate(mode_order(model.axes, other.axes)):
        found = places(model.axes, mode, other.labels[theirs], may_grow=True)
        if (shared := found >= 0).any():
            own, others = model.factors[mode][found[shared]], other.factors[theirs][shared]
            cosines[model.modes[mode]] = _unit_columns(own).T @ _unit_columns(others)
    if not cosines:
        raise ModelError("the two models have no label in common")
    similarities = np.prod(list(cosines.values()), axis=0)
    if not np.isfinite(similarities).all():
        raise ModelError("a model's factors must be finite")
    pairs = linear_sum_assignment(similarities, maximize=True)
    by_mode = {mode: table[pairs] for mode, table in cosines.items()}
    return Pairs(pairs[0], pairs[1], similarities[pairs], by_mode)
