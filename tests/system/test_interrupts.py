"""Ctrl-C stops each kind of long call. Left alone, each of these would run for minutes."""

import signal
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from functools import cache

import numpy as np
import pytest

import tallynet as tn
from network.query.grids import Grid
from system.inputs import noisy_counts, on_unix, scattered
from tallynet.cli import main

THREADS = 2
LIMITS = {"threads": THREADS, "memory": 1 << 28}
DELAY = 0.3


@cache
def hard():
    return Grid(7, 7, 16).net


def batch():
    net, evidence = noisy_counts(36, 24, 6)
    cases = {
        name: np.random.default_rng(i).integers(7, size=50_000) for i, name in enumerate(evidence)
    }
    return lambda **options: net.infer_batch(cases, ["c0"], **LIMITS, **options)


def fit():
    net, evidence = noisy_counts(12, 6, 4)
    cases = net.sample(500, targets=list(evidence), seed=0).to_frame()
    net.fit(cases, max_iterations=1)  # Loads the modules, so that Ctrl-C meets the fit itself.
    return on_threads(net.fit, cases, starts=10**6)


def learn_structure():
    cases = dict(enumerate(np.random.default_rng(0).integers(2, size=(20, 500))))
    return on_threads(tn.learn_structure, cases, effort=1e9)


def query(name, *arguments):
    net = hard()
    return lambda **options: getattr(net, name)(*arguments, **LIMITS, **options)


def on_threads(function, *arguments, **fixed):
    return lambda **options: function(*arguments, threads=THREADS, **fixed, **options)


CALLS = {
    "infer": lambda: query("infer"),
    "joint": lambda: query("joint", ["0,0", "6,6"]),
    "mpe": lambda: query("mpe"),
    "sample": lambda: query("sample", 10),
    "gradient": lambda: query("gradient"),
    "infer_batch": batch,
    "fit": fit,
    "learn_structure": learn_structure,
    "rank_one": lambda: on_threads(tn.rank_one.fit, 4, 9, stages=[(1.0, 10**9)]),
    "play": lambda: on_threads(tn.minesweeper.play, 10**6),
    "cp_apr": lambda: on_threads(tn.cp_apr, scattered(100, 100_000), 20, starts=10_000),
    "choose_rank": lambda: on_threads(tn.choose_rank, scattered(30, 5000), starts=10_000),
    "boolean_cp": lambda: on_threads(tn.boolean_cp, scattered(30, 5000), 10, effort=1e6),
    "boolean_tucker": lambda: on_threads(tn.boolean_tucker, scattered(30, 5000), 5, starts=10**5),
}


@pytest.fixture
def press_ctrl_c():
    """Arms the kernel's timer if there is one, since no thread runs while a call holds the GIL."""
    if not hasattr(signal, "setitimer"):
        timer = threading.Timer(DELAY, signal.raise_signal, [signal.SIGINT])
        yield timer.start
        timer.cancel()
        return
    previous = signal.signal(signal.SIGALRM, signal.default_int_handler)
    yield lambda: signal.setitimer(signal.ITIMER_REAL, DELAY)
    signal.setitimer(signal.ITIMER_REAL, 0)
    signal.signal(signal.SIGALRM, previous)


@pytest.mark.parametrize("kind", CALLS)
def test_a_long_call_stops(kind, press_ctrl_c):
    call = CALLS[kind]()
    began = time.process_time()
    press_ctrl_c()
    with pytest.raises(KeyboardInterrupt):
        call()
    # Processor time, which a busy machine does not stretch.
    assert time.process_time() - began < THREADS * (DELAY + 1)


@pytest.mark.parametrize("kind", ["infer", "mpe"])
def test_a_query_stops_after_planning_too_and_the_next_one_works(kind, press_ctrl_c):
    began = []

    def press_once_running(stage, done, total):
        if stage != "planning" and not began:
            began.append(time.process_time())
            press_ctrl_c()

    with pytest.raises(KeyboardInterrupt):
        CALLS[kind]()(progress=press_once_running)
    assert time.process_time() - began[0] < THREADS * (DELAY + 1)
    Grid(5, 5, 8).check(threads=THREADS)


def test_no_task_is_submitted_where_ctrl_c_could_strand_a_lock(monkeypatch):
    submit, submitters = ThreadPoolExecutor.submit, set()

    def noting(*arguments):
        submitters.add(threading.current_thread())
        return submit(*arguments)

    monkeypatch.setattr(ThreadPoolExecutor, "submit", noting)
    assert tn.minesweeper.play(8, threads=THREADS) == tn.minesweeper.play(8, threads=1)
    assert submitters
    assert threading.main_thread() not in submitters


@on_unix
def test_a_command_stops_with_one_line(tmp_path):
    command = [sys.executable, "-m", "tallynet", "experiment", "--out", tmp_path, "--games", "1000"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        try:
            while process.poll() is None and not any(tmp_path.iterdir()):
                time.sleep(0.05)
            process.send_signal(signal.SIGINT)
            assert process.communicate(timeout=60)[1] == "tallynet: interrupted\n"
            assert process.returncode == 130
        finally:
            process.kill()


def test_ctrl_c_while_a_command_loads_prints_one_line(monkeypatch, capsys):
    def interrupted(name):
        raise KeyboardInterrupt

    monkeypatch.setattr("tallynet.cli.import_module", interrupted)
    assert main(["demo"]) == 130
    assert capsys.readouterr().err == "tallynet: interrupted\n"
