"""Options that several commands share."""

import argparse
import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from tallynet._support.executors import Executor
from tallynet.errors import Error


def byte_count(text: str) -> int:
    """Reads '512M', '2GiB' or '1e6'."""
    match = re.fullmatch(r"(\d+(?:\.\d+)?(?:e\d\d?)?)\s*(?:([kmgt])i?)?b?", text.strip().lower())
    if match is None:
        raise argparse.ArgumentTypeError(f"'{text}' is not a size such as 512M or 2G")
    return int(float(match[1]) * 1024 ** " kmgt".index(match[2] or " "))


def values_of(args: argparse.Namespace, names: str) -> dict[str, Any]:
    """The options with these names, to be passed on as keywords. Spaces separate the names."""
    return {name: getattr(args, name) for name in names.split()}


def given_values_of(args: argparse.Namespace, names: str) -> dict[str, Any]:
    """Likewise, but without those that were not given, so that a call's own defaults hold."""
    return {name: value for name, value in values_of(args, names).items() if value is not None}


def add_repeatable(parser: argparse.ArgumentParser, *flags: str, **how: Any) -> None:
    """An option whose values are gathered in a list, which is empty by default."""
    parser.add_argument(*flags, action="append", default=[], **how)


def add_method(parser: argparse.ArgumentParser) -> None:
    methods = ("tally", "moral", "rank-one", "anytime")
    meaning = "anytime estimates what is past exact reach; default: tally, which is exact"
    parser.add_argument("--method", choices=methods, default="tally", help=meaning)
    meaning = "default: 10 for anytime, and otherwise none"
    parser.add_argument("--time-limit", type=float, metavar="SECONDS", help=meaning)
    add_seed(parser, "for anytime")


def add_seed(parser: argparse.ArgumentParser, use: str = "fixes the random choices") -> None:
    parser.add_argument("--seed", type=int, default=0, metavar="N", help=f"{use}; default: 0")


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


def _separator(text: str) -> str:
    """A tab is hard to type in a shell."""
    return {"tab": "\t", r"\t": "\t", "space": " "}.get(text, text)


def add_table_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--separator",
        type=_separator,
        metavar="MARK",
        help="between the table's cells, such as tab",
    )
    add_encoding(parser)


def add_encoding(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--encoding", default="utf-8", metavar="NAME", help="such as cp1252; default: utf-8"
    )


def _bin(text: str) -> tuple[str, list[str]]:
    column, _, units = text.rpartition("=")
    if not column:
        raise argparse.ArgumentTypeError(f"'{text}' is not COLUMN=UNIT, such as time=week")
    return column, [unit.strip() for unit in units.split(",")]


def add_tensor_options(parser: argparse.ArgumentParser) -> None:
    """For `tensor_options`."""
    add, either = parser.add_argument, argparse.BooleanOptionalAction
    add("--columns", nargs="+", metavar="NAME", help="the modes; default: every column")
    add("--count", metavar="NAME", help="the column of counts; default: 'count', or one a row")
    add(
        "--bin",
        type=_bin,
        action="append",
        metavar="COLUMN=UNIT",
        help="such as time=week or time=hour_of_day,weekday; may be repeated",
    )
    add("--header", action=either, help="default: the first row, unless its cells recur below")
    add("--dayfirst", action=either, help="whether 1/2/2024 is in February")
    add("--timezone", metavar="ZONE", help="the clock for times with offsets, such as UTC")
    add("--decimal", choices=(".", ","), metavar="MARK", help="the counts' decimal point or comma")
    add_table_options(parser)


def tensor_options(args: argparse.Namespace) -> dict[str, Any]:
    """The keyword arguments of `read_tensor`."""
    columns, bins = args.columns, dict[str, list[str]]()
    if columns is not None and len(columns) == 1:  # One name may be a list with commas.
        columns = [name.strip() for name in columns[0].split(",")]
    for column, units in args.bin or ():
        bins.setdefault(column, []).extend(units)
    options = values_of(args, "count header separator encoding dayfirst timezone decimal")
    return {"columns": columns, "bins": bins or None, **options}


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
