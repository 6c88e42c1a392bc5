"""Fitting, in this process or with the starts spread over an executor."""

import math
import time
import warnings
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from tallynet import _core
from tallynet._support.arguments import check_progress, real, whole
from tallynet._support.executors import Executor, Result, is_dask, map_tasks
from tallynet._support.progress import Progress
from tallynet.errors import ModelError
from tallynet.poisson._mask import mask_of
from tallynet.poisson._matching import pair_components
from tallynet.poisson._model import PoissonModel
from tallynet.poisson._parts import Parts, parts_of, whole_tensor
from tallynet.poisson._shards import HeldParts
from tallynet.poisson._starts import start_for
from tallynet.tensor import SparseTensor
from tallynet.tensor._axes import Axes

METHODS = ("accelerated", "multiplicative")

# Each task carries the tensor, so many starts are sent in batches.
_MOST_TASKS = 64
_MOST_STARTS = 1 << 20  # The core refuses more.
# Up to this many nonzeros, one worker makes an update sooner than Dask makes a round trip.
_MOST_ON_ONE_WORKER = 1 << 21
# A component keeps the name of the one that it started from while they are this similar.
_STILL_THE_SAME = 0.5


def cp_apr(
    tensor: Any,
    rank: int,
    *,
    seed: int = 0,
    starts: int = 1,
    time_limit: float | None = None,
    method: str = "accelerated",
    init: Any = None,
    missing: Any = None,
    regroupings: int | None = None,
    max_iterations: int = 5000,
    inner_iterations: int = 10,
    tolerance: float = 1e-4,
    threads: int | None = None,
    progress: Progress | None = None,
    executor: Executor | None = None,
) -> PoissonModel:
    """Fits `rank` components to counts by maximum Poisson likelihood.

    Args:
        tensor: Anything that `as_tensor` takes; or `Parts`, a list of files or a Dask frame.
        starts: Each runs until it gains little; the best then goes on to converge.
        time_limit: Seconds for all starts together.
        method: "accelerated", or Chi and Kolda's "multiplicative".
        init: The model that the first start begins from: ours, pyttb's, TensorLy's,
            (weights, factors) or a list of factors. Labels are matched, and new ones may be added.
        missing: Cells that were not observed: a list of cells, and of blocks such as
            {"origin": "JFK", "month": [7, 8]}; or a table, or an array or frame of Booleans.
        regroupings: How often a start tries to leave a local optimum by splitting and merging
            components. Default: 10, or 4 past 500,000 nonzeros; 0 past rank 256 or without
            acceleration.
        max_iterations: Passes over all modes in one start.
        inner_iterations: Updates of a mode in each pass of the multiplicative method.
        tolerance: The KKT violation under which a fit has converged. It has stalled when 50
            iterations lower the objective by under a thousandth of this for each event.
        executor: Runs the starts. The answer is that of a local run. With a Dask client, a
            tensor in parts stays on the workers instead. They share every pass over a large one.
    """
    if method not in METHODS:
        raise ModelError(f"method must be {' or '.join(map(repr, METHODS))}, not {method!r}")
    options: dict[str, Any] = {
        "rank": whole("rank", rank, least=1),
        "accelerated": method == "accelerated",
        "seed": whole("seed", seed, 64),
        "starts": whole("starts", starts, least=1),
        "screen_from": None,
        "regroupings": None if regroupings is None else whole("regroupings", regroupings),
        "max_iterations": whole("max_iterations", max_iterations),
        "inner_iterations": whole("inner_iterations", inner_iterations, least=1),
        "tolerance": real("tolerance", tolerance),
        "time_limit": math.inf if time_limit is None else real("time_limit", time_limit),
        "threads": threads,
        "progress": progress,
    }
    if is_dask(executor) and (parts := parts_of(tensor)):
        return _with_names(_fit_on_workers(parts, executor, init, missing, options), init)
    counts = whole_tensor(tensor)
    options |= _on_axes(counts.axes, init, missing)
    if executor is None or not 2 <= starts <= _MOST_STARTS or not options["time_limit"] > 0:
        return _with_names(_fit(counts.axes, options, counts.core), init)
    return _with_names(_fit_spread(counts, options, executor), init)


def _on_axes(axes: Axes, init: Any, missing: Any) -> dict[str, Any]:
    """The options that go by label, as indices for the core."""
    start = None if init is None else start_for(axes, init)
    return {"init": start, "missing": mask_of(axes, missing)}


def _fit(axes: Axes, options: dict[str, Any], counts: Any) -> PoissonModel:
    return PoissonModel(axes=axes, _mask=options["missing"], **_core.cp_apr(counts, **options))


def _fit_on_workers(
    parts: Parts, client: Any, init: Any, missing: Any, options: dict[str, Any]
) -> PoissonModel:
    with warnings.catch_warnings():
        # Factors travel inside their tasks, since scattered data would be lost with a worker.
        warnings.filterwarnings("ignore", "Sending large graph")
        held = HeldParts(parts, client)
        options = options | _on_axes(held.axes, init, missing)
        if held.nnz <= _MOST_ON_ONE_WORKER:
            return held.on_one_worker(partial(_fit, held.axes, options | {"progress": None}))
        with held.as_shards(options["missing"], options["threads"]) as shards:
            return _fit(held.axes, options, shards)


def _with_names(model: PoissonModel, init: Any) -> PoissonModel:
    """Hands the names of the components of `init` on to those that are still like them."""
    if not isinstance(init, PoissonModel) or init.names == model.names:
        return model
    pairs = pair_components(init, model)
    return model.named(
        {
            int(new): name
            for name, new, similarity in zip(
                init.names, pairs.theirs, pairs.similarities, strict=True
            )
            if isinstance(name, str) and similarity >= _STILL_THE_SAME
        }
    )


def _screen(
    tensor: SparseTensor, options: dict[str, Any], deadline: float, starts: range
) -> PoissonModel | None:
    """Runs some starts until they gain little. The deadline is a date, which machines share."""
    left = min(max(deadline - time.time(), 0), options["time_limit"])
    if left == 0 and starts[0] > 0:
        return None
    batch = {"screen_from": starts[0], "starts": len(starts), "time_limit": left}
    return _fit(tensor.axes, options | batch, tensor.core)


def _fit_spread(tensor: SparseTensor, options: dict[str, Any], executor: Executor) -> PoissonModel:
    began = time.time()
    deadline, progress = began + options["time_limit"], options["progress"]
    starts = range(options["starts"])
    size = math.ceil(len(starts) / _MOST_TASKS)
    batches = [starts[first : first + size] for first in starts[::size]]
    task = partial(_screen, tensor, options | {"progress": None}, deadline)
    best = None
    objectives: list[float] = []
    for batch, screened in zip(batches, map_tasks(executor, task, batches), strict=True):
        if screened is not None:
            objectives.extend(screened.start_objectives)
            best = screened if best is None or screened.objective < best.objective else best
        if progress is not None:
            progress("fitting", batch.stop, len(starts))
    assert best is not None  # The first batch always runs.
    now = time.time()
    rest = {
        "starts": 1,
        "init": (best.weights, best.factors),
        "regroupings": 0,
        "max_iterations": options["max_iterations"] - best.iterations,
        "time_limit": max(deadline - now, 0),
    }
    model = _fit(tensor.axes, options | rest, tensor.core)
    return replace(
        model,
        history=np.concatenate([best.history[:-1], model.history]),
        seconds=np.concatenate([best.seconds[:-1], model.seconds + now - began]),
        updates=best.updates + model.updates,
        start_objectives=np.array(objectives),
    )


def fit_each(
    fit: Callable[..., Result],
    tasks: Sequence[int],
    stage: str,
    time_limit: float | None,
    threads: int | None,
    progress: Progress | None,
    executor: Executor | None,
) -> list[Result]:
    """Calls `fit` on each rank or seed, with options for `cp_apr` and a share of `time_limit`."""
    check_progress(progress)
    found: list[Result] = []

    def report(*_: object) -> None:
        if progress is not None:
            progress(stage, len(found), len(tasks))

    options = {
        "time_limit": None if time_limit is None else real("time_limit", time_limit) / len(tasks),
        "threads": threads,
        "progress": report if executor is None else None,
    }
    for result in map_tasks(executor, partial(fit, **options), tasks):
        found.append(result)
        report()
    return found
