"""Which components come back when the fit is repeated from other seeds."""

from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np

from tallynet._support.arguments import whole
from tallynet._support.executors import Executor
from tallynet._support.progress import Progress
from tallynet.errors import ModelError
from tallynet.poisson._components import Floats
from tallynet.poisson._fit import cp_apr, fit_each
from tallynet.poisson._matching import pair_components
from tallynet.poisson._model import PoissonModel
from tallynet.poisson._monitoring import counts_for
from tallynet.tensor import SparseTensor
from tallynet.tensor._alignment import on_axes

if TYPE_CHECKING:
    import pandas as pd

# Far from the seeds that people pick, since a model would only match itself under its own.
_FIRST_SEED = 1 << 40
_FOUND_AGAIN = 0.9


def _refit(model: PoissonModel, tensor: SparseTensor, seed: int, **options: Any) -> Floats:
    other = cp_apr(tensor, model.rank, seed=seed, missing=model._mask, **options)
    return pair_components(model, other).similarities


def stability(
    model: PoissonModel,
    tensor: Any,
    seeds: int = 5,
    *,
    starts: int = 1,
    time_limit: float | None = None,
    threads: int | None = None,
    progress: Progress | None = None,
    executor: Executor | None = None,
) -> "pd.DataFrame":
    """Fits the model's tensor again from other seeds, and matches each fit with the model.

    For each component: its `weight`, its `mean` and `least` similarity, and the share of the fits
    that `found` it with a similarity of 0.9 or more. The fits share `time_limit` equally.
    """
    import pandas as pd

    if not isinstance(model, PoissonModel):
        raise ModelError(f"give the model first and then its tensor, not {model!r:.80}")
    fits = whole("seeds", seeds, least=1)
    counts = on_axes(model.axes, counts_for(model, tensor))
    refit, tasks = (
        partial(_refit, model, counts, starts=starts),
        range(_FIRST_SEED, _FIRST_SEED + fits),
    )
    table = np.array(fit_each(refit, tasks, "refitting", time_limit, threads, progress, executor))
    figures = {
        "weight": model.weights,
        "mean": table.mean(axis=0),
        "least": table.min(axis=0),
        "found": (table >= _FOUND_AGAIN).mean(axis=0),
    }
    return pd.DataFrame(figures, pd.Index(model.names, name="component"))
