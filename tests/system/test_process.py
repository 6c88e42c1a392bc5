"""The process survives its exit, a fork and a tight limit on memory."""

import sys
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor

import pytest

from system.inputs import on_linux, run_python, share_of_free_memory
from tallynet._support.executors import map_tasks


@on_linux
def test_a_child_forked_after_threaded_work_computes_on_threads_of_its_own():
    script = """
        import multiprocessing, os
        from network.query.grids import Grid
        from system.inputs import scattered
        import tallynet as tn

        grid, tensor = Grid(6, 6, 9), scattered(100, 100_000)

        def work():
            grid.check(threads=2)
            fit = tn.cp_apr(tensor, 4, max_iterations=3, threads=2)
            return fit.objective, tn.rank_one.fit(1, 4, threads=2).error

        expected = work()
        with multiprocessing.get_context("fork").Pool(1) as pool:
            print(pool.apply_async(work).get(timeout=120) == expected == work())
    """
    assert run_python(script) == "True\n"


@on_linux
def test_a_child_can_query_a_network_that_another_thread_was_querying():
    script = """
        import os, signal, threading
        from system.inputs import noisy_counts

        net, evidence = noisy_counts(12, 4, 3)

        def ask():
            while True:
                net.infer(evidence, threads=1)

        threading.Thread(target=ask, daemon=True).start()
        for _ in range(100):
            if os.fork() == 0:
                signal.alarm(20)
                net.infer(evidence, threads=1)
                os._exit(0)
            assert os.wait()[1] == 0
        print("done")
    """
    assert run_python(script) == "done\n"


@pytest.mark.skipif(
    sys.platform == "win32" and sys.version_info < (3, 14),
    reason="Python frees such a thread's stack while the pool's threads still read it",
)
def test_the_interpreter_exits_while_daemon_threads_are_in_the_core():
    script = """
        import threading, time
        from system.inputs import noisy_counts, scattered
        import tallynet as tn

        (net, evidence), tensor = noisy_counts(12, 4, 3), scattered(50, 5000)
        reporting = threading.Event()

        def report(*_):
            reporting.set()
            while True:
                time.sleep(0.001)

        def repeat(call):
            while True:
                call()

        class SlowExit:
            def __del__(self, sleep=time.sleep):
                sleep(0.1)

        slow = SlowExit()
        endless = {"tolerance": 0, "max_iterations": 10**9}
        for call in (
            lambda: net.infer(evidence),
            lambda: tn.cp_apr(tensor, 4, threads=1, **endless),
            lambda: tn.cp_apr(tensor, 4, starts=2, threads=2, progress=report, **endless),
        ):
            threading.Thread(target=repeat, args=[call], daemon=True).start()
        print(reporting.wait(60))
    """
    assert run_python(script) == "True\n"


@on_linux
def test_threaded_work_just_under_a_limit_on_address_space_answers_or_raises():
    script = """
        import os, resource
        from system.inputs import scattered
        import tallynet as tn

        tensor = scattered(100, 20_000)
        statuses = set()
        stack = 8 << 20  # The worst case leaves room for a thread's stack, and for little else.
        for spare in [0, *range(stack, stack + (1 << 18), 1 << 12), 400 << 20]:
            if os.fork() == 0:
                used = int(open("/proc/self/statm").read().split()[0]) * resource.getpagesize()
                resource.setrlimit(resource.RLIMIT_AS, (used + spare, used + spare))
                try:
                    tn.cp_apr(tensor, 4, max_iterations=1, threads=4)
                except (MemoryError, tn.TooLarge):
                    pass
                os._exit(0)
            statuses.add(os.wait()[1])
        print(statuses)
    """
    assert run_python(script) == "{0}\n"


@pytest.mark.parametrize("kind", [ThreadPoolExecutor, ProcessPoolExecutor])
def test_tasks_that_run_side_by_side_divide_the_free_memory(kind):
    with kind(3) as pool:
        assert list(map_tasks(pool, share_of_free_memory, range(5))) == [3] * 5
        assert list(map_tasks(pool, share_of_free_memory, range(2))) == [2] * 2
        assert pool.submit(share_of_free_memory, None).result() == 1
