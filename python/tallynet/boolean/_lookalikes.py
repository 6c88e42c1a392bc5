"""Noun phrases whose spelling hints that they name one thing. Nothing here joins them."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from tallynet.boolean._words import (
    PREPOSITIONS,
    Words,
    noun_words,
    run_together,
    singular,
    without_article,
    word_set,
)

# "North Korea" is not a long form of "Korea", nor "Leeds Airport" of "Leeds".
_TELLS_APART = word_set(
    "north south east west northern southern eastern western central northeast northwest "
    "southeast southwest upper lower greater new old non anti ex former vice mrs lady jr junior "
    "airport station street road avenue county and or"
)
_COMPANY = word_set("inc incorporated corp corporation co company ltd limited llc plc gmbh ag")
_MINOR = word_set("of the and for")
_NUMERAL = re.compile(r".*\d.*|[ivx]+")
_MOST_WORDS = 8
# These rules may find several long forms of one phrase, of which at most one is meant.
_SHORTENINGS = ("qualifier", "short name", "first words")


@lru_cache(maxsize=1 << 16)
def _tells_apart(word: str) -> bool:
    return word in _TELLS_APART or _NUMERAL.fullmatch(word) is not None


class Lookalike(NamedTuple):
    """The phrase may be another way to write one of the candidates, each by the rule given."""

    phrase: int
    candidates: dict[int, str]


class Spellings:
    def __init__(self, phrases: Sequence[str]) -> None:
        self.texts = list(map(without_article, phrases))
        self.words = list(map(noun_words, self.texts))
        self.letters = list(map(run_together, self.words))
        self.is_lower = list(map(str.islower, self.texts))

    def same_words_key(self, phrase: int) -> tuple[bool, str]:
        """Case and accents can be all that tells one word from another: "turkey", "Turkey"; "CO",
        "Co". So a lone word that is short or in lower case keeps both, as does a quantity."""
        if self.texts[phrase][0].isdigit():
            return True, self.texts[phrase]
        text = self.texts[phrase].replace(".", "")
        if (self.is_lower[phrase] or len(text) <= 4) and text.isalpha():
            return True, unicodedata.normalize("NFC", text)
        return False, self.letters[phrase]

    def _variants(self, phrase: int) -> Iterator[tuple[str, str]]:
        """The rule and the letters of each phrase that this one could stand for."""
        words = self.words[phrase]
        if not self.texts[phrase][0].isdigit():
            yield "case", self.letters[phrase]
        if (one := singular(words[-1])) != words[-1]:
            yield "plural", run_together((*words[:-1], one))
        if not 1 < len(words) <= _MOST_WORDS:
            return
        if words[-1] in _COMPANY:
            yield "company ending", run_together(words[:-1])
            return
        if max(map(len, words)) > 1:
            initials = "".join([word[0] for word in words])
            if initials.isalpha():
                yield "initials", initials
            if not _MINOR.isdisjoint(words):
                weighty = "".join([word[0] for word in words if word not in _MINOR])
                if len(weighty) > 1 and weighty.isalpha():
                    yield "initials", weighty
        stays = list(map(_tells_apart, words))  # The words that a short form may not drop.
        place, comma, _ = self.texts[phrase].partition(", ")
        if comma:  # "Akron, Ohio" may be "Akron", but is not "Ohio".
            if not any(stays[len(before := noun_words(place)) :]):
                yield "qualifier", run_together(before)
            return
        for cut in range(1, len(words)):
            if not any(stays[cut:]):
                yield "first words", run_together(words[:cut])
            # The President of Turkey is not Turkey.
            if not any(stays[:cut]) and PREPOSITIONS.isdisjoint(words[:cut]):
                yield "short name", run_together(words[cut:])
        for abridged in _abridged(words, stays):
            yield "short name", run_together(abridged)

    def lookalikes(self) -> list[Lookalike]:
        """Each phrase with those that it may stand for.

        Phrases of more words come first, so that "John Kennedy" and "John F. Kennedy" are joined
        before "Kennedy" has to choose between them.
        """
        spelled = defaultdict(list)
        for phrase, letters in enumerate(self.letters):
            spelled[letters].append(phrase)
        found: dict[tuple[int, int, str], dict[int, str]] = defaultdict(dict)
        for phrase in range(len(self.words)):
            for rule, letters in self._variants(phrase):
                for short in spelled.get(letters, ()):
                    if short < phrase or (short > phrase and rule != "case"):
                        family = "shortening" if rule in _SHORTENINGS else rule
                        found[-len(self.words[short]), short, family][phrase] = rule
        return [*self._slips(spelled), *(Lookalike(key[1], found[key]) for key in sorted(found))]

    def _slips(self, spelled: dict[str, list[int]]) -> Iterator[Lookalike]:
        """One letter is added, dropped, changed or moved. A slip leaves the longer part of a phrase
        whole, so the two lie close together when sorted, either forwards or backwards."""
        from rapidfuzz.distance import OSA
        from rapidfuzz.process import cpdist

        texts = [text for text in spelled if len(text) >= 7 and text.isalpha()]
        pairs = set()
        for order in sorted(texts), sorted(texts, key=lambda text: text[::-1]):
            for gap in 1, 2:
                edits = cpdist(order[:-gap], order[gap:], scorer=OSA.distance, score_cutoff=1)
                for at in np.flatnonzero(edits == 1).tolist():
                    pairs.add(tuple(sorted(spelled[order[n]][0] for n in (at, at + gap))))
        for phrase, other in sorted(pairs):
            changed = self.changed_words(phrase, other)
            starts_alike = len({word[0] for word in changed}) == 1
            if starts_alike and len(set(map(singular, changed))) > 1 and min(map(len, changed)) > 3:
                yield Lookalike(phrase, {other: "slip"})

    def changed_words(self, phrase: int, other: int) -> set[str]:
        return set(self.words[phrase]) ^ set(self.words[other])


def _abridged(words: Words, stays: Sequence[bool]) -> Iterator[Words]:
    """The ways to shorten given names."""
    if not stays[0] and len(words[0]) > 1:
        yield (words[0][0], *words[1:])
    if len(words) > 2 and not any(stays[1:-1]) and PREPOSITIONS.isdisjoint(words):
        yield words[0], words[-1]
        if max(map(len, words[1:-1])) > 1:
            yield (words[0], *(word[0] for word in words[1:-1]), words[-1])
