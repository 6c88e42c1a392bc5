"""Other engines, each run in a child process that can be stopped or run out of memory.

A job prepares off the clock, calls `started()`, and returns its seconds and its answer.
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
from functools import cache
from typing import Any, NamedTuple

import numpy as np

import tallynet as tn
from harness import best_time
from tallynet.interop._tables import markov_tables

MEMORY = 8 << 30


class Run(NamedTuple):
    seconds: float | None
    answer: Any = None
    note: str = ""
    elapsed: float = 0


def in_child(job: Callable[..., tuple[float, Any]], limit: float, counts_limit: bool = True) -> Run:
    ours, theirs = multiprocessing.Pipe()

    def serve() -> None:
        os.setsid()  # So that any workers it starts can be stopped with it.
        os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})
        resource.setrlimit(resource.RLIMIT_AS, (MEMORY, MEMORY))
        signal.alarm(math.ceil(limit) + 60)  # In case the parent is killed first.
        try:
            theirs.send(Run(*job(lambda: theirs.send(None))))
        except Exception as error:
            theirs.send(Run(None, note=f"peer failed: {type(error).__name__}"))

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


def _median_query(query: Callable[[dict], Any], cases: list[dict]) -> tuple[float, Any]:
    """Warms up on the second case, then times cases for half a second. Answers the first."""
    query(cases[1])
    seconds: list[float] = []
    answers = []
    for case in cases:
        start = time.perf_counter()
        answers.append(query(case))
        seconds.append(time.perf_counter() - start)
        if sum(seconds) > 0.5:
            break
    return statistics.median(seconds), answers[0]


def _posteriors(engine: Any, names: list[str]) -> list[Any]:
    engine.makeInference()
    return [engine.posterior(name) for name in names]


def pyagrum(
    model: Any, engine_name: str, cases: list[dict], warm: bool, started: Callable[[], None]
) -> tuple[float, Any]:
    import pyagrum as gum

    names = [model.variable(node).name() for node in sorted(model.nodes())]
    engines = []

    def query(case: dict) -> list[Any]:
        if not (warm and engines):
            engines[:] = [getattr(gum, engine_name)(model)]
            engines[0].setNumberOfThreads(1)
        engines[0].updateEvidence(case)
        return _posteriors(engines[0], names)

    started()
    if not warm:
        seconds, tables = best_time(lambda: query(cases[0]))
    else:
        seconds, tables = _median_query(query, cases)
        if seconds < 0.5:  # Later queries have overwritten the tables.
            tables = query(cases[0])
    return seconds, np.concatenate([table.toarray() for table in tables])


def build_pyagrum(nodes: list[tuple[str, list[str], np.ndarray]]) -> Any:
    """A BayesNet, node by node, from each node's name, parents and table."""
    import pyagrum as gum

    model = gum.BayesNet()
    for name, parents, table in nodes:
        model.add(name, table.shape[-1])
        for parent in reversed(parents):
            model.addArc(parent, name)
        model.cpt(name).fillWith(table.ravel().tolist())
    return model


def pyagrum_board(
    net: tn.Network, evidence: dict, started: Callable[[], None]
) -> tuple[float, Any]:
    """Builds the network as a user would, except that its tables are worked out beforehand."""
    import pyagrum as gum

    def table_of(name: str) -> np.ndarray:
        if name not in evidence:
            return net.table(name)
        seen = net.table(name)[..., evidence[name]]  # Two states suit its triangulation best.
        return np.stack([1 - seen, seen], axis=-1)

    nodes = [(name, net.parents(name), table_of(name)) for name in net]
    mines = [name for name in net if name not in evidence]

    def solve() -> list[Any]:
        model = build_pyagrum(nodes)
        engine = gum.LazyPropagation(model)
        engine.setNumberOfThreads(1)
        engine.setEvidence(dict.fromkeys(evidence, 1))
        return [table[1] for table in _posteriors(engine, mines)]

    started()
    return best_time(solve)


def compiled_knowledge(
    net: tn.Network, cases: list[dict], started: Callable[[], None]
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

    return _median_query(query, cases)


def _optimiser(preset: str) -> Any:
    """The preset without its pool of workers, which takes seconds to start."""
    from cotengra import presets

    kind = {"auto": presets.AutoOptimizer, "auto-hq": presets.AutoHQOptimizer}[preset]
    return kind(parallel=False)


@cache
def load_cotengra() -> None:
    """Runs each preset once, so that no child is timed while it imports the search's packages."""
    import cotengra as ctg

    inputs, output, shapes, _ = ctg.utils.rand_equation(40, 3, seed=0)
    for preset in ("auto", "auto-hq"):
        arrays = [np.ones(shape) for shape in shapes]
        ctg.array_contract(arrays, inputs, output, optimize=_optimiser(preset), strip_exponent=True)


def cotengra(
    net: tn.Model, evidence: dict, preset: str, started: Callable[[], None]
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
