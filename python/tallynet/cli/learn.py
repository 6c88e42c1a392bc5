"""`tallynet learn`: learn a network's arcs and numbers from a table of cases."""

import argparse
import sys
import warnings
from pathlib import Path
from typing import Any

from tallynet._support.names import printable
from tallynet._support.progress import progress_bar
from tallynet._support.views import text_table
from tallynet.cli._learning import add_shared_options, check_shared_options, print_check
from tallynet.cli._network_file import read_network
from tallynet.cli._options import add_repeatable, values_of
from tallynet.errors import Error


def configure(parser: argparse.ArgumentParser) -> None:
    def repeatable(flag: str, help: str, **how: Any) -> None:
        add_repeatable(parser, flag, help=f"{help}; may be repeated", **how)

    add = parser.add_argument
    add_shared_options(parser)
    add("--bins", type=int, metavar="N", help="cut numeric columns into this many intervals")
    add("--decimal", choices=(".", ","), metavar="MARK", help="for --bins: . or ,")
    repeatable("--ignore", "a column to leave out", metavar="COLUMN")
    add("--score", choices=("bic", "bdeu"), default="bic")
    add("--sample-size", type=float, default=1, metavar="N", help="for BDeu; default: 1")
    repeatable("--require", "an arc to have", nargs=2, metavar=("PARENT", "CHILD"))
    repeatable("--forbid", "an arc not to have", nargs=2, metavar=("PARENT", "CHILD"))
    repeatable("--tier", "variables that no later tier points to", nargs="+", metavar="NAME")
    add("--max-parents", type=int, metavar="N")
    add("--start", type=Path, metavar="MODEL", help="a network whose arcs the search begins from")
    add("--gates", action="store_true", help="let a node become a noisy-OR")
    add("--effort", type=float, default=1, metavar="X", help="search X times as patiently")
    add("--time-limit", type=float, metavar="SECONDS")


def run(args: argparse.Namespace) -> None:
    from tallynet.learning import discretise, learn_structure

    check_shared_options(args, args.start)
    if args.decimal and args.bins is None:
        raise Error("--decimal goes with --bins")
    search = values_of(args, "score sample_size max_parents gates effort time_limit prior")
    search |= {"required": args.require, "forbidden": args.forbid, "tiers": args.tier}
    search["start"] = start = args.start and read_network(args.start, args)
    reading = values_of(args, "separator encoding")
    cases = args.cases
    if args.bins is not None:
        keep = [*args.ignore, *filter(None, [args.weights]), *(start or ())]
        cases = discretise(cases, args.bins, keep=keep, decimal=args.decimal, **reading)
    shared = reading | values_of(args, "weights seed threads memory")
    with progress_bar() as progress, warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", UserWarning)
        found = learn_structure(cases, ignore=args.ignore, progress=progress, **search, **shared)
    for warning in caught:
        print(f"tallynet: {printable(str(warning.message))}", file=sys.stderr)

    net = found.network
    net.write(args.out)
    lines = [(name, net.kind(name), ", ".join(net.parents(name))) for name in net]
    print(text_table([("variable", "kind", "parents"), *lines]))
    late = ", stopped by the time limit" if found.timed_out else ""
    print(f"wrote {args.out}: {len(found.arcs)} arcs, {args.score} {found.score:.10g}{late}")
    print_check(args, net, cases, learn=search, carry=args.ignore, **shared)
