"""Runs the experiment, and writes its tables and figures."""

from dataclasses import dataclass
from functools import partial
from pathlib import Path

import pandas as pd

from tallynet._support.arguments import check_progress
from tallynet._support.executors import Executor
from tallynet._support.files import FilePath
from tallynet._support.progress import Progress
from tallynet._support.tables import write_table
from tallynet._support.workers import keep_going, spread
from tallynet.errors import ModelError
from tallynet.experiments import tables
from tallynet.experiments.checkpoints import Checkpoints
from tallynet.experiments.protocol import Protocol, measure_steps

_STEPS_PER_TASK = 25


@dataclass(frozen=True, eq=False)
class Results:
    steps: pd.DataFrame
    """One row for each game, step and method."""
    summary: pd.DataFrame
    """The games combined as in Figure 9: one row for each method and step."""
    totals: pd.DataFrame
    """One row for each method."""
    fits: pd.DataFrame
    """The errors of Figure 1."""


def run(
    out: FilePath,
    protocol: Protocol | None = None,
    *,
    threads: int | None = None,
    executor: Executor | None = None,
    progress: Progress | None = None,
) -> Results:
    """Runs the steps that the folder `out` lacks, then writes CSV files and figures there."""
    protocol = Protocol() if protocol is None else protocol
    if not isinstance(protocol, Protocol):
        raise ModelError(f"protocol must be a Protocol, not {protocol!r}")
    check_progress(progress)
    folder = Path(out)
    report = progress or keep_going
    tasks = [
        (game, range(first, min(first + _STEPS_PER_TASK, protocol.steps + 1)))
        for game in range(protocol.games)
        for first in range(1, protocol.steps + 1, _STEPS_PER_TASK)
    ]
    checkpoints = Checkpoints(folder, protocol, tasks)
    missing = [task for task in tasks if not checkpoints.has(*task)]
    total = protocol.games * protocol.steps
    done = total - sum(len(steps) for _, steps in missing)
    with spread(partial(measure_steps, protocol), missing, executor, threads) as measured:
        report("steps", done, total)
        for (game, steps), rows in zip(missing, measured, strict=True):
            checkpoints.save(game, steps, rows)
            done += len(steps)
            report("steps", done, total)

    report("drawing", done, total)
    table = tables.steps([row for task in tasks for row in checkpoints.load(*task)])
    results = Results(
        table, tables.summary(table), tables.totals(table), tables.fits(protocol, threads)
    )
    for name in ("steps", "summary", "fits"):
        write_table(folder / f"{name}.csv", getattr(results, name))
    _draw(results, protocol, folder)
    return results


def _draw(results: Results, protocol: Protocol, folder: Path) -> None:
    from tallynet.experiments import figures, graphs  # Workers need not load matplotlib.

    figures.draw_fit_errors(results.fits, folder / "figure-1.png")
    graphs.draw_graphs(protocol, folder)
    figures.draw_measures(results.summary, protocol, folder / "figure-9.png")
