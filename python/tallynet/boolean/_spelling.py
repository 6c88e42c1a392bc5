"""Which likenesses of spelling are strong enough for a join, and which are only suggested.

Phrases with the same words are joined outright. Any other likeness needs the triples to agree.
Some are never enough, since unlike things have them and share facts too: "insulin" and "insulin
resistance", "nitrate" and "nitrite".
"""

import re
from collections.abc import Collection, Hashable, Iterable, Iterator, Sequence
from typing import NamedTuple

from tallynet.boolean._contexts import Contexts, noun_facts, noun_partners
from tallynet.boolean._groups import Groups, Numbers, Pair
from tallynet.boolean._lookalikes import Lookalike, Spellings

# A phrase's partners are the nouns at the other end of its triples. A text is taken to shorten
# names ("Obama" for "Barack Obama") if it has this many short ones, and this share of them have a
# partner in common with their long form.
_MANY_SHORT_NAMES = 100
_CUSTOMARY_SHARE = 0.2
# A frequent phrase shares some partner with a lookalike by chance, so it must share this part.
_LEAST_OVERLAP = 1 / 3
_IDENTIFIER = re.compile(r"\S*(?:[a-z][A-Z]|_)\S*")


def same_words(keys: Iterable[Hashable]) -> Iterator[Pair]:
    first: dict[Hashable, int] = {}
    for phrase, key in enumerate(keys):
        if (other := first.setdefault(key, phrase)) != phrase:
            yield Pair(other, phrase, "same words", 1.0)


def are_identifiers(verbs: Sequence[str]) -> bool:
    """Relations named like "birthPlace" or "part_of" come from a schema, and are distinct in it."""
    return 4 * sum(map(bool, map(_IDENTIFIER.fullmatch, verbs))) > len(verbs)


class _Choice(NamedTuple):
    pair: Pair  # With the candidate that shares most partners.
    candidates: Collection[int]
    rivals: Sequence[int]  # Those that share half as many. They must all name the same thing.


def _choices(lookalikes: list[Lookalike], partners: Contexts) -> Iterator[_Choice]:
    ends = [x for phrase, candidates in lookalikes for other in candidates for x in (phrase, other)]
    shared, overlaps = partners.compare(ends)
    first = 0
    for phrase, candidates in lookalikes:
        others, counts = list(candidates), shared[first : first + len(candidates)]
        best = counts.index(most := max(counts))
        rivals = [other for other, count in zip(others, counts, strict=True) if 2 * count >= most]
        pair = Pair(phrase, others[best], candidates[others[best]], overlaps[first + best])
        yield _Choice(pair, others, rivals if len(rivals) > 1 else ())
        first += len(others)


class NounSpelling:
    """Joins noun phrases when it is made, and can then suggest more."""

    def __init__(
        self, groups: Groups, phrases: Sequence[str], triples: Numbers, verbs: Numbers
    ) -> None:
        self._spellings = spellings = Spellings(phrases)
        self._has_case = 20 * sum(text[0].isupper() for text in spellings.texts) > len(phrases)
        groups.join_all(same_words(map(spellings.same_words_key, range(len(phrases)))))
        lookalikes = spellings.lookalikes()
        # Two guesses may support each other, as when "JFK" is shot in "Dallas" and "John F.
        # Kennedy" in "Dallas, TX". So partners are compared as if the likely joins had been made.
        likely = groups.trial()
        likely.join_all(
            Pair(phrase, other, rule, 0)
            for phrase, candidates in lookalikes
            if len(candidates) == 1
            for other, rule in candidates.items()
            if rule not in ("first words", "slip")
        )
        roots, nouns = groups.roots(), likely.roots()
        self._choices = list(_choices(lookalikes, noun_partners(roots, triples, nouns)))
        borne_out = [
            pair.score > 0
            for pair, others, _ in self._choices
            if pair.rule == "short name" and len(others) == 1
        ]
        many = len(borne_out) >= _MANY_SHORT_NAMES
        self._shortens_names = many and sum(borne_out) >= _CUSTOMARY_SHARE * len(borne_out)
        backed = [choice for choice in self._choices if choice.pair.score > 0]
        facts, _ = noun_facts(roots, triples, nouns, verbs).compare([x.pair[:2] for x in backed])
        for (pair, others, rivals), shared in zip(backed, facts, strict=True):
            is_sole = _are_one(groups, pair.other, others)
            if _are_one(groups, pair.other, rivals) and self._is_strong(pair, shared, is_sole):
                groups.join(pair)

    def _is_name(self, phrase: int) -> bool:
        words = self._spellings.texts[phrase].split()
        return words[0][0].isupper() and words[-1][0].isupper()

    def _is_strong(self, pair: Pair, facts: int, is_sole: bool) -> bool:
        """Whether to join two lookalikes that share a partner, and `facts` whole facts.

        `is_sole` says that the short phrase has no other long form.
        """
        short, long = pair.phrase, pair.other
        spellings = self._spellings
        text = spellings.texts[short]
        are_names = self._is_name(short) and self._is_name(long)
        are_used_alike = facts > 0 or pair.score >= _LEAST_OVERLAP
        match pair.rule:
            case "case":
                return facts > 0
            case "plural":  # "William" and "Williams" are two names.
                return are_used_alike and spellings.is_lower[short] and spellings.is_lower[long]
            case "company ending":
                return are_used_alike and (are_names or not self._has_case)
            case "qualifier":
                return are_used_alike and is_sole and are_names
            case "initials":
                is_plain = text.isupper() or (not self._has_case and len(text) > 2)
                return is_plain and (is_sole or facts > 0)
            case "short name":  # A common noun names a wider kind: "cancer", "lung cancer".
                if is_sole and self._shortens_names and (are_names or not self._has_case):
                    return facts > 0
                return are_names and facts > 1
            case "slip":
                return facts > 0 and _is_typing_slip(*sorted(spellings.changed_words(short, long)))
        return False

    def suggest(self, trial: Groups) -> list[Pair]:
        """Makes the doubtful joins. Returns the initials that could not be joined, perhaps since a
        triple relates them: "IBM stands for International Business Machines"."""
        for pair, _, rivals in self._choices:
            is_telling = pair.score > 0 or len(self._spellings.letters[pair.phrase]) > 2
            if is_telling and _are_one(trial, pair.other, rivals):
                trial.join(pair)
        return [
            pair._replace(other=other, score=pair.score if other == pair.other else 0.0)
            for pair, others, _ in self._choices
            if pair.rule == "initials"
            for other in others
            if trial.forbids(pair.phrase, other)
        ]


def _are_one(groups: Groups, phrase: int, others: Iterable[int]) -> bool:
    return all(groups.find(other) == groups.find(phrase) for other in others)


def _is_typing_slip(*words: str) -> bool:
    """A letter added, dropped or moved inside a long word. A changed letter or another ending is
    as likely to make another word: "Japanese", "Javanese"; "Dominica", "Dominican"."""
    if len(words) != 2:
        return False
    one, other = words
    inside = one[:2] == other[:2] and one[-1] == other[-1] and min(len(one), len(other)) >= 8
    return inside and (len(one) != len(other) or sorted(one) == sorted(other))
