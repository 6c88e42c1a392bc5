"""Evidence from a Boolean Tucker3 model that two phrases name one thing.

Synonyms share the model's columns, but so do peers: aspirin and ibuprofen treat the same ills.
Twins, whose shared columns account for most of what is said of each, are therefore joined only if
the triples as a whole look like facts in many wordings. Otherwise they are suggested.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import compress
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tallynet.boolean._contexts import noun_facts, verb_pairs
from tallynet.boolean._groups import Groups, Numbers, Pair
from tallynet.boolean._model import BooleanTucker
from tallynet.boolean._triples import Triples

_LEAST_SHARED_CELLS = 3
# One thing has few names, so a larger group of twins than this is taken for peers, such as the
# players of one team. Each phrase is compared with only this many of about its own frequency.
_MOST_NAMES = 8
_LEAST_SHARE = 0.3  # Of the triples in reworded blocks, and of the twins in several blocks.
_MOST_PEERS_SHARE = 0.25
_LEAST_OVERLAP = 0.25
_QUANTITY = re.compile(r"\W*\d")


class Twins(NamedTuple):
    pair: Pair
    blocks: int  # How many core cells hold both phrases.
    reworded: bool  # Whether one of those cells has several phrases on every side.


def _is_reworded(model: BooleanTucker) -> NDArray[np.bool_]:
    """For each core cell, whether it has several phrases on every side."""
    return np.asarray(np.min(model._sides(), axis=0) > 1)


def _twins(
    model: BooleanTucker,
    modes: Sequence[int],
    phrase_of: Sequence[int],
    cells: NDArray[np.int32],
    held: NDArray[np.bool_],
) -> Iterator[Twins]:
    """Each pair's score is the share of what is said of them that they have in common.

    `phrase_of` has a phrase for each slice of the `modes`, and `held` marks those of the tensor's
    `cells` that the model holds.
    """
    sides = model._sides()
    volumes = np.prod(sides, axis=0)
    missed, seen = (
        np.bincount(cells[chosen][:, modes].ravel(), minlength=model.shape[modes[0]])
        for chosen in (~held, held)
    )
    # For each phrase, the cells that the model gives it, and its triples that the model lacks.
    said = missed.astype(float)
    columns: list[NDArray[np.int32]] = []
    areas: list[float] = []  # For each column, the cells that it gives each of its phrases.
    uses: list[int] = []
    rewordings: list[float] = []
    for mode in modes:
        factor = model._columns[mode]
        area = np.bincount(model.core_cells[:, mode], volumes / sides[mode])
        np.add.at(said, factor.indices, area[factor.owners])
        columns += model.columns(mode)
        areas += area.tolist()
        uses += np.bincount(model.core_cells[:, mode]).tolist()
        rewordings += np.bincount(model.core_cells[:, mode], _is_reworded(model)).tolist()
    total = np.where(seen > 1, said, 0).tolist()  # One triple is too little evidence.
    columns_of = defaultdict(set)
    members = [
        sorted(
            (at for at in column.tolist() if total[at] >= _LEAST_SHARED_CELLS),
            key=total.__getitem__,
        )
        for column in columns
    ]
    for number, phrases in enumerate(members):
        for phrase in phrases:
            columns_of[phrase].add(number)
    compared = set()
    for phrases in members:
        for place, phrase in enumerate(phrases):
            for other in phrases[max(0, place - _MOST_NAMES) : place]:
                if 2 * total[other] <= total[phrase] or (phrase, other) in compared:
                    continue
                compared.add((phrase, other))
                common = columns_of[phrase] & columns_of[other]
                shared = sum(areas[number] for number in common)
                if shared >= _LEAST_SHARED_CELLS and 2 * shared > total[phrase]:
                    yield Twins(
                        Pair(
                            phrase_of[phrase], phrase_of[other], "structure", shared / total[phrase]
                        ),
                        sum(uses[number] for number in common),
                        any(rewordings[number] for number in common),
                    )


def _uncrowded(groups: Groups, twins: list[Twins]) -> list[Twins]:
    """The twins, without those that would join into a group of over `_MOST_NAMES` phrases."""
    trial = groups.trial()
    trial.join_all(twin.pair for twin in twins)
    joins = Counter(trial.find(pair.phrase) for pair in trial.joins)
    return [twin for twin in twins if joins[trial.find(twin.pair.phrase)] < _MOST_NAMES]


def _are_synonyms(
    model: BooleanTucker, triples: Numbers, nouns: Groups, twins: list[Twins]
) -> bool:
    """Whether the twins among the nouns of these data are synonyms, not peers.

    Facts in many wordings vary the verb phrase as well as both nouns, and synonyms recur together
    in fact after fact. Peers give themselves away: there are too many, or a triple relates two of
    them. But such a triple tells nothing if another relates one of the two to itself.
    """
    reworded = np.prod(model._sides(), axis=0)[_is_reworded(model)].sum()
    recurring = sum(twin.blocks > 1 for twin in twins)
    if reworded < _LEAST_SHARE * len(triples) or recurring <= _LEAST_SHARE * len(twins):
        return False
    reflexive = set(triples[triples[:, 0] == triples[:, 2], 0].tolist())
    pairs = [twin.pair[:2] for twin in _uncrowded(nouns, twins)]
    plausible = sum(not (nouns.forbids(*pair) and reflexive.isdisjoint(pair)) for pair in pairs)
    return plausible >= (1 - _MOST_PEERS_SHARE) * len(twins)


def structural_pairs(
    model: BooleanTucker, cells: NDArray[np.int32], triples: Triples, nouns: Groups, verbs: Groups
) -> tuple[list[list[Pair]], list[list[Pair]]]:
    """The strong pairs and the doubtful ones, each for the nouns and for the verbs.

    The model was fitted to `cells`, and its labels are a phrase from each of the groups.
    """
    held = model.predict(cells, positions=True, threads=1)
    twins = []
    for modes, phrases in ([0, 2], triples.nouns), ([1], triples.verbs):
        numbers = dict(zip(phrases, range(len(phrases)), strict=True))
        phrase_of = [numbers[label] for label in model.labels[modes[0]]]
        found = [
            twin
            for twin in _twins(model, modes, phrase_of, cells, held)
            # The same may be said of two quantities, and they still differ.
            if not all(_QUANTITY.match(phrases[phrase]) for phrase in twin.pair[:2])
        ]
        twins.append(sorted(found, key=lambda twin: -twin.pair.score))
    few = _uncrowded(nouns, twins[0]), _uncrowded(verbs, twins[1])
    strong: list[list[Pair]] = [[], []]
    if _are_synonyms(model, triples.rows, nouns, twins[0]):
        # A sparse block can hold two phrases of which the triples say different things.
        entities, relations = nouns.roots(), verbs.roots()
        contexts = (
            noun_facts(entities, triples.rows, entities, relations),
            verb_pairs(relations, triples.rows, entities),
        )
        for kept, found, own in zip(strong, few, contexts, strict=True):
            pairs = [twin.pair for twin in found if twin.blocks > 1 or twin.reworded]
            _, overlaps = own.compare([pair[:2] for pair in pairs])
            kept += compress(pairs, (overlap >= _LEAST_OVERLAP for overlap in overlaps))
    return strong, [[twin.pair for twin in found] for found in few]
