"""Runs independent Python tasks on an `executor=`, or else on this machine's cores."""

import threading
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import CancelledError, ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial

from tallynet._core import thread_limit
from tallynet._executors import Executor, Result, Task, map_tasks


def keep_going(*_: object) -> None:
    """The `check` of a task that nobody can stop."""


@contextmanager
def spread(
    function: Callable[[Callable[..., None], Task], Result],
    tasks: Iterable[Task],
    executor: Executor | None,
    threads: int | None,
) -> Iterator[Iterator[Result]]:
    """The results of function(check, task), in task order.

    A task calls `check` often, and passes it to the core as `progress=`. It raises once the block
    has been left, which is how Ctrl-C reaches the other threads.
    """
    threads = thread_limit(threads)
    if executor is not None or threads == 1:
        yield map_tasks(executor, partial(function, keep_going), tasks)
        return
    stop = threading.Event()

    def check(*_: object) -> None:
        if stop.is_set():
            raise CancelledError

    with ThreadPoolExecutor(threads) as pool:
        try:
            yield map_tasks(pool, partial(function, check), tasks)
        finally:
            stop.set()
            pool.shutdown(cancel_futures=True)
