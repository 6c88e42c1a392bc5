"""What `tallynet fit` and `tallynet learn` share."""

import argparse
from pathlib import Path
from typing import Any

from tallynet.cli._network_file import add_reading
from tallynet.cli._options import add_memory, add_seed, add_table_options, add_threads
from tallynet.cli._outputs import check_outputs
from tallynet.errors import Error
from tallynet.network._saving import format_for


def add_shared_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("cases", type=Path, metavar="CASES", help="a table with a case in each row")
    add("--out", type=Path, required=True, metavar="FILE", help="the network file to write")
    add("--prior", type=float, default=1, metavar="N", help="pseudo-rows for each row of a table")
    add("--weights", metavar="COLUMN", help="how often each row occurs")
    add("--check", metavar="TARGET", help="also cross-validate the prediction of this variable")
    add("--folds", type=int, default=5, metavar="N", help="for --check; default: 5")
    add("--plot", type=Path, metavar="FILE", help="for --check: draw the calibration")
    add_seed(parser)
    add_table_options(parser)
    add_reading(parser, encoding=False)
    add_threads(parser)
    add_memory(parser)


def check_shared_options(args: argparse.Namespace, model: Path | None) -> None:
    """Refuses, before the work is done, what could not be written or would replace an input."""
    if args.plot and not args.check:
        raise Error("--plot goes with --check")
    format_for(args.out, None)
    check_outputs([args.out, args.plot], [args.cases, model])


def print_check(args: argparse.Namespace, network: Any, cases: Any, **options: Any) -> None:
    if not args.check:
        return
    from tallynet.learning import cross_validate

    checked = cross_validate(network, cases, args.check, args.folds, **options)
    print(f"\n{checked}")
    if args.plot:
        checked.plot(args.plot)
