"""`tallynet track`: follow a network that repeats in time through a table of steps."""

import argparse
from pathlib import Path
from typing import Any

from tallynet._support.progress import progress_bar
from tallynet._support.views import text_table
from tallynet.cli._evidence import settings_of
from tallynet.cli._modelling import add_shared, check_files, show
from tallynet.cli._network_file import add_reading, read_bayesian_network
from tallynet.cli._options import add_repeatable, add_table_options, values_of
from tallynet.errors import Error
from tallynet.network import Dynamic, Trajectory
from tallynet.network._saving import format_for


def configure(parser: argparse.ArgumentParser) -> None:
    add_shared(parser)
    add = parser.add_argument
    add("cases", type=Path, metavar="STEPS", help="a table with a row for each step, in order")
    add("--previous", action="append", metavar="ROOT=NAME", help="default: from the file's notes")
    add("-t", "--target", action="append", metavar="NAME", help="default: every variable")
    job = parser.add_mutually_exclusive_group().add_argument
    job("--smooth", action="store_true", help="use later steps too")
    job("--forecast", type=int, metavar="N", help="the next N steps")
    job("--path", action="store_true", help="the likeliest sequence of states")
    job("--fit", type=Path, metavar="FILE", help="fit the numbers, and write the network")
    add_repeatable(parser, "--carry", metavar="COLUMN", help="one that is no variable")
    add_reading(parser, encoding=False)
    add_table_options(parser)


def run(args: argparse.Namespace) -> None:
    if (args.path or args.fit) and (args.plot or args.target or (args.fit and args.out)):
        raise Error("--path and --fit take no --plot or --target, and --fit no --out")
    if args.fit:
        format_for(args.fit, None)  # Refuses an unknown suffix before the fit.
    check_files(args)
    network = read_bayesian_network(args.model, args)
    options = values_of(args, "threads memory carry separator encoding")
    chain = Dynamic(network, args.previous and settings_of(network, args.previous, "ROOT=NAME"))
    with progress_bar() as options["progress"]:
        if args.fit:
            fit = chain.fit(args.cases, **options)
            fit.network.write(args.fit)
        elif args.path:
            frame = chain.likeliest_path(args.cases, **options)
        else:
            found = _follow(chain, args, options)
            if args.plot:
                found.plot(args.plot)
            frame = found.to_frame().drop(columns="impossible")
    if args.fit:
        print(text_table([*fit.summary(), ("wrote", str(args.fit))]))
    else:
        show(frame, args)


def _follow(chain: Dynamic, args: argparse.Namespace, options: dict[str, Any]) -> Trajectory:
    if args.forecast is not None:
        return chain.forecast(args.cases, args.forecast, args.target, **options)
    follow = chain.smooth if args.smooth else chain.filter
    return follow(args.cases, args.target, **options)
