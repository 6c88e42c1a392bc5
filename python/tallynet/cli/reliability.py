"""`tallynet reliability`: assess the fault trees and event trees of Open-PSA files."""

import argparse
import re
import sys
from pathlib import Path
from typing import Any

from tallynet._support.arguments import whole
from tallynet._support.names import printable
from tallynet._support.progress import progress_bar
from tallynet._support.views import listing, text_table
from tallynet.cli._options import add_memory, add_seed, add_threads
from tallynet.cli._outputs import json_text
from tallynet.errors import ModelError, TooLarge
from tallynet.reliability import Plant, read
from tallynet.reliability._plant import YEAR
from tallynet.reliability._top_event import MEASURES, Options

Rows = list[dict[str, Any]]

_COLUMNS = {
    "probability": ("top", "probability"),
    "importance": ("top", "event", "probability", *MEASURES),
    "cut-sets": ("top", "probability", "order", "events"),
    "sequences": ("initiating_event", "sequence", "probability"),
}


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("files", nargs="+", metavar="FILE", help="the Open-PSA files of one model")
    add("--top", action="append", metavar="GATE", help="default: without event trees, every top")
    add("--time", type=float, default=YEAR, metavar="HOURS", help="the mission time; default: 8760")
    add("--mean", action="store_true", help="also the mean and the peak over the mission")
    add(
        "--show", type=int, default=10, metavar="N", help="events and cut sets to list; default: 10"
    )
    add("--max-order", type=int, metavar="N", help="leave out larger cut sets")
    add("--cutoff", type=float, default=0, metavar="P", help="leave out less likely cut sets")
    add("--samples", type=int, metavar="N", help="also sample the uncertain numbers")
    add_seed(parser, "of those samples")
    add("--plots", type=Path, metavar="FOLDER", help="also draw each result there")
    output = parser.add_mutually_exclusive_group()
    output.add_argument("--json", action="store_true", help="print JSON, with all events")
    output.add_argument("--csv", choices=_COLUMNS, help="print this one table as CSV")
    add_threads(parser)
    add_memory(parser)


def run(args: argparse.Namespace) -> None:
    whole("--show", args.show)
    plant = read(*args.files)
    has_sequences = bool(plant.initiating_events) and args.csv in (None, "sequences")
    tops = args.top or ([] if has_sequences else plant.tops)
    if not has_sequences and (not tops or args.csv == "sequences"):
        raise ModelError(f"the model has no {'event tree' if tops else 'gate and no event tree'}")
    with progress_bar() as progress:
        options = Options(threads=args.threads, memory=args.memory, progress=progress)
        results = {top: _assess(plant, top, args, options) for top in tops}
        sequences = {
            start: plant.sequences(start, args.time, **options)
            for start in (plant.initiating_events if has_sequences else [])
        }
    if args.json:
        report = {"time": args.time, "tops": results, "sequences": sequences}
        print(json_text(report, spell_infinity=True))
    elif args.csv:
        _print_csv(args.csv, results, sequences)
    else:
        print(f"mission time {args.time:g} hours")
        for top, result in results.items():
            _print_top(plant, top, result, args.show)
        for start, found in sequences.items():
            print("\nsequences given", printable(start))
            _print_table([{"sequence": name, "probability": p} for name, p in found.items()])
        if not tops and plant.tops:
            print(f"\n--top assesses a fault tree: {printable(listing(plant.tops))}")


def _assess(plant: Plant, top: str, args: argparse.Namespace, options: Options) -> dict[str, Any]:
    result: dict[str, Any] = {"probability": plant.probability(top, args.time, **options)}
    plots: dict[str, Any] = {}
    if args.mean:
        curve = plant.curve(top, args.time, **options)
        result |= {"mean": curve.mean, "peak": float(curve.probabilities.max())}
        plots["curve"] = curve.plot
    if args.samples is not None:
        spread = plant.uncertainty(top, args.samples, args.seed, args.time, **options)
        result["uncertainty"] = spread.summary() | {"clipped": spread.clipped}
        plots["uncertainty"] = spread.plot
    if args.csv in (None, "importance"):
        events, columns = plant._importance(top, args.time, options)
        result["importance"] = [
            {"event": event} | {name: float(column[at]) for name, column in columns.items()}
            for at, event in enumerate(events)
        ]
    if args.csv in (None, "cut-sets"):
        try:
            sets = plant.cut_sets(top, args.max_order, args.cutoff, args.time, **options)
        except TooLarge as error:
            if args.csv:
                raise
            result["cut_sets_refused"] = str(error)  # The other answers are still worth having.
        else:
            result |= {"cut_sets": sets.count, "cut_sets_by_order": sets.by_order}
            result["likeliest_cut_sets"] = [
                {"probability": chance, "order": len(events), "events": events}
                for events, chance in sets.likeliest(args.show)
            ]
    if args.plots:
        plots["tree"] = lambda path: plant.plot(top, path)
        plots["importance"] = lambda path: plant.plot_importance(
            top, path, time=args.time, **options
        )
        args.plots.mkdir(parents=True, exist_ok=True)
        stem = re.sub(r"[^\w.-]", lambda found: f"%{ord(found[0]):02X}", top)
        for kind, plot in plots.items():
            plot(args.plots / f"{stem}-{kind}.png")
    return result


def _cell(value: object) -> str:
    if isinstance(value, tuple):
        return " & ".join(value)
    return f"{value:.6g}" if isinstance(value, float) else str(value)


def _print_table(rows: Rows) -> None:
    if rows:
        print(text_table([[*rows[0]], *([_cell(cell) for cell in row.values()] for row in rows)]))


def _print_top(plant: Plant, top: str, result: dict[str, Any], show: int) -> None:
    print("\n" + printable(f"{top}  {plant.label(top)}".rstrip()))
    print(
        ", ".join(
            f"{key} {result[key]:.6g}" for key in ("probability", "mean", "peak") if key in result
        )
    )
    if "uncertainty" in result:
        print("\nuncertainty")
        _print_table([result["uncertainty"]])
    events = result["importance"]
    print(f"\nimportance, {min(show, len(events))} of {len(events)} basic events")
    _print_table(events[:show])
    if "cut_sets_refused" in result:
        print("\n" + printable(result["cut_sets_refused"]))
        return
    orders = (f"{count:,} of order {order}" for order, count in result["cut_sets_by_order"].items())
    print(f"\n{result['cut_sets']:,} minimal cut sets: {', '.join(orders)}".removesuffix(": "))
    _print_table(result["likeliest_cut_sets"])


def _print_csv(table: str, results: dict[str, Any], sequences: dict[str, dict[str, float]]) -> None:
    import pandas as pd

    from tallynet._support.tables import write_text

    names = _COLUMNS[table]
    rows: Rows = []
    if table == "sequences":
        for start, found in sequences.items():
            rows += [dict(zip(names, (start, *each), strict=True)) for each in found.items()]
    elif table == "probability":
        for top, result in results.items():
            spread = {
                f"sampled {key}": value for key, value in result.pop("uncertainty", {}).items()
            }
            rows.append({"top": top} | result | spread)
        names = tuple(rows[0])
    else:
        key = "importance" if table == "importance" else "likeliest_cut_sets"
        rows = [{"top": top} | row for top, result in results.items() for row in result[key]]
    frame = pd.DataFrame(rows, columns=[*names])
    if table == "cut-sets":
        frame["events"] = frame["events"].map(_cell)
    write_text(sys.stdout.buffer, [frame])
