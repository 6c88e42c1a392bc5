"""`tallynet infer`: posteriors of a network, for one case or a table of cases."""

import argparse
import sys
from pathlib import Path

from tallynet import _core
from tallynet._support.executors import Executor
from tallynet._support.progress import Progress, progress_bar
from tallynet._support.views import text_table
from tallynet.cli._evidence import add_evidence, evidence_of
from tallynet.cli._network_file import NETWORK_FILE, add_reading, read_network
from tallynet.cli._options import (
    add_memory,
    add_method,
    add_repeatable,
    add_scheduler,
    add_table_options,
    add_threads,
    connect,
    values_of,
)
from tallynet.cli._outputs import check_outputs, json_text
from tallynet.errors import Error
from tallynet.formats import read_query
from tallynet.network import Explanation, Model
from tallynet.network._posterior import posterior_text
from tallynet.network._views import with_error

JSON_VERSION = 1


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("model", type=Path, metavar="MODEL", help=NETWORK_FILE)
    add_evidence(parser)
    add_repeatable(
        parser, "-t", "--target", metavar="NAME", help="may be repeated; default: every variable"
    )
    parser.add_argument("--query-file", type=Path, metavar="FILE", help="targets, as a UAI query")
    parser.add_argument("--json", action="store_true", help="print JSON, not a table")
    add_method(parser)
    job = parser.add_mutually_exclusive_group()
    job.add_argument("--mpe", action="store_true", help="the likeliest joint state of the targets")
    job.add_argument("--plan", action="store_true", help="tell the cost without running")
    job.add_argument("--plot", type=Path, metavar="FILE", help="also draw the targets")
    job.add_argument("--cases", type=Path, metavar="FILE", help="a table with a case in each row")
    parser.add_argument("--best", type=int, metavar="K", help="with --mpe, the K likeliest")
    parser.add_argument("--out", type=Path, metavar="FILE", help="for --cases; default: print")
    add_repeatable(
        parser, "--carry", metavar="COLUMN", help="an extra column of --cases, whatever its name"
    )
    add_reading(parser, encoding=False)
    add_table_options(parser)
    add_threads(parser)
    add_memory(parser)
    add_scheduler(parser)


def run(args: argparse.Namespace) -> None:
    _refuse_unused_options(args)
    check_outputs([args.out, args.plot], [args.model, args.cases, args.query_file])
    with connect(args.scheduler) as executor, progress_bar() as progress:
        network = read_network(args.model, args, progress)
        if args.query_file:
            args.target = [*read_query(args.query_file, network), *args.target]
        elif not args.target:
            args.target = None
        answer = _answer_cases if args.cases else _answer_one
        text = answer(network, args, executor, progress)
    if text:
        print(text)


def _refuse_unused_options(args: argparse.Namespace) -> None:
    if args.cases and (args.evidence or args.likelihood or args.evidence_file or args.json):
        raise Error("--cases takes its evidence from the table alone, and writes a table")
    if not args.cases and (args.out or args.carry or args.separator):
        raise Error("--out, --carry and --separator go with --cases")
    if args.best is not None and not args.mpe:
        raise Error("--best goes with --mpe")
    if args.mpe and (args.scheduler or args.method not in ("tally", "anytime")):
        raise Error("--mpe takes no --scheduler, and no --method but anytime")
    if args.cases and args.method == "anytime":
        raise Error("--method anytime answers one case, so it does not go with --cases")


def _answer_one(
    network: Model, args: argparse.Namespace, executor: Executor | None, progress: Progress
) -> str:
    evidence, targets = evidence_of(network, args), args.target
    options = values_of(args, "method time_limit threads memory")
    options["progress"] = progress
    if args.plan:
        stats = network.plan(evidence, targets, **options).stats._asdict()
        rows = [(name.replace("_", " "), f"{value:.4g}") for name, value in stats.items()]
        return _json(stats=stats) if args.json else text_table(rows)
    if args.mpe:
        found = network.marginal_map(
            targets, evidence, k=1 if args.best is None else args.best, seed=args.seed, **options
        )
        if args.json:
            listed = [_explanation(best, args.method) for best in found]
            return _json(**listed[0]) if args.best is None else _json(best=listed)
        ranks = ["state"] if args.best is None else [str(rank + 1) for rank in range(len(found))]
        states = [
            (name, *(best.assignment[name] for best in found)) for name in found[0].assignment
        ]
        scores = " ".join(map(_score, found))
        return f"{text_table([('variable', *ranks), *states])}\nlog probability {scores}"
    posterior = network.infer(evidence, targets, seed=args.seed, executor=executor, **options)
    if args.plot:
        network.plot(posterior, args.plot, variables=targets)
    if not args.json:
        return posterior_text(posterior)
    estimated = {}
    if args.method == "anytime":
        estimated = {
            "log_evidence_error": posterior.log_evidence_error,
            "errors": {
                name: dict(zip(posterior.states(name), errors.tolist(), strict=True))
                for name, errors in posterior.error.items()
            },
            "converged": posterior.converged,
        }
    return _json(
        log_evidence=posterior.log_evidence,
        posteriors=posterior.to_dict(),
        approximate=posterior.approximate,
        failures=posterior.failures,
        stats=posterior.stats._asdict(),
        **estimated,
    )


def _explanation(best: Explanation, method: str) -> dict[str, object]:
    fields = {"log_probability": best.log_probability, "assignment": best.assignment}
    searched = {"optimal": best.optimal, "log_probability_error": best.log_probability_error}
    return {**fields, **(searched if method == "anytime" else {})}


def _score(best: Explanation) -> str:
    log, error = best.log_probability, best.log_probability_error
    text = with_error(log, error) if error else f"{log:.10g}"
    return text if best.optimal else f"{text} (the best found; not proved optimal)"


def _json(**fields: object) -> str:
    return json_text({"version": JSON_VERSION, **fields})


def _answer_cases(
    network: Model, args: argparse.Namespace, executor: Executor | None, progress: Progress
) -> str:
    from tallynet._support.tables import write_table, write_text
    from tallynet.network._spread import Job
    from tallynet.network.cases._files import CaseStream
    from tallynet.network.cases._tables import CaseReader, case_table

    settings = (args.method, args.memory, args.threads)
    query = _core.Query(network.core, None, args.target, *settings, None, args.time_limit)
    job = None if executor is None else Job(network, query, *settings, args.time_limit)
    table = case_table(args.cases, network.variables, args.separator, args.encoding)
    stream = CaseStream(network.core, query, CaseReader(network.core, table, args.carry))
    frames = stream.frames(job, executor, progress)
    if args.out is None:
        write_text(sys.stdout.buffer, frames)
        return ""
    write_table(args.out, frames)
    return f"wrote {stream.rows} rows to {args.out}; {stream.impossible_rows} impossible"
