"""`tallynet factorize`: the patterns in a count or Boolean tensor."""

import argparse
import re
import time
from pathlib import Path
from typing import Any

from tallynet._support.names import printable
from tallynet._support.progress import progress_bar
from tallynet.cli import _boolean
from tallynet.cli._options import (
    add_scheduler,
    add_seed,
    add_tensor_options,
    add_threads,
    connect,
    tensor_options,
)
from tallynet.cli._outputs import make_folder
from tallynet.errors import ModelError
from tallynet.poisson import Parts, choose_rank, cp_apr
from tallynet.tensor import SparseTensor

_BOOLEAN_OPTIONS = ("core", "density", "effort")
_WRITTEN = ("model.npz", "weights.csv", "factor[0-9]*.csv", "factors.csv", "core.csv")


def _rank_range(text: str) -> range:
    match = re.fullmatch(r"([0-9]{1,6})-([0-9]{1,6})", text)
    if match is None:
        raise argparse.ArgumentTypeError(f"'{text}' is not a range such as 2-20")
    return range(int(match[1]), int(match[2]) + 1)


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("files", nargs="+", metavar="FILE", help="tables of events, .tns or .npz; they add up")
    add("--model", choices=("poisson", "boolean-cp", "boolean-tucker"), default="poisson")
    ranks = parser.add_mutually_exclusive_group()
    ranks.add_argument("--rank", type=int, metavar="R", help="default: chosen from the data")
    ranks.add_argument(
        "--ranks", type=_rank_range, metavar="A-B", help="Poisson ranks to try; default: 1-12"
    )
    add("--out", type=Path, metavar="DIR", help="write the factors, the model and a figure here")
    add_tensor_options(parser)
    add("--top", type=int, default=5, metavar="N", help="labels to print; default: 5")
    add("--method", help="for counts, accelerated (default) or multiplicative")
    add_seed(parser)
    add("--starts", type=int, metavar="N", help="keep the best of this many")
    add("--time-limit", type=float, metavar="SECONDS")
    add_threads(parser)
    add_scheduler(parser)
    _boolean.configure(parser)


def run(args: argparse.Namespace) -> None:
    if args.top < 1:
        raise ModelError(f"--top must be at least 1, not {args.top}")
    for name in _BOOLEAN_OPTIONS if args.model == "poisson" else ("ranks",):
        if getattr(args, name) is not None:
            raise ModelError(f"--{name} does not apply to {args.model}")
    parts = Parts(args.files, **tensor_options(args))
    on_workers = args.model == "poisson" and args.scheduler is not None and len(args.files) > 1
    if on_workers and args.rank is None:
        raise ModelError("several files stay on the cluster's workers, so give --rank")
    tensor = None if on_workers else parts.to_tensor()
    if args.out is not None:
        make_folder(args.out, _WRITTEN, args.files)
    if tensor is None or args.model == "poisson":
        _run_poisson(parts if tensor is None else tensor, args)
    else:
        _boolean.run(tensor, args)


def _run_poisson(tensor: SparseTensor | Parts, args: argparse.Namespace) -> None:
    began, choice, limit = time.monotonic(), None, args.time_limit
    with connect(args.scheduler) as executor, progress_bar() as progress:
        shared: dict[str, Any] = {
            "seed": args.seed,
            "threads": args.threads,
            "progress": progress,
            "executor": executor,
        }
        if args.rank is None:
            ranks = range(1, 13) if args.ranks is None else args.ranks
            choice = choose_rank(tensor, ranks, time_limit=limit and limit * 0.75, **shared)
            limit = limit and max(limit - (time.monotonic() - began), 0)
        model = cp_apr(
            tensor,
            args.rank if choice is None else choice.rank,
            method=args.method or "accelerated",
            starts=1 if args.starts is None else args.starts,
            time_limit=limit,
            **shared,
        )
    if args.out is not None:
        model.save(args.out / "model.npz")
        model.write_tables(args.out)
        model.plot(args.out / "components.png")
        if choice is not None:
            choice.plot(args.out / "ranks.png")
    if isinstance(tensor, SparseTensor):
        print(printable(repr(tensor)[1:-1]))
    if choice is not None:
        tried = f"{choice.ranks[0]} to {choice.ranks[-1]}"
        advice = "; try higher --ranks" if choice.rank == choice.ranks[-1] else ""
        print(f"of ranks {tried}, {choice.rank} predicts held-out events best{advice}")
    ending = (
        "converged" if model.converged else f"stopped at its {model.stop_reason.replace('_', ' ')}"
    )
    print(f"rank {model.rank}, objective {model.objective:,.2f}, {ending}\n")
    print(model.summary(args.top))
