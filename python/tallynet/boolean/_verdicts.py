"""The user's own word on which phrases are the same, and which are different."""

import os
from collections.abc import Iterable, Iterator, Sequence
from itertools import combinations, pairwise
from typing import Any

import numpy as np

from tallynet._support.columns import as_labels, folded, is_table
from tallynet.boolean._groups import Groups, Numbers, Pair
from tallynet.boolean._triples import Triples
from tallynet.errors import ModelError

KINDS = ("entity", "relation")


def _rows(source: Any) -> Iterator[tuple[list[str], Sequence[str]]]:
    """From the columns phrase, other and perhaps kind, or from a frame's only two."""
    from tallynet._support.tables import labels, read_table

    table = read_table(source, expect=("phrase", "other", "kind"))
    if table.path is None and len(table.names) == 2:
        positions = [0, 1]
    else:
        names = (
            ["phrase", "other", "kind"]
            if "kind" in map(folded, table.names)
            else ["phrase", "other"]
        )
        positions = list(map(table.position, names))
    frame = table.whole()
    coded = [labels(table, frame.iloc[:, at]) for at in positions]
    for phrase, other, *kind in zip(
        *([texts[at] for at in codes] for codes, texts in coded), strict=True
    ):
        yield [phrase, other], list(map(folded, kind)) or KINDS


def _listed(option: str, given: Any) -> Iterator[tuple[list[str], Sequence[str]]]:
    """Each set of phrases, and the kinds that it may be of."""
    if is_table(given) or isinstance(given, os.PathLike | str):
        yield from _rows(given)
        return
    if isinstance(given, dict):
        given = given.items()
    for phrases in given if isinstance(given, Iterable) else [given]:
        is_list = isinstance(phrases, Iterable) and not isinstance(phrases, str)
        if not is_list or len(texts := as_labels(phrases)) < 2:
            raise ModelError(f"{option} must list pairs of phrases, but holds {phrases!r:.80}")
        yield texts, KINDS


def _numbered(option: str, given: Any, triples: Triples) -> dict[str, Numbers]:
    """For each kind, rows of two phrases. Phrases that are of both kinds count for both."""
    pairs: dict[str, list[tuple[int, int]]] = {kind: [] for kind in KINDS}
    listed_sets = list(_listed(option, given))
    numbers = {
        kind: {phrase: number for number, phrase in enumerate(phrases)}
        for kind, phrases in zip(KINDS, (triples.nouns, triples.verbs), strict=True)
        if listed_sets
    }
    for phrases, kinds in listed_sets:
        fitting = [kind for kind in kinds if all(p in numbers.get(kind, ()) for p in phrases)]
        if not fitting:
            for phrase in phrases:
                if not any(phrase in known for known in numbers.values()):
                    raise ModelError(f"{option}: no triple has the phrase {phrase!r}")
            raise ModelError(f"{option}: {phrases} are not all of one kind, entity or relation")
        for kind in fitting:
            listed = [numbers[kind][phrase] for phrase in phrases]
            pairs[kind] += pairwise(listed) if option == "same" else combinations(listed, 2)
    return {kind: np.array(rows, np.int64).reshape(-1, 2) for kind, rows in pairs.items()}


def first_groups(triples: Triples, same: Any, different: Any) -> list[Groups]:
    """The nouns and the verbs, joined as `same` says. From then on they keep apart what is
    `different`, and the two ends of each triple."""
    joined, apart = _numbered("same", same, triples), _numbered("different", different, triples)
    found = []
    for kind, phrases in zip(KINDS, (triples.nouns, triples.verbs), strict=True):
        groups = Groups(len(phrases), apart[kind])
        for one, other in joined[kind].tolist():
            if groups.forbids(one, other):
                names = f"{phrases[one]!r} and {phrases[other]!r}"
                raise ModelError(f"same joins {names}, but different keeps them apart")
            groups.join(Pair(one, other, "given", 1.0))
        found.append(groups)
    found[0].keep_apart(triples.rows[:, ::2])
    return found
