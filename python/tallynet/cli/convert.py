"""`tallynet convert`: write a network in another format."""

import argparse

from tallynet._support.progress import progress_bar
from tallynet.cli._network_file import NETWORK_FILE, add_reading, read_network
from tallynet.formats import FORMATS, READ_FORMATS


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("source", help=NETWORK_FILE)
    parser.add_argument("target", help="the file to write; its suffix names the format")
    for option, name, formats in (("--from", "source", READ_FORMATS), ("--to", "target", FORMATS)):
        parser.add_argument(
            option,
            dest=f"{name}_format",
            choices=formats,
            help=f"the {name}'s format, if its suffix does not tell",
        )
    add_reading(parser)
    parser.add_argument(
        "--no-gates", action="store_true", help="write gates as tables, for pgmpy and pyAgrum"
    )


def run(args: argparse.Namespace) -> None:
    with progress_bar() as progress:
        network = read_network(args.source, args, progress, args.source_format)
        network.write(args.target, args.target_format, gates=not args.no_gates, progress=progress)
