"""Phrases reduced to the words that matter. The word lists and endings are English."""

import re
import unicodedata
from functools import lru_cache

Words = tuple[str, ...]


def word_set(text: str) -> frozenset[str]:
    return frozenset(text.split())


_ACCENTS = re.compile("[\u0300-\u036f]")
_POSSESSIVE = re.compile(r"'s\b")
# Marks between digits stay, as do those of "c++", "c#" and "-5".
_BREAKS = re.compile(
    r"[\s_\"`!?()\[\]{}\u201c\u201d\u2010-\u2015]|[.,:;/](?!\d)|(?<!\d)[,:;/]|(?<=\S)-|-(?!\d)"
)
_IDLE_SPACES = re.compile(r" (?:(?<!\d )|(?!\d))")

_ARTICLES = word_set("the a an")
_JOINERS = word_set("the of and")
_TITLES = word_set("mr dr prof professor sir president senator sen gov governor rev reverend")
_COMPANY = word_set("inc incorporated corp corporation co company ltd limited llc plc gmbh")
_SPELLED_OUT = {
    "st": "saint",
    "mt": "mount",
    "ft": "fort",
    "univ": "university",
    "dept": "department",
}

_ADVERBS = word_set(
    "also just now then still already actually currently originally recently later first finally "
    "eventually really simply even again often always usually commonly generally officially "
    "certainly definitely clearly truly very"
)
_IRREGULAR = (
    "be am is are was were been being, have has had having, do does did done doing, not never no, "
    "go goes went gone, become became, begin began begun, bring brought, build built, buy bought, "
    "come came, die dies died dying, fall fell fallen, fight fought, get got gotten, give gave "
    "given, grow grew grown, hold held, know knew known, lead led, leave left, lose lost, make "
    "made, mean meant, meet met, pay paid, run ran, say said, see saw seen, sell sold, send sent, "
    "speak spoke spoken, stand stood, take took taken, teach taught, tell told, use used using, "
    "win won, write wrote written "
)
_VERB_FORMS = {form: forms.split()[0] for forms in _IRREGULAR.split(",") for form in forms.split()}


def _split(phrase: str) -> list[str]:
    if phrase.isascii() and phrase.replace(" ", "").isalnum():  # Most have nothing to take out.
        return phrase.lower().split()
    if not phrase.isascii():
        phrase = _ACCENTS.sub("", unicodedata.normalize("NFKD", phrase)).replace("\u2019", "'")
    text = _POSSESSIVE.sub("", phrase.casefold()).replace("n't", " not").replace("'", "")
    return _BREAKS.sub(" ", text.replace("&", " and ")).split() or [phrase]


def _singular(word: str) -> str:
    if len(word) < 4 or word[-1] != "s" or word.endswith(("ss", "us", "is")):
        return word
    if word.endswith("ies") and len(word) > 4:
        return word[:-3] + "y"
    return word[:-2] if word.endswith(("sses", "ches", "shes", "xes")) else word[:-1]


def noun_words(phrase: str) -> Words:
    """Without case, accents, punctuation, articles, plurals, titles and company endings."""
    words = _split(phrase)
    # The "a" of "a b c" is an initial.
    if len(words) > 1 and words[0] in _ARTICLES and len(words[1]) > 1:
        del words[0]
    if len(words) > 1 and words[0] in _TITLES and words[1] not in _JOINERS:
        del words[0]
    while len(words) > 1 and words[-1] in _COMPANY:
        words.pop()
    kept = [word for word in words if word not in _JOINERS] or words
    return tuple(_SPELLED_OUT.get(word) or _singular(word) for word in kept)


def run_together(words: Words) -> str:
    """The words without the spaces between them, unless that would join two numbers."""
    return _IDLE_SPACES.sub("", " ".join(words))


@lru_cache(maxsize=1 << 16)
def _stem(word: str) -> str:
    if word not in _VERB_FORMS:
        word = _singular(word)
        if word.endswith("ied"):
            word = word[:-3] + "y"
        elif len(bare := re.sub("(ed|ing)$", "", word)) >= 3 and bare != word:
            word = re.sub(r"([bdgmnprt])\1$", r"\1", bare)
    word = _VERB_FORMS.get(word, word)
    return word.removesuffix("e") if len(word) > 3 else word


def verb_words(phrase: str) -> Words:
    """Without tense, articles and idle adverbs. Negation, voice and prepositions stay."""
    every = _split(phrase)
    words = [word for word in every if word not in _ADVERBS and word not in _ARTICLES] or every
    kept = []
    for word, following in zip(words, [*words[1:], ""], strict=True):
        stem = _stem(word)
        helps_a_verb = (
            (stem == "be" and following.endswith("ing"))
            or (stem == "hav" and (following.endswith("ed") or following in _VERB_FORMS))
            or (stem in ("do", "will") and following != "")
        )
        if not helps_a_verb:
            kept.append(stem)
    return tuple(kept)
