"""The rows that a network is fitted to, in bounded memory.

They are read once. Complete rows are counted and dropped. The others are kept as small integers for
EM's passes, in a temporary file once they are many.
"""

import pickle
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from tempfile import SpooledTemporaryFile
from typing import IO, Any

import numpy as np
from numpy.typing import NDArray

from tallynet import _core
from tallynet._support.executors import Executor, map_tasks
from tallynet._support.progress import Progress
from tallynet.errors import ImpossibleEvidence
from tallynet.network.cases._rows import Cases

_MOST_BYTES_IN_MEMORY = 1 << 27
_TASKS = 32
_LEAST_TASK_ROWS, _MOST_TASK_ROWS = 64, 1 << 16

Expectation = tuple[NDArray[np.float64], float, int]
"""The expected counts and the log-likelihood of some rows, and how many rows those are."""


@contextmanager
def _naming_rows(cases: Cases) -> Iterator[None]:
    """The core tells the position of an impossible row, and the user needs its label or line."""
    try:
        yield
    except ImpossibleEvidence as error:
        if not hasattr(error, "row"):
            raise
        table = "the network" if error.variable is None else f"the table of {error.variable!r}"
        raise ImpossibleEvidence(
            f"{cases.place(error.row)}: this case is impossible: a zero in {table} rules it out, "
            "and fitting keeps zeros; correct the row, or make that zero a small number",
            error.variable,
        ) from None


def _expect(core: _core.Network, cases: Any, *options: Any) -> Expectation:
    with _naming_rows(cases):
        found = _core.expect(core, cases.variables, cases.states, cases.weights, *options)
    return *found, cases.rows


def _run_task(task: tuple[bytes, Cases, float | None, int | None]) -> Expectation:
    network, cases, memory, threads = task
    return _expect(pickle.loads(network).core, cases, memory, threads, None)


class TrainingRows:
    def __init__(
        self, core: _core.Network, store: IO[bytes], threads: int | None, progress: Progress | None
    ) -> None:
        self._core = core
        self._store = store
        self._threads = threads
        self._progress = progress or (lambda *_: None)
        self._stored_chunks = 0
        self._passes = 0
        self._observed = np.zeros(len(core), dtype=bool)
        self.weight = 0.0
        self.counts: NDArray[np.float64] = np.zeros(0)
        """Of the complete rows."""
        self.incomplete = 0
        """How many distinct rows need inference."""

    @property
    def hidden(self) -> list[int]:
        """The variables that no row observes."""
        return [] if self.counts.any() else np.flatnonzero(~self._observed).tolist()

    def add(self, chunk: Cases) -> None:
        given = np.zeros(0) if chunk.weights is None else chunk.weights
        with _naming_rows(chunk):
            counts, rows, weights = _core.count_complete_rows(
                self._core, chunk.variables, chunk.states, given, self._threads
            )
        self.counts = self.counts + counts if self.counts.size else counts
        self.weight += chunk.rows if chunk.weights is None else float(given.sum())
        if len(rows):
            at = rows.astype(np.intp)
            states = chunk.states.take(at, axis=1)
            self._observed[chunk.variables] |= states.max(axis=1) >= 0
            small = states.astype(np.min_scalar_type(-1 - states.max(initial=0)))
            kept = chunk._replace(states=small, row_labels=chunk.row_labels[at], weights=weights)
            pickle.dump(kept, self._store)
            self._stored_chunks += 1
            self.incomplete += len(rows)
        self._progress("reading", self.weight, 0)

    def _pieces(self, step: int) -> Iterator[Cases]:
        self._store.seek(0)
        for _ in range(self._stored_chunks):
            chunk = pickle.load(self._store)
            for start in range(0, chunk.rows, step):
                rows = slice(start, start + step)
                yield chunk._replace(
                    states=chunk.states[:, rows],
                    row_labels=chunk.row_labels[rows],
                    weights=chunk.weights[rows],
                )

    def expect(
        self, network: Any, memory: float | None, executor: Executor | None
    ) -> tuple[NDArray[np.float64], float]:
        """One pass over the incomplete rows: their expected counts and their log-likelihood."""
        self._passes += 1
        stage, done = f"pass {self._passes}", 0

        def report(inner_stage: str, rows: float, _: float) -> None:
            self._progress(stage, done + (rows if inner_stage == "cases" else 0), self.incomplete)

        if executor is None:
            answers: Iterator[Expectation] = (
                _expect(network.core, cases, memory, self._threads, report)
                for cases in self._pieces(_MOST_TASK_ROWS)
            )
        else:
            pickled = pickle.dumps(network)
            step = min(max(-(-self.incomplete // _TASKS), _LEAST_TASK_ROWS), _MOST_TASK_ROWS)
            tasks = ((pickled, cases, memory, self._threads) for cases in self._pieces(step))
            answers = map_tasks(executor, _run_task, tasks, 2 * _TASKS)
        counts, log_likelihood = np.zeros_like(self.counts), 0.0
        for more_counts, more, rows in answers:
            counts += more_counts
            log_likelihood += more
            done += rows
            self._progress(stage, done, self.incomplete)
        return counts, log_likelihood


@contextmanager
def training_rows(
    core: _core.Network, chunks: Iterable[Cases], threads: int | None, progress: Progress | None
) -> Iterator[TrainingRows]:
    with SpooledTemporaryFile(_MOST_BYTES_IN_MEMORY) as store:
        rows = TrainingRows(core, store, threads, progress)
        for chunk in chunks:
            rows.add(chunk)
        yield rows
