"""Options that several commands share."""

import argparse
import re
from collections.abc import Iterator
from contextlib import contextmanager

from tallynet._executors import Executor
from tallynet.errors import Error


def byte_count(text: str) -> int:
    """Reads '512M', '2GiB' or '1e6'."""
    match = re.fullmatch(r"(\d+(?:\.\d+)?(?:e\d\d?)?)\s*(?:([kmgt])i?)?b?", text.strip().lower())
    if match is None:
        raise argparse.ArgumentTypeError(f"'{text}' is not a size such as 512M or 2G")
    return int(float(match[1]) * 1024 ** " kmgt".index(match[2] or " "))


def add_threads(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--threads", type=int, metavar="N", help="default: every core")


def add_memory(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--memory",
        type=byte_count,
        metavar="SIZE",
        help="such as 2G; default: half the free memory",
    )


def add_scheduler(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--scheduler", metavar="ADDRESS", help="spread the work on a Dask cluster")


@contextmanager
def connect(scheduler: str | None) -> Iterator[Executor | None]:
    """The executor that --scheduler names, or None."""
    if scheduler is None:
        yield None
        return
    try:
        from distributed import Client
    except ImportError:
        raise Error("--scheduler needs Dask: pip install distributed") from None
    try:
        client = Client(scheduler)
    except ValueError as error:
        raise Error(f"--scheduler: {error}") from None
    with client:
        yield client
