"""A tensor whose parts are read by a Dask cluster's workers, and stay there during a fit."""

import os
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property, partial
from typing import Any

from tallynet import _core
from tallynet._support.executors import Result, submitter
from tallynet.poisson._mask import Mask
from tallynet.poisson._parts import Parts, Placement, add_parts, is_path, unite
from tallynet.tensor import SparseTensor
from tallynet.tensor._axes import Axes


class _Shard:
    """The parts that one worker has read. Dask may pickle it, to spill it or to move it."""

    def __init__(self, tensor: SparseTensor, mask: Mask, threads: int | None) -> None:
        self.tensor, self.mask, self.threads = tensor, mask, threads

    def __reduce__(self) -> tuple[object, ...]:
        return _Shard, (self.tensor, self.mask, self.threads)

    def __sizeof__(self) -> int:
        """Tells Dask how costly it is to move: the tensor, and a sorted copy for each mode."""
        order = self.tensor.ndim
        return self.tensor.nnz * (order + 1) * (4 * order + 4)

    @cached_property
    def core(self) -> _core.PoissonShard:
        return _core.PoissonShard(self.tensor.core, self.mask, self.threads)

    def margins(self) -> Any:
        return self.core.margins()

    def sums(self, model: Any, mode: int) -> Any:
        return self.core.sums(model, mode, self.threads)


def _make_shard(
    shape: Sequence[int],
    placements: list[Placement],
    mask: Mask,
    threads: int | None,
    *tensors: SparseTensor,
) -> _Shard:
    return _Shard(add_parts(shape, placements, *tensors), mask, threads)


def _call_on_sum(
    function: Callable[[Any], Result],
    shape: Sequence[int],
    placements: list[Placement],
    *tensors: SparseTensor,
) -> Result:
    return function(add_parts(shape, placements, *tensors).core)


def _outline(tensor: SparseTensor | None) -> tuple[Axes, int] | None:
    return None if tensor is None else (tensor.axes, tensor.nnz)


class HeldParts:
    """Has the workers read the parts. Dask reads those of a lost worker again on another."""

    def __init__(self, parts: Parts, client: Any) -> None:
        from dask import delayed

        # A worker has a working directory of its own.
        sources = (os.path.abspath(part) if is_path(part) else part for part in parts.sources)
        tensors = client.compute(list(map(delayed(parts.read, pure=False), sources)))
        found = client.gather(client.map(_outline, tensors))
        self._client = client
        self._tensors = [tensor for tensor, outline in zip(tensors, found, strict=True) if outline]
        self.axes, self._placements = unite([axes for axes, _ in filter(None, found)])
        self.nnz = sum(nnz for _, nnz in filter(None, found))

    def on_one_worker(self, function: Callable[[Any], Result]) -> Result:
        """Calls the function there with the sum of the parts, as the core takes it."""
        task = partial(_call_on_sum, function, self.axes.shape, self._placements)
        future = submitter(self._client, 1)(task, *self._tensors)
        try:
            result: Result = future.result()
            return result
        finally:
            future.cancel()

    def _make_shards(self, mask: Mask, threads: int | None) -> list[Any]:
        """Each worker adds up its own parts. They are let go, so that Dask can then free them."""
        tensors, self._tensors = self._tensors, []
        holders, groups = self._client.who_has(tensors), defaultdict(list)
        for number, tensor in enumerate(tensors):
            groups[min(holders[tensor.key], default=None)].append(number)
        return [
            self._client.submit(
                partial(
                    _make_shard, self.axes.shape, [self._placements[n] for n in own], mask, threads
                ),
                *(tensors[n] for n in own),
                workers=worker,
                allow_other_workers=worker is not None,
                pure=False,
            )
            for worker, own in groups.items()
        ]

    @contextmanager
    def as_shards(self, mask: Mask, threads: int | None) -> Iterator[Any]:
        """The parts as the core's `cp_apr` takes shards: their margins, and their sums."""
        client, shards = self._client, self._make_shards(mask, threads)

        def ask(function: Any) -> Any:
            return client.gather(client.map(function, shards, key="cp-apr", pure=False))

        def sums(model: Any, mode: int) -> Any:
            return ask(partial(_Shard.sums, model=model, mode=mode))

        try:
            yield ask(_Shard.margins), sums
        finally:
            client.cancel(shards)
