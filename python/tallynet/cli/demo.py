"""`tallynet demo`: solves a noisy Minesweeper position and shows it."""

import argparse
import time
from pathlib import Path

from tallynet import minesweeper
from tallynet.cli._options import add_seed, add_threads
from tallynet.cli.minesweeper import show

_SIDE = 15
_MINES = 28
_OPENED = 110
_RELIABILITY = 0.9


def configure(parser: argparse.ArgumentParser) -> None:
    add_seed(parser, "picks the position")
    parser.add_argument("--plot", type=Path, metavar="FILE", help="also draw a heat map")
    add_threads(parser)


def run(args: argparse.Namespace) -> None:
    p = q = _RELIABILITY
    game = minesweeper.deal(_SIDE, _SIDE, _MINES, seed=args.seed, sensitivity=p, specificity=q)
    cells, density = game.position(_OPENED), _MINES / _SIDE**2
    start = time.perf_counter()
    solution = minesweeper.solve(
        cells, density=density, sensitivity=p, specificity=q, threads=args.threads
    )
    seconds = time.perf_counter() - start
    if args.plot:
        solution.plot(args.plot)
    print(f"Noisy Minesweeper: each number misreads each neighbour {1 - p:.0%} of the time.\n")
    show(solution)
    print(
        f"Exact over all 2^{_SIDE**2 - _OPENED} layouts of the covered cells, "
        f"in {solution.stats.multiply_adds:,.0f} multiply-adds and {seconds * 1e3:.1f} ms."
    )
