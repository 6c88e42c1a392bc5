"""A CP model, in any library's form, as the core takes it."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from tallynet.errors import ModelError
from tallynet.tensor._sparse import real_array

Floats = NDArray[np.float64]


def cp_parts(model: Any) -> tuple[Floats, list[Floats]]:
    """(weights, factors) from our, pyttb's or TensorLy's model, such a pair, or factors."""
    try:
        if hasattr(model, "weights"):
            weights = model.weights
            given = model.factor_matrices if hasattr(model, "factor_matrices") else model.factors
        elif len(model) == 2 and (model[0] is None or np.ndim(model[0]) == 1):
            weights, given = model
        else:
            weights, given = None, model
        factors = [real_array(factor, "a factor").astype(float, copy=False) for factor in given]
        rank = factors[0].shape[1]
    except (TypeError, LookupError, AttributeError):
        raise ModelError("give a model, (weights, factors) or a list of factor matrices") from None
    weights = np.ones(rank) if weights is None else real_array(weights, "weights").astype(float)
    if weights.shape != (rank,) or any(factor.shape[1:] != (rank,) for factor in factors):
        raise ModelError("each factor must be a matrix with one column for each weight")
    return weights, factors
