"""The `tallynet` command. Each subcommand is a module with `configure(parser)` and `run(args)`."""

import argparse
import atexit
import gc
import io
import os
import sys
from collections.abc import Sequence
from importlib import import_module
from typing import NoReturn

from tallynet import __version__
from tallynet._support.names import printable
from tallynet.errors import Error

_COMMANDS = {
    "demo": "solve a noisy Minesweeper position and show it",
    "infer": "posteriors of a network, for one case or a table of cases",
    "diagnose": "rank what to observe next, or show what an answer rests on",
    "decide": "find the best choices in a network with decisions and utilities",
    "track": "filter, smooth, forecast or fit a network that repeats in time",
    "info": "describe a network",
    "convert": "write a network in another format",
    "fit": "fit a network's numbers to a table of cases",
    "learn": "learn a network's arcs and numbers from a table of cases",
    "reliability": "assess fault trees and event trees in Open-PSA files",
    "minesweeper": "solve a board, or play seeded games",
    "experiment": "compare tally axes with the methods of Vomlel's paper",
    "factorize": "find the patterns in a count or Boolean tensor",
    "facts": "find entities, relations and facts in phrase triples",
}


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(2, f"{self.prog}: {message} (see --help)\n")


def _run(words: list[str]) -> None:
    parser = _Parser(prog="tallynet", description="Exact inference and tensor factorisation.")
    parser.add_argument("--version", action="version", version=f"tallynet {__version__}")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    for name, summary in _COMMANDS.items():
        subparser = commands.add_parser(name, help=summary, description=summary)
        if words[:1] == [name]:  # Loading only this command keeps start-up short.
            command = import_module(f"tallynet.cli.{name}")
            command.configure(subparser)
    args = parser.parse_args(words)
    command.run(args)


def main(argv: Sequence[str] | None = None) -> int:
    """Runs one command and returns its exit status."""
    if argv is None:
        # The process is ours. Importing pandas makes many objects and no garbage, and searching
        # them for cycles, then and at exit, would take longer than a small job.
        gc.set_threshold(100_000)
        atexit.register(gc.freeze)
    if isinstance(sys.stdout, io.TextIOWrapper):  # A terminal need not have every letter.
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        _run(sys.argv[1:] if argv is None else list(argv))
        sys.stdout.flush()
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    except (Error, OSError, MemoryError) as error:
        cause = printable(" ".join(str(error).splitlines()))
        print(f"tallynet: {cause or 'out of memory'}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        print("tallynet: interrupted", file=sys.stderr)
        return 130
    return 0
