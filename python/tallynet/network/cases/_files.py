"""Streams a file of cases through a network, in bounded memory."""

from collections import deque
from collections.abc import Iterator

import numpy as np
import pandas as pd

from tallynet import _core
from tallynet._support.executors import Executor, map_tasks
from tallynet._support.progress import Progress
from tallynet.network._batch import BatchAnswer, answer_frame
from tallynet.network._spread import Job
from tallynet.network.cases._rows import States
from tallynet.network.cases._tables import CaseReader

_NUMBERS_AT_ONCE = 1 << 19
_PIECES_IN_FLIGHT = 32


class CaseStream:
    """Yields the result's `frames`, and counts their rows."""

    def __init__(self, core: _core.Model, query: _core.Query, reader: CaseReader) -> None:
        self._core = core
        self._query = query
        self._reader = reader
        self.rows = 0
        self.impossible_rows = 0

    def frames(
        self, job: Job | None, executor: Executor | None, progress: Progress
    ) -> Iterator[pd.DataFrame]:
        waiting: deque[pd.DataFrame] = deque()
        pieces = self._pieces(waiting)
        answers: Iterator[BatchAnswer]
        if job is None:
            answers = (self._query.infer_batch(*states) for states in pieces)
        else:
            answers = map_tasks(executor, job.infer_batch, pieces, _PIECES_IN_FLIGHT)
        for targets, tables, log_evidence, _ in answers:
            self.rows += len(log_evidence)
            self.impossible_rows += int(np.isneginf(log_evidence).sum())
            extra = [cells for _, cells in waiting.popleft().reset_index(drop=True).items()]
            yield answer_frame(self._core, targets, tables, log_evidence, extra)
            progress("cases", self.rows, 0)

    def _pieces(self, waiting: deque[pd.DataFrame]) -> Iterator[States]:
        """Yields the states of some rows, and queues their extra cells."""
        core, targets = self._core, self._query.targets()
        width = sum(map(core.size, range(len(core)) if targets is None else targets))
        step = max(_NUMBERS_AT_ONCE // (width + 2), 64)
        for frame in self._reader:
            cases = self._reader.encode(frame)
            for start in range(0, max(cases.rows, 1), step):
                waiting.append(frame.iloc[start : start + step, self._reader.extra].copy())
                yield cases.part(start, start + step)
