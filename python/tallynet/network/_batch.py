"""The posteriors of a table of cases."""

from __future__ import annotations

from collections.abc import Sequence
from functools import reduce
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from tallynet import _core
from tallynet._support.executors import Executor, map_tasks
from tallynet._support.progress import Progress
from tallynet._support.views import escaped, html_table, listing
from tallynet.errors import EvidenceError
from tallynet.network._results import ByVariable, Figures, Stats
from tallynet.network._spread import Job
from tallynet.network.cases._rows import Cases

if TYPE_CHECKING:
    import pandas as pd

BatchAnswer = tuple[list[int], list[NDArray[np.float64]], NDArray[np.float64], Figures]
"""As the core gives them: the targets, a table for each, the log evidence, and the stats."""

_TASKS = 32
_MOST_TASK_ROWS = 1 << 14


class BatchPosterior(ByVariable[NDArray[np.float64]]):
    """`result[name]` is rows x states, and `log_evidence` has an entry for each row.

    An impossible row has NaN posteriors and a log evidence of minus infinity.
    """

    def __init__(self, core: _core.Model, answer: BatchAnswer, cases: Cases) -> None:
        self._targets, self._tables, self.log_evidence, figures = answer
        self._core = core
        self.stats = Stats(*figures)
        self._extra = cases.extra
        self._row_labels = cases.row_labels

    def __getitem__(self, variable: str) -> NDArray[np.float64]:
        return self._tables[self._position(variable)]

    @property
    def impossible(self) -> NDArray[np.bool_]:
        """Marks the rows whose evidence has probability zero."""
        return np.isneginf(self.log_evidence)

    @property
    def extra(self) -> dict[Any, Any]:
        """The columns that are no variables."""
        return dict(self._extra)

    def to_frame(self) -> pd.DataFrame:
        """The extra columns, then 'variable=state' columns, 'log_evidence' and 'impossible'."""
        import pandas as pd

        extra = [
            pd.Series(getattr(cells, "array", cells), name=label) for label, cells in self._extra
        ]
        frame = answer_frame(self._core, self._targets, self._tables, self.log_evidence, extra)
        return frame if self._row_labels is None else frame.set_axis(self._row_labels)

    def _summary(self) -> str:
        return f"{len(self.log_evidence)} rows, {self.impossible.sum()} impossible"

    def __repr__(self) -> str:
        return f"<BatchPosterior: {self._summary()}; targets {listing(self.variables)}>"

    def _repr_html_(self) -> str:
        names = self.variables[:8]
        rows = [
            [listing([f"{p:.4g}" for p in self[name][row]]) for name in names]
            for row in range(min(len(self.log_evidence), 10))
        ]
        header = [escaped(f"{name} ({listing(self.states(name))})") for name in names]
        return html_table(header, rows, f"{self._summary()}, {len(self)} targets")


def answer_frame(
    core: _core.Model,
    targets: Sequence[int],
    tables: list[NDArray[np.float64]],
    log_evidence: NDArray[np.float64],
    extra: list[pd.Series[Any]],
) -> pd.DataFrame:
    import pandas as pd

    names = [f"{core.name(target)}={state}" for target in targets for state in core.states(target)]
    numbers = np.column_stack([*tables, log_evidence])
    frame = pd.DataFrame(numbers, columns=[*names, "log_evidence"], copy=False)
    frame["impossible"] = np.isneginf(log_evidence)
    for column in extra:
        if column.name in frame.columns:
            raise EvidenceError(
                f"the cases have a column {column.name!r}, and so has the result; "
                "rename or drop that of the cases"
            )
    return pd.concat([*extra, frame], axis=1)


def infer_cases(
    query: _core.Query,
    cases: Cases,
    job: Job | None,
    executor: Executor | None,
    progress: Progress | None,
) -> BatchPosterior:
    core, rows = query.variables(), cases.rows
    if job is None or rows == 0:
        return BatchPosterior(core, query.infer_batch(*cases.part(0, rows)), cases)
    step = min(-(-rows // _TASKS), _MOST_TASK_ROWS)
    tasks = (cases.part(at, at + step) for at in range(0, rows, step))
    answers = []
    for answer in map_tasks(executor, job.infer_batch, tasks):
        answers.append(answer)
        if progress is not None:
            progress("cases", min(len(answers) * step, rows), rows)
    targets, tables, log_evidence, figures = zip(*answers, strict=True)
    whole = (
        targets[0],
        [np.concatenate(parts) for parts in zip(*tables, strict=True)],
        np.concatenate(log_evidence),
        reduce(Stats.then, (Stats(*each) for each in figures)),
    )
    return BatchPosterior(core, whole, cases)
