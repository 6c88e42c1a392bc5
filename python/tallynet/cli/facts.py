"""`tallynet facts`: entities, relations and facts in a table of phrase triples."""

import argparse
from pathlib import Path

from tallynet._support.progress import progress_bar
from tallynet.boolean import Facts, discover_facts
from tallynet.boolean._blocks import listing
from tallynet.boolean._discovery import DENSITY, EVIDENCE
from tallynet.boolean._similarity import MINI_LM
from tallynet.cli._options import (
    add_scheduler,
    add_seed,
    add_table_options,
    add_threads,
    connect,
    given_values_of,
)
from tallynet.cli._outputs import make_folder
from tallynet.errors import ModelError

_PHRASES_SHOWN = 6
_WRITTEN = ("entities.csv", "relations.csv", "facts.csv", "joins.csv", "suggestions.csv")


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("file", metavar="FILE", help="a table of noun phrase, verb phrase, noun phrase")
    add("--columns", nargs=3, metavar=("SUBJECT", "RELATION", "OBJECT"), help="which three to read")
    add(
        "--header",
        action=argparse.BooleanOptionalAction,
        help="whether the first row holds names; default: judged by its cells",
    )
    add_table_options(parser)
    add("--same", metavar="FILE", help="pairs to join, in the columns phrase and other")
    add("--different", metavar="FILE", help="pairs to keep apart, likewise")
    add("--similarity", metavar="NAME", help=f"a sentence encoder, such as {MINI_LM}")
    add("--evidence", choices=EVIDENCE, default="both", help="what may join phrases; default: both")
    add(
        "--density",
        type=float,
        default=DENSITY,
        help=f"the share of a fact's wordings that must occur; default: {DENSITY}",
    )
    add("--out", type=Path, metavar="FOLDER", help="write the results here as CSV")
    add("--top", type=int, default=10, metavar="N", help="how many of each to print; default: 10")
    add_seed(parser)
    add("--starts", type=int, default=1, metavar="N", help="default: 1")
    add_threads(parser)
    add_scheduler(parser)


def _write(found: Facts, folder: Path) -> None:
    import pandas as pd

    from tallynet._support.tables import write_table

    for file, name, groups in (
        ("entities.csv", "entity", found.entities),
        ("relations.csv", "relation", found.relations),
    ):
        heads = [group[0] for group in groups for _ in group]
        phrases = [phrase for group in groups for phrase in group]
        write_table(folder / file, pd.DataFrame({name: heads, "phrase": phrases}))
    write_table(folder / "facts.csv", found.to_frame())
    write_table(folder / "joins.csv", found.joins)
    write_table(folder / "suggestions.csv", found.suggestions)


def run(args: argparse.Namespace) -> None:
    if args.top < 0:
        raise ModelError(f"--top must not be negative: {args.top}")
    options = given_values_of(args, "columns header separator encoding same different")
    options |= given_values_of(args, "similarity evidence density seed starts threads")
    if args.out is not None:
        make_folder(args.out, _WRITTEN, [args.file, args.same, args.different])
    with connect(args.scheduler) as executor, progress_bar() as progress:
        found = discover_facts(args.file, executor=executor, progress=progress, **options)
    if args.out is not None:
        _write(found, args.out)
    counts = f"{len(found.entities):,} entities, {len(found.relations):,} relations"
    print(f"{found.support.sum():,} triples: {counts}, {len(found.support):,} facts")
    print("phrases joined by", ", ".join(f"{kind}: {n:,}" for kind, n in found.merges.items()))
    for title, groups in (("entities", found.entities), ("relations", found.relations)):
        if joined := [group for group in groups if len(group) > 1][: args.top]:
            print(f"\n{title} with several phrases")
            for group in joined:
                print(" ", listing(group, _PHRASES_SHOWN))
    if args.top and len(doubtful := found.suggestions):
        print(f"\n{len(doubtful):,} doubtful pairs were not joined; --same accepts them")
        for phrase, other, _, rule, score in doubtful.head(args.top).itertuples(index=False):
            print(f"  {listing([phrase, other], 2)}  ({rule}, {score:.2f})")
    if facts := found.named(args.top):
        print("\nfacts, by the triples that state them")
        for *phrases, support in facts:
            print(f"{support:>7,}  {listing(phrases, 3)}")
