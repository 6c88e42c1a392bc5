"""`tallynet minesweeper`: solve one position, or play seeded games."""

import argparse
import os
import sys
from dataclasses import asdict
from pathlib import Path

from tallynet import minesweeper
from tallynet._support.progress import progress_bar
from tallynet.cli._options import (
    add_memory,
    add_method,
    add_scheduler,
    add_seed,
    add_threads,
    connect,
    values_of,
)
from tallynet.cli._outputs import check_outputs, json_text
from tallynet.minesweeper.solution import LEGEND
from tallynet.network._views import NOT_CONVERGED, with_error

_LEVELS = {"beginner": (9, 9, 10), "intermediate": (16, 16, 40), "expert": (16, 30, 99)}


def configure(parser: argparse.ArgumentParser) -> None:
    actions = parser.add_subparsers(required=True, metavar="ACTION")
    solve = actions.add_parser("solve", help="the chance of a mine at every covered cell")
    solve.set_defaults(action=_solve)
    solve.add_argument("board", type=Path, help="rows of digits, '?' or 'H', and 'F'")
    prior = solve.add_mutually_exclusive_group()
    prior.add_argument("--mines", type=int, metavar="N", help="default: from a .mine header")
    prior.add_argument("--density", type=float, help="each cell's chance of a mine, with no total")
    for name, meaning in ("sensitivity", "a mine is"), ("specificity", "a safe cell is not"):
        text = f"the chance that {meaning} counted; default: 1"
        solve.add_argument(f"--{name}", type=float, default=1.0, metavar="P", help=text)
    solve.add_argument("--trust-flags", action="store_true", help="take every flag to be a mine")
    add_method(solve)
    solve.add_argument("--plot", type=Path, metavar="FILE", help="also draw a heat map")

    play = actions.add_parser("play", help="the win rate of always opening the safest cell")
    play.set_defaults(action=_play)
    play.add_argument("--games", type=int, default=100, metavar="N", help="default: 100")
    play.add_argument("--level", choices=_LEVELS, default="expert", help="default: expert")
    for name in "rows", "columns", "mines":
        play.add_argument(f"--{name}", type=int, metavar="N", help="default: the level's")
    add_seed(play, "picks the games")
    add_scheduler(play)

    for action in solve, play:
        action.add_argument("--json", action="store_true", help="print JSON")
        add_threads(action)
        add_memory(action)


def run(args: argparse.Namespace) -> None:
    args.action(args)


def show(solution: minesweeper.Solution) -> None:
    """Prints the grid, in colour on a terminal, and what to do next."""
    # Windows Terminal sets this variable. The older console would print the colour codes as text.
    has_colour = sys.stdout.isatty() and (os.name != "nt" or "WT_SESSION" in os.environ)
    print(solution.grid(colour=has_colour and not os.environ.get("NO_COLOR")))
    print(f"\n{LEGEND}")
    if safest := solution.safest:
        print(
            f"Safest cell (*): row {safest[0]}, column {safest[1]}, "
            f"with a {100 * solution.probabilities[safest]:.3g}% chance of a mine"
        )
    log_error = solution.log_evidence_error if solution.is_sampled else 0
    print(f"ln P(numbers) = {with_error(solution.log_evidence, log_error)}")
    if solution.is_sampled and not solution.converged:
        print(NOT_CONVERGED)
    if solution.approximate:
        print("These figures are approximate.")
    for failure in solution.failures:
        print(f"The approximation failed: {failure}")


def _solve(args: argparse.Namespace) -> None:
    check_outputs([args.plot], [args.board])
    options = values_of(args, "mines density sensitivity specificity trust_flags")
    options |= values_of(args, "method time_limit seed threads memory")
    with progress_bar() as progress:
        solution = minesweeper.solve(args.board, **options, progress=progress)
    if args.plot:
        solution.plot(args.plot)
    if not args.json:
        show(solution)
        return
    answer = {
        "format_version": 1,
        "probabilities": solution.probabilities.tolist(),
        "safest": solution.safest,
        "log_evidence": solution.log_evidence,
        "approximate": solution.approximate,
        "failures": solution.failures,
    }
    if args.method == "anytime":
        answer["errors"] = solution.error.tolist()
        answer["log_evidence_error"] = solution.log_evidence_error
        answer["converged"] = solution.converged
    print(json_text(answer, indent=None))


def _play(args: argparse.Namespace) -> None:
    given = (args.rows, args.columns, args.mines)
    rows, columns, mines = (
        usual if value is None else value
        for value, usual in zip(given, _LEVELS[args.level], strict=True)
    )
    with connect(args.scheduler) as executor, progress_bar() as progress:
        score = minesweeper.play(
            args.games,
            rows=rows,
            columns=columns,
            mines=mines,
            seed=args.seed,
            threads=args.threads,
            memory=args.memory,
            executor=executor,
            progress=progress,
        )
    if args.json:
        rates = {"win_rate": score.win_rate, "interval": score.interval}
        print(json_text({"format_version": 1, **asdict(score), **rates}, indent=None))
        return
    low, high = score.interval
    print(
        f"Won {score.wins} of {score.games} games of {columns}x{rows} with {mines} mines: "
        f"{score.win_rate:.1%} (95% interval {low:.1%} to {high:.1%})"
    )
