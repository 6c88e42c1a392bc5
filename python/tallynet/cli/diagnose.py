"""`tallynet diagnose`: what to observe next, and what an answer rests on."""

import argparse

from tallynet.cli._evidence import add_evidence, evidence_of, finding_of, settings_of
from tallynet.cli._modelling import add_shared, check_files, show
from tallynet.cli._network_file import add_reading, read_network
from tallynet.cli._options import values_of
from tallynet.errors import Error
from tallynet.network import Influences, Model, Sensitivities


def configure(parser: argparse.ArgumentParser) -> None:
    add_shared(parser)
    parser.add_argument("target", metavar="TARGET[=STATE]", help="default state: the likeliest")
    add_evidence(parser)
    job = parser.add_mutually_exclusive_group().add_argument
    job("--cost", action="append", metavar="NAME=COST", help="rank just these, by bits per cost")
    job("--explain", action="store_true", help="how far each finding moved the answer")
    job("--sensitivity", action="store_true", help="the slope of the answer by each parameter")
    job("--independent-of", nargs="+", metavar="NAME", help="given the variables with findings")
    add_reading(parser)


def run(args: argparse.Namespace) -> None:
    check_files(args)
    network = read_network(args.model, args)
    options = values_of(args, "threads memory")
    evidence = evidence_of(network, args)
    target, state = _target(network, args.target)
    if args.independent_of:
        if args.likelihood or args.plot or args.out:
            raise Error("--independent-of takes no --likelihood, --plot or --out")
        separated = network.independent(target, args.independent_of, list(evidence))
        print("independent" if separated else "not independent by the arcs alone")
    elif args.explain:
        event = target if state is None else (target, state)
        _show_ranking(network.explain(event, evidence, **options), args)
    elif args.sensitivity:
        if state is None:
            chances = network.infer(evidence, target, **options)[target]
            state = network.states(target)[chances.argmax()]
        _show_ranking(network.sensitivity((target, state), evidence, **options), args)
    else:
        costs = args.cost and _costs(network, args.cost)
        bits = network.value_of_information(target, evidence, costs, plot=args.plot, **options)
        show(bits.to_frame(), args)


def _target(network: Model, word: str) -> tuple[str, str | None]:
    if "=" not in word or word in network:
        return word, None
    target, state = finding_of(network, word)
    # Not every question uses the state, but each refuses one that does not exist.
    network.core.finding(network.core.index(target), state)
    return target, state


def _costs(network: Model, words: list[str]) -> dict[str, float]:
    costs = settings_of(network, words, "NAME=COST")
    try:
        return {name: float(cost) for name, cost in costs.items()}
    except ValueError as error:
        raise Error(f"--cost: {error}") from None


def _show_ranking(found: Influences | Sensitivities, args: argparse.Namespace) -> None:
    if args.plot:
        found.plot(args.plot)
    print(f"{found.event} = {found.value:.6g}")
    show(found.to_frame(), args)
