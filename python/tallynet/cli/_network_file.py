"""The options of every command that reads a network file."""

import argparse

from tallynet._support.progress import Progress
from tallynet.cli._options import add_encoding
from tallynet.errors import Error, FormatError
from tallynet.formats import ORDERS, read
from tallynet.network import MarkovNetwork, Network

NETWORK_FILE = "a .bif, .net, .uai, .xml, .xdsl, .dne, .dsc or .tnet file, or its .gz"


def add_reading(parser: argparse.ArgumentParser, *, encoding: bool = True) -> None:
    """A command that has --encoding for its other files passes `encoding=False`."""
    parser.add_argument("--order", choices=ORDERS, help="of the entries in a UAI or XDSL table")
    parser.add_argument("--normalise", action="store_true", help="take table rows as weights")
    if encoding:
        add_encoding(parser)
    else:
        parser.add_argument(
            "--network-encoding", metavar="NAME", help="with a table, --encoding is the table's"
        )


def read_network(
    path: str, args: argparse.Namespace, progress: Progress | None = None, format: str | None = None
) -> Network | MarkovNetwork:
    # A UTF-8 network beside a table from Windows would be garbled unseen by the table's encoding.
    has_table = bool(getattr(args, "cases", None))
    encoding = getattr(args, "network_encoding", None) or (None if has_table else args.encoding)
    try:
        return read(
            path,
            format,
            order=args.order,
            normalise=args.normalise,
            encoding=encoding or "utf-8",
            progress=progress,
        )
    except FormatError as error:
        if has_table:
            error.args = (str(error).replace("(--encoding)", "(--network-encoding)"),)
        raise


def read_bayesian_network(path: str, args: argparse.Namespace) -> Network:
    network = read_network(path, args)
    if not isinstance(network, Network):
        raise Error(f"{path} is a Markov network, and this needs a Bayesian one")
    return network
