"""The calls that fit Boolean models."""

from collections.abc import Callable, Sequence
from functools import partial
from itertools import repeat
from typing import Any

import numpy as np

from tallynet import _core
from tallynet._support.arguments import real, whole
from tallynet._support.executors import Executor, map_tasks
from tallynet._support.progress import Progress
from tallynet.boolean._blocks import Block, Columns
from tallynet.boolean._model import BooleanCP, BooleanTucker
from tallynet.errors import ModelError
from tallynet.tensor import SparseTensor, as_tensor

METHODS = ("refined", "walk-n-merge", "alternating")
STARTS = 2

_Search = tuple[float, float, int, int, int]  # Density, effort, seed, starts, first start.
_Fit = Callable[[_Search, int | None, Progress | None], Any]


def _rank(value: object) -> int:
    """A huge rank means 'as many as there are'."""
    return min(whole("rank", value, 63, least=1), 2**31 - 1)


# These two take the Python tensor, which can be pickled for an executor.
def _cp(tensor: SparseTensor, rank: int | None, method: int, *rest: Any) -> Any:
    return _core.boolean_cp(tensor.core, rank, method, *rest)


def _tucker(tensor: SparseTensor, core_shape: Any, *rest: Any) -> Any:
    return _core.boolean_tucker(tensor.core, core_shape, *rest)


def _one_start(fit: _Fit, threads: int | None, search: _Search) -> Any:
    return fit(search, threads, None)


def _best_start(
    fit: _Fit,
    density: float,
    effort: float,
    seed: int,
    starts: int,
    threads: int | None,
    progress: Progress | None,
    executor: Executor | None,
) -> Any:
    """What the best start found, as a model's constructor takes it. The core appends its cost."""
    shared = real("density", density), real("effort", effort), whole("seed", seed, 64)
    if not 1 <= whole("starts", starts) <= 1_000_000:
        raise ModelError(f"starts must be from 1 to 1000000, not {starts}")
    if executor is None:
        return fit((*shared, int(starts), 0), threads, progress)[:-1]
    searches = ((*shared, 1, start) for start in range(starts))
    best: Any = None
    for done, found in enumerate(map_tasks(executor, partial(_one_start, fit, threads), searches)):
        if best is None or found[-1] < best[-1]:
            best = found
        if progress is not None:
            progress("starts", done + 1, starts)
    return best[:-1]


def boolean_cp(
    tensor: Any,
    rank: int | None = None,
    *,
    method: str = "refined",
    density: float = 0.5,
    effort: float = 1.0,
    seed: int = 0,
    starts: int = STARTS,
    threads: int | None = None,
    progress: Progress | None = None,
    executor: Executor | None = None,
) -> BooleanCP:
    """Writes a matrix or tensor as the OR of at most `rank` blocks. Any nonzero is a one.

    With no rank, the shortest description picks it. `method` is "refined" (Walk'n'Merge, then
    alternating updates and local search), "walk-n-merge" or "alternating". A slice joins a block
    if over `density` of the cells it adds are ones; one half minimises the wrong cells. `effort`
    multiplies the length of the local search. The best of `starts` runs is returned.
    """
    if method not in METHODS:
        raise ModelError(f"method must be one of {', '.join(METHODS)}, not {method!r}")
    data = as_tensor(tensor)
    fit = partial(_cp, data, None if rank is None else _rank(rank), METHODS.index(method))
    found = _best_start(fit, density, effort, seed, starts, threads, progress, executor)
    return BooleanCP(data.axes, *found, tensor=data)


def boolean_tucker(
    tensor: Any,
    rank: int | Sequence[int] | None = None,
    *,
    density: float = 0.5,
    effort: float = 1.0,
    seed: int = 0,
    starts: int = STARTS,
    threads: int | None = None,
    progress: Progress | None = None,
    executor: Executor | None = None,
) -> BooleanTucker:
    """Groups the slices of each mode into columns, and finds the core that relates the groups.

    `rank` bounds the sides of the core: one number for all, or one for each mode. With none,
    the shortest description picks them. The other options are those of `boolean_cp`.
    """
    data, core_shape = as_tensor(tensor), None
    if rank is not None:
        sides = list(rank) if isinstance(rank, Sequence | np.ndarray) else [rank] * data.ndim
        if len(sides) != data.ndim:
            raise ModelError(f"rank must be one number or {data.ndim}, one a mode, not {rank!r}")
        core_shape = list(map(_rank, sides))
    fit = partial(_tucker, data, core_shape)
    found = _best_start(fit, density, effort, seed, starts, threads, progress, executor)
    return BooleanTucker(data.axes, *found, tensor=data)


def walk_and_merge(
    tensor: Any,
    *,
    density: float = 0.5,
    walks: int = 24,
    walk_length: int = 3,
    min_ones: int = 4,
    seed: int = 0,
    threads: int | None = None,
    progress: Progress | None = None,
) -> list[Block]:
    """The blocks denser than `density` that Walk'n'Merge finds, those with most ones first.

    Around each starting one it takes `walks` random walks of `walk_length` steps.
    """
    data = as_tensor(tensor)
    packed, ones = _core.walk_and_merge(
        data.core,
        real("density", density),
        whole("walks", walks),
        whole("walk_length", walk_length),
        whole("min_ones", min_ones),
        whole("seed", seed, 64),
        threads,
        progress,
    )
    blocks = zip(*(Columns(*side).split() for side in packed), strict=True)
    return list(map(Block, blocks, ones.tolist(), repeat(data.axes)))
