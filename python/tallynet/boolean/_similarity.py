"""Evidence from the meaning of phrases, as a user's function or a sentence encoder measures it.

Opposites and peers are close in meaning too, so similarity joins only what the triples bear out.
"""

import inspect
import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tallynet.boolean._contexts import Contexts, noun_facts, verb_pairs
from tallynet.boolean._groups import Groups, Numbers, Pair
from tallynet.boolean._words import PREPOSITIONS, noun_words, verb_words
from tallynet.errors import Error, ModelError

# From a list of phrases and rows of two positions in it, to each row's similarity.
Measure = Callable[[Sequence[str], Numbers], NDArray[np.float64]]

MINI_LM = "all-MiniLM-L6-v2"
# On that model's scale, "Monday" and "Tuesday" are at 0.87, and "born in" and "lives in" at 0.52.
_SAME = 0.9
_CLOSE_NOUNS = 0.7
_CLOSE_VERBS = 0.55
_LEAST_SHARED_PAIRS = 3
_PAIRS_AT_ONCE = 4096
_TURNS_MEANING = PREPOSITIONS | {"not"}


def _named_encoder(name: str, threads: int | None) -> Any:
    # ONNX Runtime, which fastembed runs on, otherwise reports its use to its maker.
    os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
    try:
        from fastembed import TextEmbedding
        from fastembed.common.model_description import ModelSource, PoolingType
    except ImportError:
        raise Error("a sentence encoder by name needs fastembed: pip install fastembed") from None
    with suppress(ValueError):  # An earlier call has added it.
        source = ModelSource(hf=f"Xenova/{MINI_LM}")
        TextEmbedding.add_custom_model(MINI_LM, PoolingType.MEAN, True, source, dim=384)
    try:
        return TextEmbedding(name, threads=threads)
    except ValueError as error:
        raise ModelError(f"similarity: cannot load the encoder {name!r}: {error}") from None


def _takes_one_argument(function: Callable[..., Any]) -> bool:
    try:
        inspect.signature(function).bind([])
    except (TypeError, ValueError):
        return False
    return True


def _cosines(encode: Callable[[list[str]], Any], phrases: Sequence[str], pairs: Numbers) -> Any:
    """Only the phrases that are in some pair are encoded, each once."""
    needed, places = np.unique(pairs.ravel(), return_inverse=True)
    vectors = np.array(list(encode([phrases[at] for at in needed.tolist()])), dtype=np.float32)
    if vectors.ndim != 2 or len(vectors) != len(needed):
        raise ModelError(
            f"similarity: an encoder must give a vector for each of the {len(needed)} phrases in "
            f"its list, not an array of the shape {vectors.shape}"
        )
    vectors /= np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-30)
    parts = np.array_split(places.reshape(-1, 2), 1 + len(pairs) // _PAIRS_AT_ONCE)
    return np.concatenate([np.einsum("ij,ij->i", *vectors[part.T]) for part in parts])


def as_measure(similarity: Any, threads: int | None) -> Measure:
    """From an encoder's name, an encoder, or a function of two phrases."""
    if isinstance(similarity, str):
        similarity = _named_encoder(similarity, threads)
    encode = getattr(similarity, "encode", None) or getattr(similarity, "embed", None)
    if encode is None and not callable(similarity):
        raise ModelError(
            "similarity must be a function of two phrases, a sentence encoder or an encoder's "
            f"name, not {similarity!r:.80}"
        )
    if encode is None and _takes_one_argument(similarity):
        encode = similarity

    def measure(phrases: Sequence[str], pairs: Numbers) -> NDArray[np.float64]:
        if len(pairs) == 0:
            return np.empty(0)
        if encode is None:
            found = [similarity(phrases[one], phrases[other]) for one, other in pairs.tolist()]
        else:
            found = _cosines(encode, phrases, pairs)
        try:
            scores = np.array(found, dtype=float).reshape(len(pairs))
        except (TypeError, ValueError) as error:
            raise ModelError(f"similarity must give one number for two phrases: {error}") from None
        if (unfit := np.flatnonzero(~(np.abs(scores) <= 1.001))).size:
            one, other = (phrases[at] for at in pairs[unfit[0]])
            raise ModelError(
                f"similarity must be from -1 to 1, but is {found[unfit[0]]} for {one!r}, {other!r}"
            )
        return scores.clip(max=1)

    return measure


def _close_pairs(
    measure: Measure, phrases: Sequence[str], contexts: Contexts, least: float
) -> Iterator[Pair]:
    """Of the groups that share a statement, those at least this similar, the closest first."""
    pairs = contexts.pairs_that_share()
    scores = measure(phrases, pairs)
    for at in np.argsort(-scores, kind="stable")[: (scores >= least).sum()]:
        yield Pair(int(pairs[at, 0]), int(pairs[at, 1]), "similarity", float(scores[at]))


def join_similar_nouns(
    measure: Measure, nouns: Groups, verbs: Groups, phrases: Sequence[str], triples: Numbers
) -> list[Pair]:
    """Returns the doubtful pairs."""
    roots = nouns.roots()
    facts = noun_facts(roots, triples, roots, verbs.roots())
    doubtful = []
    for pair in _close_pairs(measure, phrases, facts, _CLOSE_NOUNS):
        changed = set(noun_words(phrases[pair.phrase])) ^ set(noun_words(phrases[pair.other]))
        if any(map(str.isdigit, "".join(changed))):  # An encoder hardly sees a number.
            continue
        if pair.score >= _SAME:
            nouns.join(pair)
        else:
            doubtful.append(pair)
    return doubtful


def join_similar_verbs(
    measure: Measure, nouns: Groups, verbs: Groups, phrases: Sequence[str], triples: Numbers
) -> list[Pair]:
    """Returns the doubtful pairs."""
    roots, entities = verbs.roots(), nouns.roots()
    linked = verb_pairs(roots, triples, entities)
    as_written = verb_pairs(roots, triples, np.arange(len(entities)))
    doubtful = []
    pairs = list(_close_pairs(measure, phrases, linked, _CLOSE_VERBS))
    ends = [pair[:2] for pair in pairs]
    for pair, shared, overlap, verbatim in zip(
        pairs, *linked.compare(ends), as_written.compare(ends)[0], strict=True
    ):
        one, other = pair.phrase, pair.other
        changed = set(verb_words(phrases[one])) ^ set(verb_words(phrases[other]))
        # "Ann married Bob" and "Ann divorced Bob" are two facts. So a single shared pair of
        # entities shows one fact told twice only if the entities are worded differently too.
        restated = overlap > 0.5 and (shared >= _LEAST_SHARED_PAIRS or not verbatim)
        if changed.isdisjoint(_TURNS_MEANING) and (pair.score >= _SAME or restated):
            verbs.join(pair)
        elif "not" not in changed:
            doubtful.append(pair)
    return doubtful
