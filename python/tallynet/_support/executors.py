"""Spreads independent tasks over the `executor=` of a call."""

import math
from collections import Counter, deque
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from operator import length_hint
from typing import Any, Protocol, TypeVar

from tallynet import _core
from tallynet.errors import ModelError

Task = TypeVar("Task")
Result = TypeVar("Result")

# Enough to keep a large cluster busy while a stream of tasks stays bounded in memory.
_TASKS_IN_FLIGHT = 256


class Executor(Protocol):
    """A `concurrent.futures.Executor` or a Dask client."""

    def submit(self, function: Callable[..., Any], /, *args: Any) -> Any: ...


def is_dask(executor: object) -> bool:
    return hasattr(executor, "get_executor")


def slots_of(executor: Any) -> int:
    """How many tasks can run at once; 1 if the executor does not tell."""
    if is_dask(executor):
        return sum(executor.nthreads().values()) or 1
    # The standard pools, and those modelled on them, tell their size only by this attribute.
    return getattr(executor, "_max_workers", None) or 1


def _run_sharing(
    neighbours: int, most: float, function: Callable[..., Result], *args: Any
) -> Result:
    before = _core.share_memory(neighbours, most)
    try:
        return function(*args)
    finally:
        _core.share_memory(*before)


def _run_on_dask(
    slots: dict[str, int], tasks: int, function: Callable[..., Result], *args: Any
) -> Result:
    from distributed import get_worker
    from distributed.comm import get_address_host

    worker = get_worker()
    threads = worker.state.nthreads
    neighbours = slots.get(get_address_host(worker.address), threads)
    # Dask stops a worker that passes its own limit, however much the machine has free.
    most = (worker.memory_manager.memory_limit or math.inf) / min(threads, tasks)
    return _run_sharing(min(neighbours, tasks), most, function, *args)


def submitter(executor: Any, tasks: int) -> Callable[..., Any]:
    """The executor's `submit`, for up to `tasks` at once.

    Those that can run side by side on one machine divide its default memory budget among them.
    """
    if not hasattr(executor, "submit"):
        raise ModelError(
            f"executor must be a concurrent.futures.Executor or a Dask client, not {executor!r}"
        )
    if not is_dask(executor):
        neighbours = min(slots_of(executor), tasks)
        return partial(executor.submit, _run_sharing, neighbours, math.inf)
    from distributed.comm import get_address_host

    slots: Counter[str] = Counter()
    for address, threads in executor.nthreads().items():
        slots[get_address_host(address)] += threads
    # A Dask client would otherwise pickle each task several times over to name it by its content,
    # and let one call cancel another's equal task.
    return partial(executor.submit, partial(_run_on_dask, dict(slots), tasks), pure=False)


def map_tasks(
    executor: Executor | None,
    function: Callable[[Task], Result],
    tasks: Iterable[Task],
    in_flight: int = _TASKS_IN_FLIGHT,
) -> Iterator[Result]:
    """Yields function(task) in task order; here and now if there is no executor."""
    if executor is None:
        yield from map(function, tasks)
        return
    submit = submitter(executor, min(length_hint(tasks) or in_flight, in_flight))
    pending: deque[Any] = deque()
    try:
        for task in tasks:
            pending.append(submit(function, task))
            if len(pending) >= in_flight:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    finally:
        for future in pending:
            future.cancel()
