"""Streams a file of cases through a network, in bounded memory."""

from collections import deque
from collections.abc import Collection, Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tallynet import _core
from tallynet._executors import Executor, map_tasks
from tallynet._progress import Progress
from tallynet._tabular import Chunk, Table, TextColumn
from tallynet.errors import EvidenceError
from tallynet.network._batch import Answer, Piece, infer_piece, result_columns
from tallynet.network._cases import encode_column
from tallynet.network._matching import match_columns
from tallynet.network._spread import Job

_NUMBERS_AT_ONCE = 1 << 19
_PIECES_IN_FLIGHT = 32


class CaseStream:
    """The result's column `names`, and its `chunks` as the table writer takes them."""

    def __init__(
        self, core: _core.Model, query: _core.Query, table: Table, carry: Collection[str]
    ) -> None:
        self._core = core
        self._query = query
        self._table = table
        try:
            matches = match_columns(core, table.names, carry)
            if max(matches) < 0:
                raise EvidenceError(f"no column is a variable of the network: {table.names[:10]}")
        except EvidenceError as error:
            raise EvidenceError(f"{table.path}:{table.header_line}: {error}") from None
        self._observed = {column: found for column, found in enumerate(matches) if found >= 0}
        self._extra = [column for column, found in enumerate(matches) if found < 0]
        targets = query.targets()
        self.names = [table.names[column] for column in self._extra]
        self.names += result_columns(core, range(len(core)) if targets is None else targets)
        self.rows = 0
        self.impossible_rows = 0

    def chunks(
        self, job: Job | None, executor: Executor | None, progress: Progress, total: int
    ) -> Iterator[list[Any]]:
        variables = list(self._observed.values())
        waiting: deque[list[TextColumn]] = deque()
        pieces = self._pieces(waiting)
        answers: Iterator[Answer]
        if job is None:
            answers = (self._query.infer_batch(variables, states) for states in pieces)
        else:
            tasks = (Piece(job, variables, states) for states in pieces)
            answers = map_tasks(executor, infer_piece, tasks, _PIECES_IN_FLIGHT)
        for _, tables, log_evidence, _ in answers:
            impossible = np.isneginf(log_evidence)
            self.rows += len(impossible)
            self.impossible_rows += int(impossible.sum())
            yield [
                *waiting.popleft(),
                *(column for table in tables for column in table.T),
                log_evidence,
                TextColumn(impossible.astype(np.int32), ["false", "true"]),
            ]
            progress("cases", self.rows, max(total, self.rows) if total else 0)

    def _pieces(self, waiting: deque[list[TextColumn]]) -> Iterator[NDArray[np.int32]]:
        """Yields the states of some rows, and queues their extra cells."""
        step = max(_NUMBERS_AT_ONCE // len(self.names), 64)
        for chunk in self._table:
            states = np.array([self._states(chunk, column) for column in self._observed])
            kept = self._rows_to_keep(chunk)
            for start in range(0, len(kept), step):
                rows = kept[start : start + step]
                waiting.append([_some(chunk.columns[column], rows) for column in self._extra])
                yield states.take(rows, axis=1)

    def _states(self, chunk: Chunk, column: int) -> NDArray[np.int32]:
        def place(row: int) -> str:
            return f"{self._table.path}:{chunk.lines[row]}"

        return encode_column(self._core, self._observed[column], *chunk.columns[column], place)

    def _rows_to_keep(self, chunk: Chunk) -> NDArray[np.intp]:
        """An empty row is a case with nothing observed, unless every other row has an id."""
        if self._extra:
            filled = np.array([np.take([*map(bool, c.texts)], c.codes) for c in chunk.columns])
            used = filled.any(axis=0)
            if (filled[self._extra] == used).all(axis=1).any():
                return np.flatnonzero(used)
        return np.arange(len(chunk.lines))


def _some(column: TextColumn, rows: NDArray[np.intp]) -> TextColumn:
    codes, positions = np.unique(column.codes[rows], return_inverse=True)
    return TextColumn(positions.astype(np.int32), [column.texts[code] for code in codes.tolist()])
