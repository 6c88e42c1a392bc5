"""Timing and reporting shared by the benchmark suites."""

import math
import os
import re
import subprocess
import sys
import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

DATA = Path(os.environ.get("TALLYNET_DATA", Path(__file__).resolve().parents[2] / "shared/data"))

# Caches and logarithms make ten times the work cost somewhat more than ten times the time.
_TOLERATED_GROWTH = 2


@dataclass(frozen=True)
class Settings:
    seed: int  # Picks the generated inputs.
    scale: int  # Multiplies their size.
    peer_limit: float  # Seconds after which a peer is stopped and counted as that.
    only: str  # Run only the inputs whose name matches this regular expression.

    def wants(self, name: str) -> bool:
        return re.search(self.only, name) is not None

    def data(self, pattern: str) -> list[Path]:
        """Outside files. They have one size, so they belong to the run at scale 1."""
        return sorted(DATA.glob(pattern)) if self.scale == 1 else []


class Peer(NamedTuple):
    """Another way to do the same job. `seconds` is None if it failed."""

    name: str
    seconds: float | None
    stopped: bool = False  # Then `seconds` is its limit, and the ratio a lower bound.


class Baseline(Peer):
    """A different job that gives a sense of scale, where no peer does this one."""


class Size(NamedTuple):
    """What the job's time must be in proportion to."""

    amount: float
    unit: str


class _Row(NamedTuple):
    what: str
    seconds: float
    beside: Peer
    size: Size | None
    ratio: float
    growth: float  # Of the time for a unit of size, since the row's first run.


_rows: list[_Row] = []


def best_time(
    run: Callable[..., Any], prepare: Callable[[], Any] | None = None, budget: float = 0.1
) -> tuple[float, Any]:
    """The fastest of as many runs as fit in `budget` seconds, and the last answer.

    With any budget, a run of under two seconds is made twice: the first pays for fresh memory.
    `prepare` makes a fresh argument for each run, off the clock.
    """
    best, runs, deadline = math.inf, 0, time.perf_counter() + budget
    while runs < (2 if budget and best < 2 else 1) or time.perf_counter() < deadline:
        runs += 1
        arguments = () if prepare is None else (prepare(),)
        answer = None  # Freeing the last answer stays off the clock.
        start = time.perf_counter()
        answer = run(*arguments)
        best = min(best, time.perf_counter() - start)
    return best, answer


def python(*words: object) -> str:
    """Runs Python in a new process and returns what it prints."""
    line = [sys.executable, *map(str, words)]
    return subprocess.run(line, check=True, capture_output=True, text=True).stdout


def command(*words: object) -> str:
    return python("-m", "tallynet", *words)


def _seconds(value: float) -> str:
    if value >= 0.9995:
        return f"{value:.3g} s"
    return f"{value * 1e3:.3g} ms" if value >= 1e-4 else f"{value * 1e6:.3g} us"


def _line(row: _Row) -> str:
    size = f"{row.size.amount:,.0f} {row.size.unit}" if row.size else ""
    name = f"({row.beside.name})" if isinstance(row.beside, Baseline) else row.beside.name
    ratio = f"{'>' * row.beside.stopped}{row.ratio:.1f}x"
    theirs = f"{_seconds(row.beside.seconds):>10}{ratio:>9}" if row.beside.seconds else ""
    growth = "" if math.isnan(row.growth) else f"growth {row.growth:.1f}"
    return f"{row.what:<48}{size:>22}{_seconds(row.seconds):>10}  {name:<24}{theirs:<19}  {growth}"


def report(what: str, ours: float, beside: Peer, size: Size | None = None, note: str = "") -> float:
    """Prints one checked timing, and returns how many times faster than `beside` we are.

    `what` is the same at every scale, and names no other row.
    """
    first = next((row for row in _rows if row.what == what), None)
    growth = math.nan
    if size and first and first.size and size.amount > first.size.amount:
        growth = ours / size.amount / (first.seconds / first.size.amount)
    _rows.append(_Row(what, ours, beside, size, (beside.seconds or math.nan) / ours, growth))
    print(f"{_line(_rows[-1]).rstrip()}  {note}".rstrip(), flush=True)
    return _rows[-1].ratio


def race(
    what: str, size: Size, ours: Callable, check: Callable, peer: str, theirs: Callable
) -> None:
    """Times two calls in this process. `check` judges our answer."""
    seconds, found = best_time(ours)
    assert check(found), what
    report(what, seconds, Peer(peer, best_time(theirs)[0]), size)


def summarise(what: str, ratios: Iterable[float]) -> None:
    known = [ratio for ratio in ratios if not math.isnan(ratio)]
    if known:
        mean = math.exp(sum(map(math.log, known)) / len(known))
        print(
            f"{what}: geometric mean {mean:.1f}x, least {min(known):.1f}x, of {len(known)}",
            flush=True,
        )


def print_gaps() -> None:
    """The rows to work on next."""
    with_peers = [row for row in _rows if not isinstance(row.beside, Baseline)]
    finished = [row for row in with_peers if row.beside.seconds and not row.beside.stopped]
    finished.sort(key=lambda row: row.ratio)
    print(f"\n{len(_rows)} timings passed their checks; {len(with_peers)} have a peer")
    for title, rows in {
        "the peer failed or was stopped": [row for row in with_peers if row not in finished],
        "slower than the peer": [row for row in finished if row.ratio < 1],
        "less than twice as fast": [row for row in finished if 1 <= row.ratio < 2],
        "growing faster than the job": [row for row in _rows if row.growth > _TOLERATED_GROWTH],
    }.items():
        if rows:
            print(f"\n== {title}", *(_line(row).rstrip() for row in rows), sep="\n")
