"""The rows that a network is fitted to, in bounded memory.

They are read once. Complete rows are counted and dropped. The others are kept as small integers for
EM's passes, in a temporary file once they are many.
"""

import pickle
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from tempfile import SpooledTemporaryFile
from typing import IO, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tallynet import _core
from tallynet._support.executors import Executor, map_tasks
from tallynet._support.progress import Progress
from tallynet.errors import ImpossibleEvidence
from tallynet.network.cases._rows import Cases

_MOST_BYTES_IN_MEMORY = 1 << 27
_TASKS = 32
_TASK_ROWS = (64, 1 << 16)

Expectation = tuple[NDArray[np.float64], float]


class _Rows(NamedTuple):
    variables: list[int]
    states: NDArray[np.signedinteger]
    weights: NDArray[np.float64]


class _Task(NamedTuple):
    network: bytes
    rows: _Rows
    memory: float | None
    threads: int | None


def _expect_task(task: _Task) -> Expectation:
    core = pickle.loads(task.network).core
    return _core.expect(core, *task.rows, task.memory, task.threads, None)


@contextmanager
def _naming_rows(place: Callable[[int], str]) -> Iterator[None]:
    try:
        yield
    except ImpossibleEvidence as error:
        if not hasattr(error, "row"):
            raise
        table = "the network" if error.variable is None else f"the table of {error.variable!r}"
        raise ImpossibleEvidence(
            f"{place(error.row)}: this case is impossible: a zero in {table} rules it out, and "
            "fitting keeps zeros; correct the row, or make that zero a small number",
            error.variable,
        ) from None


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
        self.others = 0
        """How many distinct rows need inference."""

    @property
    def hidden(self) -> list[int]:
        """The variables that no row observes."""
        return [] if self.counts.any() else np.flatnonzero(~self._observed).tolist()

    def add(self, chunk: Cases) -> None:
        given = np.zeros(0) if chunk.weights is None else chunk.weights
        with _naming_rows(chunk.place):
            counts, rows, weights = _core.count_complete_rows(
                self._core, chunk.variables, chunk.states, given, self._threads
            )
        self.counts = self.counts + counts if self.counts.size else counts
        self.weight += chunk.states.shape[1] if chunk.weights is None else float(given.sum())
        if len(rows):
            states = chunk.states.take(rows.astype(np.intp), axis=1)
            self._observed[chunk.variables] |= states.max(axis=1) >= 0
            small = states.astype(np.min_scalar_type(-1 - states.max(initial=0)))
            pickle.dump((_Rows(chunk.variables, small, weights), rows, chunk.place), self._store)
            self._stored_chunks += 1
            self.others += len(rows)
        self._progress("reading", self.weight, 0)

    def _pieces(self, step: int) -> Iterator[tuple[_Rows, Callable[[int], str]]]:
        """Some rows, and what names each of them."""
        self._store.seek(0)
        for _ in range(self._stored_chunks):
            (variables, states, weights), rows, place = pickle.load(self._store)
            for start in range(0, len(rows), step):
                part = slice(start, start + step)
                yield (
                    _Rows(variables, states[:, part], weights[part]),
                    lambda at, rows=rows[part], place=place: place(int(rows[at])),  # type: ignore[misc]
                )

    def expect(self, network: Any, memory: float | None, executor: Executor | None) -> Expectation:
        """One pass over the rows that need inference."""
        self._passes += 1
        stage, done = f"pass {self._passes}", 0
        waiting: deque[tuple[int, Callable[[int], str]]] = deque()

        def pieces(step: int) -> Iterator[_Rows]:
            for rows, place in self._pieces(step):
                waiting.append((len(rows.weights), place))
                yield rows

        def report(inner_stage: str, rows: float, _: float) -> None:
            self._progress(stage, done + (rows if inner_stage == "cases" else 0), self.others)

        if executor is None:
            answers: Iterator[Expectation] = (
                _core.expect(network.core, *rows, memory, self._threads, report)
                for rows in pieces(_TASK_ROWS[1])
            )
        else:
            pickled = pickle.dumps(network)
            step = int(np.clip(-(-self.others // _TASKS), *_TASK_ROWS))
            tasks = (_Task(pickled, rows, memory, self._threads) for rows in pieces(step))
            answers = map_tasks(executor, _expect_task, tasks, 2 * _TASKS)
        counts, log_likelihood = np.zeros_like(self.counts), 0.0
        with _naming_rows(lambda row: waiting[0][1](row)):
            for more_counts, more in answers:
                counts += more_counts
                log_likelihood += more
                done += waiting.popleft()[0]
                self._progress(stage, done, self.others)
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
