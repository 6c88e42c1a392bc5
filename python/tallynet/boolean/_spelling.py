"""Evidence from spelling that two phrases name one thing.

Phrases with the same words are joined outright. The looser rules only propose: a group of phrases
joins at most one other by each rule, so no chain of slight likenesses can swallow the vocabulary.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tallynet.boolean._groups import Groups
from tallynet.boolean._words import Words, noun_words, run_together, verb_words, word_set

# "north korea" is not a long form of "korea", nor "leeds airport" of "leeds".
_TELLS_APART = word_set(
    "north south east west northern southern eastern western central northeast northwest "
    "southeast southwest upper lower greater new old non anti ex former vice mrs lady jr junior "
    "airport station street road avenue county"
)
_NUMERAL = re.compile(r".*\d.*|[ivx]+")
_MOST_WORDS = 8
_FEW_PAIRS = 30


class Proposal(NamedTuple):
    phrase: int
    candidates: list[int]
    convincing: bool  # Whether a sole candidate needs no support from the triples.


class _Company:
    """The other noun phrases that each group shares a triple with."""

    def __init__(self, roots: NDArray[np.int64], triples: NDArray[np.int64]) -> None:
        count = len(roots)
        subjects, objects = roots[triples[:, 0]], roots[triples[:, 2]]
        pairs = np.sort(np.concatenate([subjects * count + objects, objects * count + subjects]))
        self._starts = np.searchsorted(pairs, np.arange(count + 1) * count).tolist()
        self._partners = pairs % max(count, 1)
        self._sets: dict[int, set[int]] = {}
        self.roots: list[int] = roots.tolist()

    def of(self, phrase: int) -> set[int]:
        root = self.roots[phrase]
        if root not in self._sets:
            partners = self._partners[self._starts[root] : self._starts[root + 1]]
            self._sets[root] = set(partners.tolist()) - {root}
        return self._sets[root]

    def shared(self, one: int, other: int) -> int:
        return len(self.of(one) & self.of(other))

    def support_rate(self, pairs: Sequence[tuple[int, int]]) -> float:
        return sum(not self.of(one).isdisjoint(self.of(other)) for one, other in pairs) / len(pairs)

    def favourite(self, phrase: int, candidates: Iterable[int]) -> int | None:
        """The candidate that keeps much the same company, if one clearly does."""
        ranked = sorted(((self.shared(phrase, other), other) for other in candidates), reverse=True)
        shared, best = ranked[0]
        needed = max(2, 2 * ranked[1][0]) if len(ranked) > 1 else 1
        fewest = min(len(self.of(phrase)), len(self.of(best)))
        return best if shared >= needed and 3 * shared >= fewest else None


def _same_key(keys: Iterable[Hashable]) -> list[tuple[int, int]]:
    first: dict[Hashable, int] = {}
    pairs = ((first.setdefault(key, phrase), phrase) for phrase, key in enumerate(keys))
    return [(one, other) for one, other in pairs if one != other]


def _may_be_slip(word: str, twin: str) -> bool:
    """Short names that differ in one letter, such as Iran and Iraq, are mostly two names."""
    return len(word) != len(twin) or len(word) > 7 or sorted(word) == sorted(twin)


def _misspellings(forms: dict[Words, int], uses: Sequence[int]) -> Iterator[Proposal]:
    """One letter of one word is added, dropped, changed or moved. The rarer phrase is the slip."""
    first: dict[str, str] = {}  # Few words have a twin, so most need no list.
    alike: dict[str, list[str]] = {}
    for word in dict.fromkeys(word for words in forms for word in words):
        if 4 <= len(word) <= 30 and word.isalpha() and not _NUMERAL.fullmatch(word):
            for rest in {word[:at] + word[at + 1 :] for at in range(1, len(word) + 1)}:
                if (earlier := first.setdefault(rest, word)) != word:
                    alike.setdefault(rest, [earlier]).append(word)
    twins = defaultdict(set)
    for bucket in alike.values():
        if len(bucket) <= 8:
            for word in bucket:
                twins[word].update(bucket)
    for words, phrase in forms.items():
        if twins.keys().isdisjoint(words):
            continue
        others = {
            forms.get((*words[:at], twin, *words[at + 1 :]), phrase)
            for at, word in enumerate(words)
            for twin in twins.get(word, ())
            if len(words) > 1 or _may_be_slip(word, twin)
        }
        commoner = [other for other in others if (uses[other], other) > (uses[phrase], phrase)]
        if commoner and (letters := sum(map(len, words))) >= 5:
            yield Proposal(phrase, commoner, letters >= 9)


def _shortenings(words: Words) -> Iterator[Words]:
    """The starts and ends of a phrase, and the ways to abridge a given name."""
    stays = [word in _TELLS_APART or _NUMERAL.fullmatch(word) for word in words]
    for cut in range(1, len(words)):
        if not any(stays[cut:]):
            yield words[:cut]
        if not any(stays[:cut]):
            yield words[cut:]
    if len(words) > 1 and not _NUMERAL.fullmatch(words[0]):
        yield (words[0][0], *words[1:])
    if len(words) > 2 and not any(stays[1:-1]):
        yield words[0], words[-1]
        yield (words[0], *(word[0] for word in words[1:-1]), words[-1])


def _short_forms(forms: dict[Words, int]) -> Iterator[list[Proposal]]:
    """A list for each number of words, the most first, so that "kennedy" sees one candidate where
    there is one person."""
    longer = defaultdict(list)
    for words, phrase in forms.items():
        for short in _shortenings(words) if len(words) > 1 else ():
            if short in forms and short != words:
                longer[short].append(phrase)
    for _, shorts in groupby(sorted(longer, key=len, reverse=True), len):
        yield [Proposal(forms[short], longer[short], sum(map(len, short)) > 2) for short in shorts]


def _acronyms(forms: dict[Words, int], phrases: Sequence[str]) -> Iterator[Proposal]:
    spelled_out = defaultdict(list)
    for words, phrase in forms.items():
        if len(words) > 1 and max(map(len, words)) > 1:
            spelled_out["".join(word[0] for word in words)].append(phrase)
    for phrase, text in enumerate(phrases):
        letters = text.casefold().removeprefix("the ").replace(".", "").replace(" ", "")
        if letters.isalpha() and letters in spelled_out:
            yield Proposal(phrase, spelled_out[letters], len(letters) > 3 or text.isupper())


def _settle(
    groups: Groups, proposals: Iterable[Proposal], company: _Company, usual_support: float
) -> None:
    """Joins the proposals that the triples favour, and the convincing ones if the rule holds here.

    A rule holds unless its pairs share company far more rarely than sure variants do.
    """
    sure, convincing = [], []
    for phrase, candidates, needs_no_support in proposals:
        rivals = {company.roots[other] for other in candidates}
        if company.roots[phrase] in rivals:
            continue
        if len(rivals) == 1 and needs_no_support:
            convincing.append((phrase, candidates[0]))
        if (favourite := company.favourite(phrase, rivals)) is not None:
            sure.append((phrase, favourite))
    if len(convincing) < _FEW_PAIRS or 3 * company.support_rate(convincing) >= usual_support:
        sure += convincing
    joined = set()
    for phrase, other in sure:
        if company.roots[phrase] not in joined:
            joined.add(company.roots[phrase])
            groups.join(phrase, other)


def group_nouns(
    phrases: Sequence[str], triples: NDArray[np.int64], report: Callable[[], object]
) -> Groups:
    groups = Groups(len(phrases))
    words = list(map(noun_words, phrases))
    variants = _same_key(map(run_together, words))
    usual_support = 0.0
    if len(variants) >= _FEW_PAIRS:
        usual_support = _Company(groups.roots(), triples).support_rate(variants)
    for one, other in variants:
        groups.join(one, other)
    roots = groups.roots()
    forms = {
        form: root
        for form, root in zip(words, roots.tolist(), strict=True)
        if len(form) <= _MOST_WORDS
    }
    uses = np.bincount(roots[triples[:, ::2]].ravel(), minlength=len(phrases)).tolist()
    for proposals in _misspellings(forms, uses), *_short_forms(forms), _acronyms(forms, phrases):
        report()
        if found := list(proposals):
            _settle(groups, found, _Company(groups.roots(), triples), usual_support)
    return groups


def group_verbs(phrases: Sequence[str]) -> Groups:
    groups = Groups(len(phrases))
    for one, other in _same_key(map(verb_words, phrases)):
        groups.join(one, other)
    return groups
