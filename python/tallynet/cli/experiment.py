"""`tallynet experiment`: the paper's comparison, with tally axes as a third method."""

import argparse
from collections.abc import Callable
from dataclasses import fields
from pathlib import Path

from tallynet import experiments
from tallynet._support.progress import progress_bar
from tallynet.cli._options import add_scheduler, add_threads, byte_count, connect

_OPTIONS: dict[str, tuple[Callable[[str], object], str]] = {
    "size": (int, "the side of the board"),
    "mines": (int, "mines on the board"),
    "sensitivity": (float, "the paper's p: the chance that a mine is counted"),
    "specificity": (float, "the paper's q: the chance that a safe cell is not"),
    "games": (int, "games, each with one step for every safe cell"),
    "seed": (int, "picks the games"),
    "memory": (byte_count, "the budget of one step, in bytes or as 2G"),
}


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--out", type=Path, required=True, metavar="DIR", help="an unfinished run there resumes"
    )
    for field in fields(experiments.Protocol):
        kind, meaning = _OPTIONS[field.name]
        text = f"{meaning}; default: %(default)s"
        parser.add_argument(f"--{field.name}", type=kind, default=field.default, help=text)
    add_threads(parser)
    add_scheduler(parser)


def run(args: argparse.Namespace) -> None:
    protocol = experiments.Protocol(**{name: getattr(args, name) for name in _OPTIONS})
    with connect(args.scheduler) as executor, progress_bar() as progress:
        results = experiments.run(
            args.out, protocol, threads=args.threads, executor=executor, progress=progress
        )
    print(results.totals.T.to_string(float_format="{:.4g}".format, na_rep="-"))
    print("\nA gain is log10 of the moral method's size over the method's own.")
    print(f"Tables and figures are in {args.out}")
