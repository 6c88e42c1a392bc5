"""`tallynet decide`: the best choices in a network with decisions and utilities."""

import argparse

from tallynet._support.names import printable
from tallynet.cli._evidence import add_evidence, evidence_of
from tallynet.cli._modelling import add_shared, check_files, show
from tallynet.cli._network_file import add_reading, read_bayesian_network
from tallynet.cli._options import add_repeatable, values_of
from tallynet.errors import Error


def configure(parser: argparse.ArgumentParser) -> None:
    add_shared(parser)
    add_evidence(parser)
    add_repeatable(parser, "--observe", metavar="NAME", help="tell the value of seeing it")
    parser.add_argument("--before", metavar="DECISION", help="for --observe; default: the first")
    add_reading(parser)


def run(args: argparse.Namespace) -> None:
    if args.before and not args.observe:
        raise Error("--before goes with --observe")
    check_files(args)
    network = read_bayesian_network(args.model, args)
    options = values_of(args, "threads memory")
    strategy = network.decide(evidence_of(network, args), **options)
    gains = {name: strategy.value_of_observing(name, args.before) for name in args.observe}
    if args.plot:
        strategy.plot(args.plot)
    print(f"expected utility {strategy.expected_utility:.10g}")
    for name, gain in gains.items():
        print(f"observing {printable(name)} is worth {gain:.6g}")
    if strategy.policies or args.out:
        show(strategy.to_frame(), args)
