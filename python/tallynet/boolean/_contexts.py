"""What the triples say of each group of phrases, so that two groups can be compared."""

import numpy as np
from numpy.typing import ArrayLike

from tallynet.boolean._groups import Numbers

# If the same is said of more phrases than this, it is no sign that any two of them are synonyms.
_MOST_SHARERS = 8


def _distinct(keys: Numbers) -> Numbers:
    keys = np.sort(keys)
    return keys.compress(np.diff(keys, prepend=-1) != 0)


class Contexts:
    """For each group of phrases, the set of statements that are made of it, such as "born in Ulm".

    Each such statement is a number: `statements[n]` is said about `phrases[n]`. `roots` gives each
    phrase's group.
    """

    def __init__(self, roots: Numbers, phrases: Numbers, statements: Numbers) -> None:
        self._roots, self._step = roots, len(statements)
        # A key is group * step + statement, so sorting puts a group's statements together.
        numbers = np.unique(statements, return_inverse=True)[1]
        self._keys = _distinct(roots[phrases] * self._step + numbers)
        self._starts = np.searchsorted(self._keys, np.arange(len(roots) + 1) * self._step)

    def compare(self, pairs: ArrayLike) -> tuple[list[int], list[float]]:
        """For each pair of phrases, the statements that they share, and Dice's coefficient: 1 if
        the same is said of both, and 0 if nothing is."""
        ends = self._roots[np.asarray(pairs, np.int64).reshape(-1, 2)]
        sizes = np.diff(self._starts)[ends]
        fewer, more = np.where(sizes[:, :1] <= sizes[:, 1:], ends, ends[:, ::-1]).T
        # Each statement of the group that has fewer is looked up among those of the other.
        counts = sizes.min(axis=1)
        pair = np.repeat(np.arange(len(ends)), counts)
        own = (self._starts[fewer] - (np.cumsum(counts) - counts))[pair] + np.arange(len(pair))
        wanted = self._keys[own] + ((more - fewer) * self._step)[pair]
        found = self._keys.take(np.searchsorted(self._keys, wanted), mode="clip") == wanted
        shared = np.bincount(pair[found], minlength=len(ends))
        return shared.tolist(), (2 * shared / sizes.sum(axis=1)).tolist()

    def pairs_that_share(self) -> Numbers:
        """The pairs of groups, each once, that share a statement which few others have."""
        owners, statements = np.divmod(self._keys, self._step)
        order = np.argsort(statements, kind="stable")
        order = order[np.bincount(statements)[statements[order]] <= _MOST_SHARERS]
        owners, statements = owners[order], statements[order]
        pairs = [
            np.column_stack([owners[:-gap], owners[gap:]])[statements[:-gap] == statements[gap:]]
            for gap in range(1, _MOST_SHARERS)
        ]
        return np.unique(np.concatenate(pairs), axis=0)


def noun_partners(roots: Numbers, triples: Numbers, nouns: Numbers) -> Contexts:
    """The nouns at the other end of each group's triples. `nouns` says which count as one."""
    return Contexts(roots, triples[:, ::2].ravel(), nouns[triples[:, ::-2]].ravel())


def noun_facts(roots: Numbers, triples: Numbers, nouns: Numbers, verbs: Numbers) -> Contexts:
    """Likewise, but with the relation, and the end at which the group stands."""
    rest = nouns[triples[:, ::-2]] * len(verbs) + verbs[triples[:, 1:2]]
    return Contexts(roots, triples[:, ::2].ravel(), (2 * rest + [0, 1]).ravel())


def verb_pairs(roots: Numbers, triples: Numbers, nouns: Numbers) -> Contexts:
    """The pairs of subject and object that each group of verb phrases links."""
    return Contexts(roots, triples[:, 1], nouns[triples[:, 0]] * len(nouns) + nouns[triples[:, 2]])
