"""`tallynet fit`: fit a network's numbers to a table of cases."""

import argparse
from pathlib import Path

from tallynet._support.progress import progress_bar
from tallynet._support.views import text_table
from tallynet.cli._learning import add_shared_options, check_shared_options, print_check
from tallynet.cli._network_file import NETWORK_FILE, read_bayesian_network
from tallynet.cli._options import add_repeatable, add_scheduler, connect, values_of
from tallynet.network.fitting._ties import parameters_in


def configure(parser: argparse.ArgumentParser) -> None:
    def names(flag: str, help: str) -> None:
        add_repeatable(parser, flag, nargs="+", metavar="NAME", help=help)

    add = parser.add_argument
    add("model", type=Path, metavar="MODEL", help=NETWORK_FILE)
    add_shared_options(parser)
    add("--prior-from", choices=("uniform", "network"), default="uniform")
    names("--fix", "nodes, or NODE PARAMETER [PARENT], to keep as they are; may be repeated")
    names("--tie", "nodes, or NODE PARAMETER, that share their numbers; may be repeated")
    add("--starts", type=int, default=1, metavar="N", help="all but the first are random")
    add("--max-iterations", type=int, default=500, metavar="N")
    add("--tolerance", type=float, default=1e-6, metavar="GAIN", help="for each row")
    add_repeatable(parser, "--carry", metavar="COLUMN", help="a column that is no variable")
    add_scheduler(parser)


def run(args: argparse.Namespace) -> None:
    check_shared_options(args, args.model)
    network = read_bayesian_network(args.model, args)
    if args.check:
        network.states(args.check)  # Refuses an unknown name before the fit.
    options = values_of(args, "prior prior_from weights starts max_iterations tolerance seed")
    options |= values_of(args, "carry separator encoding threads memory")
    options["fixed"] = [item for words in args.fix for item in parameters_in(network.core, words)]
    with connect(args.scheduler) as executor:
        options |= {"tied": args.tie, "executor": executor}
        with progress_bar() as progress:
            fit = network.fit(args.cases, progress=progress, **options)
        fit.network.write(args.out)
        print(text_table([*fit.summary(), ("wrote", str(args.out))]))
        print_check(args, network, args.cases, **options)
