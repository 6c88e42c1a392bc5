"""Takes a CP model in any library's form, to start a fit from or to compare with."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from tallynet.errors import ModelError
from tallynet.poisson._components import Components, Floats
from tallynet.tensor._alignment import mode_order, places
from tallynet.tensor._axes import Axes
from tallynet.tensor._sparse import real_array


def _weights_and_factors(model: Any) -> tuple[Any, Any]:
    if hasattr(model, "weights"):
        factors = model.factor_matrices if hasattr(model, "factor_matrices") else model.factors
        return model.weights, factors
    if isinstance(model, Mapping) or len(model) != 2:
        return None, model
    return tuple(model) if model[0] is None or np.ndim(model[0]) == 1 else (None, model)


def components_of(model: Any) -> Components:
    """From our, pyttb's or TensorLy's model, (weights, factors), or factors alone.

    The factors are a list, or a dict by mode. DataFrames among them bring their labels.
    """
    if isinstance(model, Components):
        return model
    try:
        weights, given = _weights_and_factors(model)
        tables = list(given.values() if isinstance(given, Mapping) else given)
        frames = [table for table in tables if hasattr(table, "loc")]
        if frames:  # Their components are matched by name too.
            names = frames[0].columns
            if any(set(frame.columns) != set(names) for frame in frames):
                raise ModelError("the factors' columns must name the same components")
            tables = [table[names] if hasattr(table, "loc") else table for table in tables]
            weights = weights.loc[names] if hasattr(weights, "loc") else weights
        factors = [real_array(table, "a factor").astype(float, copy=False) for table in tables]
        rank = factors[0].shape[1]
    except (TypeError, LookupError, AttributeError):
        raise ModelError("give a model, (weights, factors) or a list of factor matrices") from None
    weights = np.ones(rank) if weights is None else real_array(weights, "weights").astype(float)
    if weights.shape != (rank,) or any(factor.shape[1:] != (rank,) for factor in factors):
        raise ModelError("each factor must be a matrix with one column for each weight")
    modes = list(given) if isinstance(given, Mapping) else [frame.index.name for frame in frames]
    labels = [list(map(str, table.index)) if hasattr(table, "loc") else None for table in tables]
    named = len(modes) == len(factors) and None not in modes
    return Components(
        Axes(list(map(len, factors)), modes if named else None, labels), weights, factors
    )


def start_for(axes: Axes, init: Any) -> tuple[Floats, list[Floats]]:
    """The weights and factors of `init` on a tensor's slices. A new one begins at the average."""
    start = components_of(init)
    if not hasattr(init, "axes") and not any(isinstance(names, list) for names in start.labels):
        return start.weights, start.factors  # Bare matrices, whose shapes the core checks.
    factors, shared = {}, False
    for mode, theirs in enumerate(mode_order(start.axes, axes)):
        found = places(start.axes, mode, axes.labels[theirs], may_grow=True)
        factors[theirs] = start.factors[mode][found]
        factors[theirs][found < 0] = start.factors[mode].mean(axis=0)
        shared |= bool((found >= 0).any())
    if not shared:
        raise ModelError("init and the tensor have no label in common")
    return start.weights, [factors[mode] for mode in sorted(factors)]
