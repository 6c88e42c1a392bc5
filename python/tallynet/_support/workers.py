"""Runs independent Python tasks on an `executor=`, or else on this machine's cores."""

import threading
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import CancelledError, ThreadPoolExecutor
from contextlib import contextmanager, suppress
from functools import partial
from queue import Empty, SimpleQueue

from tallynet._core import thread_limit
from tallynet._support.executors import Executor, Result, Task, map_tasks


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

    # Ctrl-C inside a pool's own methods can leave a lock held, and its threads stuck for good. So
    # the pool belongs to a thread that gets no signals, and this one only waits on a plain queue.
    results: SimpleQueue[list[Result] | None] = SimpleQueue()
    failures: list[BaseException] = []

    def feed() -> None:
        pool = ThreadPoolExecutor(threads)
        try:
            for result in map_tasks(pool, partial(function, check), tasks):
                results.put([result])
                check()
        except BaseException as error:
            failures.append(error)
        finally:
            stop.set()
            pool.shutdown(cancel_futures=True)
            results.put(None)

    def take() -> list[Result] | None:
        while True:
            with suppress(Empty):  # On Windows, Ctrl-C is noticed only between two waits.
                return results.get(timeout=0.1)

    def receive() -> Iterator[Result]:
        while held := take():
            yield from held
        if failures:
            raise failures[0]

    feeder = threading.Thread(target=feed, daemon=True)
    try:
        feeder.start()
        yield receive()
    finally:
        stop.set()
        if feeder.is_alive():
            feeder.join()
