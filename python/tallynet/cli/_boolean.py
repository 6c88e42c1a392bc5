"""`tallynet factorize --model boolean-cp` and `boolean-tucker`."""

import argparse

from tallynet._support.progress import progress_bar
from tallynet.boolean import BooleanCP, BooleanTucker, boolean_cp, boolean_tucker
from tallynet.cli._options import connect, given_values_of
from tallynet.errors import ModelError
from tallynet.tensor import SparseTensor


def configure(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("Boolean models")
    group.add_argument(
        "--core",
        type=int,
        nargs="+",
        metavar="SIDE",
        help="the largest Tucker core: a side for each mode",
    )
    group.add_argument(
        "--density", type=float, help="the share of ones a block needs; default: 0.5"
    )
    group.add_argument("--effort", type=float, help="multiplies the length of the search")


def _fit(tensor: SparseTensor, args: argparse.Namespace) -> BooleanCP | BooleanTucker:
    is_cp = args.model == "boolean-cp"
    for name in ("time_limit", "core" if is_cp else "method"):
        if getattr(args, name) is not None:
            raise ModelError(f"--{name.replace('_', '-')} does not apply to {args.model}")
    if args.core is not None and args.rank is not None:
        raise ModelError("give --rank or --core, not both")
    options = given_values_of(args, "method density effort seed starts threads")
    with connect(args.scheduler) as executor, progress_bar() as progress:
        options |= {"executor": executor, "progress": progress}
        if is_cp:
            return boolean_cp(tensor, args.rank, **options)
        return boolean_tucker(tensor, args.core or args.rank, **options)


def run(tensor: SparseTensor, args: argparse.Namespace) -> None:
    model = _fit(tensor, args)
    if args.out is not None:
        import pandas as pd

        from tallynet._support.tables import write_table

        model.save(args.out / "model.npz")
        write_table(args.out / "factors.csv", model.to_frame())
        if isinstance(model, BooleanTucker):
            write_table(args.out / "core.csv", pd.DataFrame(model.core_cells, columns=model.modes))
        model.plot(args.out / "components.png")
    print(model.summary(args.top))
