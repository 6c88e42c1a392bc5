"""What `diagnose`, `decide` and `track` share."""

import argparse
from pathlib import Path
from typing import TYPE_CHECKING

from tallynet._support.views import frame_text
from tallynet.cli._network_file import NETWORK_FILE
from tallynet.cli._options import add_memory, add_threads
from tallynet.cli._outputs import check_outputs

if TYPE_CHECKING:
    import pandas as pd

_MOST_PRINTED = 60


def add_shared(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("model", type=Path, metavar="MODEL", help=NETWORK_FILE)
    parser.add_argument("--plot", type=Path, metavar="FILE", help="also draw the answer")
    parser.add_argument("--out", type=Path, metavar="FILE", help="write the whole table")
    add_threads(parser)
    add_memory(parser)


def check_files(args: argparse.Namespace) -> None:
    outputs = [args.out, args.plot, getattr(args, "fit", None)]
    inputs = [args.model, getattr(args, "cases", None), getattr(args, "evidence_file", None)]
    check_outputs(outputs, inputs)


def show(frame: "pd.DataFrame", args: argparse.Namespace) -> None:
    from tallynet._support.tables import write_table

    if args.out is None:
        print(frame_text(frame, _MOST_PRINTED))
        return
    write_table(args.out, frame.reset_index(drop=frame.index.names == [None]))
    print(f"wrote {len(frame)} rows to {args.out}")
