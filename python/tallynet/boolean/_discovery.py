"""From phrase triples to entities, relations and facts."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tallynet._arguments import check_progress
from tallynet._executors import Executor
from tallynet._progress import Progress
from tallynet.boolean._facts import Facts
from tallynet.boolean._fit import boolean_tucker
from tallynet.boolean._groups import Groups
from tallynet.boolean._spelling import group_nouns, group_verbs
from tallynet.boolean._structure import join_by_columns
from tallynet.boolean._triples import as_triples
from tallynet.errors import ModelError
from tallynet.tensor import SparseTensor

EVIDENCE = ("both", "spelling", "structure")
# Text states a fact in only some of the ways it could, so a block need not be half full.
DENSITY = 0.3


def _tensor(
    rows: NDArray[np.int64], nouns: NDArray[np.int64], verbs: NDArray[np.int64]
) -> SparseTensor:
    """Counts the triples, with each phrase replaced by its entry in `nouns` or `verbs`."""
    cells = np.column_stack([nouns[rows[:, 0]], verbs[rows[:, 1]], nouns[rows[:, 2]]])
    return SparseTensor(cells, shape=(len(nouns), len(verbs), len(nouns)))


def _listed(
    groups: Groups, phrases: list[str], mentions: NDArray[np.int64]
) -> tuple[list[list[str]], NDArray[np.int64]]:
    """The groups, most mentioned first and likewise within each, and each phrase's group."""
    roots = groups.roots()
    uses = np.bincount(mentions.ravel(), minlength=len(phrases))
    order = np.lexsort((-uses, roots, -np.bincount(roots, uses)[roots]))
    numbers = np.empty_like(roots)
    numbers[order] = np.cumsum(np.diff(roots[order], prepend=-1) != 0) - 1
    listed: list[list[str]] = [[] for _ in range(numbers.max(initial=-1) + 1)]
    for phrase, number in zip(order.tolist(), numbers[order].tolist(), strict=True):
        listed[number].append(phrases[phrase])
    return listed, numbers


def discover_facts(
    triples: Any,
    *,
    evidence: str = "both",
    columns: Sequence[Any] | None = None,
    header: bool | None = None,
    density: float = DENSITY,
    seed: int = 0,
    starts: int = 1,
    threads: int | None = None,
    progress: Progress | None = None,
    executor: Executor | None = None,
) -> Facts:
    """Groups the phrases of (noun phrase, verb phrase, noun phrase) triples that mean the same.

    `triples` is a list, a DataFrame or a file; `columns` names three of a table's columns, and
    `header` says whether a file's first row holds names. `evidence` is "structure" (a Boolean
    Tucker3 model of the triples), "spelling", or "both". The rest goes to `boolean_tucker`.
    """
    if evidence not in EVIDENCE:
        raise ModelError(f"evidence must be one of {', '.join(EVIDENCE)}, not {evidence!r}")
    check_progress(progress)
    noun_phrases, verb_phrases, rows = as_triples(triples, columns, header)
    if len(rows) == 0:
        return Facts(
            [],
            [],
            np.empty((0, 3), np.int32),
            np.empty(0, np.int64),
            dict.fromkeys(EVIDENCE[1:], 0),
        )
    if evidence == "structure":
        nouns, verbs = Groups(len(noun_phrases)), Groups(len(verb_phrases))
    else:
        nouns = group_nouns(noun_phrases, rows, lambda: progress and progress("spelling", 0, 0))
        verbs = group_verbs(verb_phrases)
    by_spelling = nouns.joins + verbs.joins
    if evidence != "spelling":
        tensor = _tensor(rows, nouns.roots(), verbs.roots())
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
        held = model.predict(tensor.indices, threads=threads, progress=progress)
        join_by_columns(nouns, model, [0, 2], tensor.indices, held)
        join_by_columns(verbs, model, [1], tensor.indices, held)
    entities, entity_of = _listed(nouns, noun_phrases, rows[:, ::2])
    relations, relation_of = _listed(verbs, verb_phrases, rows[:, 1])
    facts = _tensor(rows, entity_of, relation_of)
    order = np.argsort(-facts.values, kind="stable")
    merges = {"spelling": by_spelling, "structure": nouns.joins + verbs.joins - by_spelling}
    return Facts(
        entities, relations, facts.indices[order], facts.values[order].astype(np.int64), merges
    )
