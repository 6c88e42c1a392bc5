"""From phrase triples to entities, relations and facts."""

from collections import Counter
from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import numpy as np

from tallynet._support.arguments import check_progress
from tallynet._support.executors import Executor
from tallynet._support.progress import Progress
from tallynet.boolean._facts import Facts, PairRow
from tallynet.boolean._fit import boolean_tucker
from tallynet.boolean._groups import Groups, Numbers, Pair
from tallynet.boolean._similarity import as_measure, join_similar_nouns, join_similar_verbs
from tallynet.boolean._spelling import NounSpelling, are_identifiers, same_words
from tallynet.boolean._structure import structural_pairs
from tallynet.boolean._triples import Triples, as_triples
from tallynet.boolean._verdicts import KINDS, first_groups
from tallynet.boolean._words import verb_words
from tallynet.errors import ModelError
from tallynet.tensor import SparseTensor

EVIDENCE = ("both", "spelling", "structure")
# Text states a fact in only some of the ways it could, so a block need not be half full.
DENSITY = 0.3


def _listed(
    groups: Groups, phrases: list[str], mentions: Numbers
) -> tuple[list[list[str]], Numbers]:
    """The groups, most mentioned first and likewise within each, and each phrase's group."""
    roots = groups.roots()
    uses = np.bincount(mentions.ravel(), minlength=len(phrases))
    order = np.lexsort((-uses, roots, -np.bincount(roots, uses)[roots]))
    numbers = np.empty_like(roots)
    is_first = np.diff(roots[order], prepend=-1) != 0
    numbers[order] = np.cumsum(is_first) - 1
    ordered = list(map(phrases.__getitem__, order.tolist()))
    bounds = pairwise([*np.flatnonzero(is_first).tolist(), len(ordered)])
    return [ordered[first:last] for first, last in bounds], numbers


def _grouped(
    triples: Triples, nouns: Groups, verbs: Groups
) -> tuple[list[list[str]], list[list[str]], SparseTensor]:
    """The entities, the relations, and the count of triples over them."""
    entities, entity_of = _listed(nouns, triples.nouns, triples.rows[:, ::2])
    relations, relation_of = _listed(verbs, triples.verbs, triples.rows[:, 1])
    columns = zip((entity_of, relation_of, entity_of), triples.rows.T, strict=True)
    cells = np.column_stack([numbers[phrases] for numbers, phrases in columns])
    names = [[group[0] for group in groups] for groups in (entities, relations)]
    modes = "subject", "relation", "object"
    return entities, relations, SparseTensor(cells, modes=modes, labels=[*names, names[0]])


def _rows(triples: Triples, nouns: Groups, verbs: Groups) -> list[PairRow]:
    """The joins of both kinds in words, the highest scores first."""
    kinds = zip(KINDS, (triples.nouns, triples.verbs), (nouns, verbs), strict=True)
    rows = [
        (phrases[phrase], phrases[other], kind, rule, score)
        for kind, phrases, groups in kinds
        for phrase, other, rule, score in groups.joins
    ]
    return sorted(rows, key=lambda row: -row[-1])


def discover_facts(
    triples: Any,
    *,
    same: Any = (),
    different: Any = (),
    similarity: Any = None,
    evidence: str = "both",
    columns: Sequence[Any] | None = None,
    header: bool | None = None,
    separator: str | None = None,
    encoding: str = "utf-8",
    density: float = DENSITY,
    seed: int = 0,
    starts: int = 1,
    threads: int | None = None,
    progress: Progress | None = None,
    executor: Executor | None = None,
) -> Facts:
    """Groups the phrases of (noun phrase, verb phrase, noun phrase) triples that mean the same.

    Phrases are joined only on strong evidence; doubtful pairs go in the result's `suggestions`.
    `same` and `different` settle pairs of phrases, or a table or file of rows like those of
    `suggestions`.
    `evidence` is "structure" (a Boolean Tucker3 model of the triples), "spelling", or "both".
    `similarity` adds a function of two phrases, a sentence encoder, or "all-MiniLM-L6-v2".

    `triples` is a list, a table or a file; `columns` names three of a table's columns, and
    `header` says whether a file's first row holds names. `separator` and `encoding` are a text
    file's. The rest goes to `boolean_tucker`.
    """
    if evidence not in EVIDENCE:
        raise ModelError(f"evidence must be one of {', '.join(EVIDENCE)}, not {evidence!r}")
    check_progress(progress)
    data = as_triples(triples, columns, header, separator=separator, encoding=encoding)
    nouns, verbs = first_groups(data, same, different)
    measure = None if similarity is None else as_measure(similarity, threads)
    merges = dict.fromkeys(EVIDENCE[1:], 0)
    if len(data.rows) == 0:
        return Facts([], [], np.empty((0, 3), np.int32), np.empty(0, np.int64), merges)

    spelling, model = None, None
    doubtful: list[list[Pair]] = [[], []]
    # Strong pairs, which are suggested if they cannot be joined because a triple relates them.
    despite_triples: list[Pair] = []
    if evidence != "structure":
        if progress is not None:
            progress("spelling", 0, 0)
        alike = same_words(map(verb_words, data.verbs))
        if are_identifiers(data.verbs):
            doubtful[1] += alike
        else:
            verbs.join_all(alike)
        spelling = NounSpelling(nouns, data.nouns, data.rows, verbs.roots())
    if evidence != "spelling":
        tensor = _grouped(data, nouns, verbs)[2]
        model = boolean_tucker(
            tensor,
            density=density,
            effort=0.25,
            seed=seed,
            starts=starts,
            threads=threads,
            progress=progress,
            executor=executor,
        )
        strong, twins = structural_pairs(model, tensor.indices, data, nouns, verbs)
        nouns.join_all(strong[0])
        verbs.join_all(strong[1])
        despite_triples += strong[0]
        doubtful = [earlier + later for earlier, later in zip(doubtful, twins, strict=True)]
    if measure is not None:
        doubtful[0] += join_similar_nouns(measure, nouns, verbs, data.nouns, data.rows)
        doubtful[1] += join_similar_verbs(measure, nouns, verbs, data.verbs, data.rows)

    # The suggested joins are made on a copy of the groups, so that none contradicts another.
    trials = nouns.trial(), verbs.trial()
    if spelling is not None:
        despite_triples += spelling.suggest(trials[0])
    for trial, pairs in zip(trials, doubtful, strict=True):
        trial.join_all(pairs)
    trials[0].keep_apart()  # Only the user may join two phrases that a triple relates.
    trials[0].join_all(despite_triples)

    entities, relations, facts = _grouped(data, nouns, verbs)
    order = np.argsort(-facts.values, kind="stable")
    support = facts.values[order].astype(np.int64)
    joins, suggestions = _rows(data, nouns, verbs), _rows(data, *trials)
    others = ("given", "structure", "similarity")
    merges |= Counter(rule if rule in others else "spelling" for *_, rule, _ in joins)
    return Facts(
        entities, relations, facts.indices[order], support, merges, joins, suggestions, model
    )
