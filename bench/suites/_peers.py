"""Other engines, each run in a child process that can be stopped or run out of memory.

A job prepares off the clock, calls `started()`, which tells it its limit, and returns its seconds
and its answer.
"""

import math
import multiprocessing
import os
import resource
import signal
import statistics
import time
from collections.abc import Callable
from contextlib import suppress
from functools import cache, partial
from typing import Any, NamedTuple

import numpy as np

import tallynet as tn
from harness import Peer, Size, best_time, report
from tallynet.formats._exchange import markov_tables

MEMORY = 8 << 30
# "greedy" hardly searches, which pays on easy instances.
COTENGRA_PRESETS = ("auto", "greedy", "auto-hq")


class Run(NamedTuple):
    seconds: float | None
    answer: Any = None
    note: str = ""
    elapsed: float = 0

    def as_peer(self, name: str) -> Peer:
        return Peer(name, self.seconds, stopped=self.answer is None and self.seconds is not None)


def in_child(job: Callable[..., tuple[float, Any]], limit: float, counts_limit: bool = True) -> Run:
    ours, theirs = multiprocessing.Pipe()

    def started() -> float:
        theirs.send(None)
        return limit

    def serve() -> None:
        os.setsid()  # So that any workers it starts can be stopped with it.
        os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})
        resource.setrlimit(resource.RLIMIT_AS, (MEMORY, MEMORY))
        signal.alarm(math.ceil(limit) + 60)  # In case the parent is killed first.
        try:
            theirs.send(Run(*job(started)))
        except Exception as error:
            theirs.send(Run(None, note=f"peer failed: {error!r:.80}"))

    child = multiprocessing.get_context("fork").Process(target=serve)
    child.start()
    theirs.close()
    try:
        result = ours.recv()
        start = time.perf_counter()
        if result is None:
            stopped = Run(limit if counts_limit else None, note=f"peer stopped at {limit:.3g} s")
            result = ours.recv() if ours.poll(limit) else stopped
        return result._replace(elapsed=time.perf_counter() - start)
    except EOFError:
        return Run(None, note="peer crashed")
    finally:
        with suppress(ProcessLookupError):
            os.killpg(child.pid, signal.SIGKILL)
        child.join()


def best_within(limit: float, run: Callable[[], Any]) -> tuple[float, Any]:
    """Repeats only a short run, so that a peer is never stopped after it has answered."""
    seconds, answer = best_time(run, budget=0)
    if seconds < limit / 8:
        seconds = min(seconds, best_time(run, budget=min(0.05, limit / 4))[0])
    return seconds, answer


def median_query(
    query: Callable[[dict], Any], cases: list[dict], numbers: Callable = np.asarray
) -> tuple[float, Any]:
    """Answers the first case off the clock, then times the others for a fifth of a second."""
    answer, seconds = np.array(numbers(query(cases[0]))), []
    for case in cases[1:]:
        start = time.perf_counter()
        query(case)
        seconds.append(time.perf_counter() - start)
        if sum(seconds) > 0.2:
            break
    return statistics.median(seconds), answer


def fastest(jobs: dict[str, Callable], limit: float, counts_limit: bool = True) -> tuple[str, Run]:
    """The best of a peer's ways to do one job. A later way runs only as long as it might win."""
    runs = {}
    for name, job in jobs.items():
        run = runs[name] = in_child(job, limit, counts_limit)
        if run.answer is not None:
            limit = min(limit, 1.5 * run.elapsed + 0.1)
    # A way that was stopped early loses to any that finished.
    return min(runs.items(), key=lambda item: (item[1].answer is None, item[1].seconds or math.inf))


def compare(what: str, size: Size, ours: float, found: object, peer: str, run: Run) -> float:
    """Checks our answer against the peer's, if it has one, and reports the row."""
    if run.answer is not None and np.isnan(run.answer).any():
        run = Run(None, note="peer answered NaN")
    if run.answer is not None:
        np.testing.assert_allclose(found, run.answer, rtol=1e-9, atol=1e-9)
    return report(what, ours, run.as_peer(peer), size, run.note)


def pyagrum(
    model: Any, cases: list[dict], limit: float, targets: list[str] | None = None
) -> tuple[str, Run]:
    """Marginals by the faster of its two engines, on a model that is already built.

    One case is timed on a new engine. Several share an engine, and give the median time.
    """
    import pyagrum as gum

    names = targets or [model.variable(node).name() for node in sorted(model.nodes())]

    def job(kind: type, started: Callable[[], float]) -> tuple[float, Any]:
        def new_engine() -> Any:
            engine = kind(model)
            engine.setNumberOfThreads(1)
            if targets:
                engine.setTargets(set(targets))
            return engine

        def query(engine: Any, case: dict) -> tuple[Any, list[Any]]:
            engine.updateEvidence(case)
            engine.makeInference()
            return engine, [engine.posterior(name) for name in names]

        def numbers(answer: tuple[Any, list[Any]]) -> np.ndarray:
            return np.concatenate([table.toarray() for table in answer[1]])

        allowed = started()
        if len(cases) > 1:
            return median_query(partial(query, new_engine()), cases, numbers)
        seconds, answer = best_within(allowed, lambda: query(new_engine(), cases[0]))
        return seconds, numbers(answer)

    kinds = {
        "pyAgrum lazy": gum.LazyPropagation,
        "pyAgrum Shafer-Shenoy": gum.ShaferShenoyInference,
    }
    jobs = {name: partial(job, kind) for name, kind in kinds.items()}
    return fastest(jobs, limit, counts_limit=len(cases) == 1)


def compiled_knowledge(
    net: tn.Network, cases: list[dict], started: Callable[[], float]
) -> tuple[float, Any]:
    from ck.pgm import PGM
    from ck.pgm_circuit.marginals_program import MarginalsProgram
    from ck.pgm_compiler import NamedPGMCompiler

    started()  # The limit covers compiling, which is not part of the time.
    model = PGM()
    variables = {name: model.new_rv(name, net.states(name)) for name in net}
    for name, variable in variables.items():
        factor = model.new_factor(variable, *(variables[parent] for parent in net.parents(name)))
        factor.set_dense().set_flat(*np.moveaxis(net.table(name), -1, 0).ravel())
    program = MarginalsProgram(NamedPGMCompiler.FE_MIN_FILL(model))

    def query(case: dict) -> Any:
        program.compute_conditioned(*(variables[name](state) for name, state in case.items()))
        return np.concatenate(program.result_marginals)

    return median_query(query, cases)


def _optimiser(preset: str) -> Any:
    """The preset without its pool of workers, which takes seconds to start."""
    from cotengra import presets

    if preset == "greedy":
        return preset
    kind = {"auto": presets.AutoOptimizer, "auto-hq": presets.AutoHQOptimizer}[preset]
    return kind(parallel=False)


@cache
def load_cotengra() -> None:
    """Runs each preset once, so that no child is timed while it imports the search's packages."""
    import cotengra as ctg

    inputs, output, shapes, _ = ctg.utils.rand_equation(40, 3, seed=0)
    for preset in COTENGRA_PRESETS:
        arrays = [np.ones(shape) for shape in shapes]
        ctg.array_contract(arrays, inputs, output, optimize=_optimiser(preset), strip_exponent=True)


def cotengra(
    net: tn.Model, evidence: dict, preset: str, started: Callable[[], float]
) -> tuple[float, Any]:
    import cotengra as ctg

    inputs, arrays, log_constant = [], [], 0.0
    for scope, table in markov_tables(net):
        table = table[tuple(int(evidence[v]) if v in evidence else slice(None) for v in scope)]
        if table.ndim == 0:
            log_constant += math.log(table)
        else:
            inputs.append([name for name in scope if name not in evidence])
            arrays.append(np.ascontiguousarray(table))
    started()
    start = time.perf_counter()
    mantissa, exponent = ctg.array_contract(
        arrays, inputs, (), optimize=_optimiser(preset), strip_exponent=True
    )
    return time.perf_counter() - start, log_constant + math.log(mantissa) + exponent * math.log(10)
