"""The gates that add: counts, thresholds and weighted sums."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np

from tallynet import _core
from tallynet.network._arguments import Parents, check_order, listed, pairs, parent_and_state
from tallynet.network._labels import Axis, has_labels
from tallynet.network._nodes import NodeDraft, NodeKind, Numbers

Noise = float | Sequence[float] | Mapping[str, float]
"""One probability for all parents, one for each in order, or some by name (the rest are 1)."""

_MOST_TOTALS = 1 << 24


def _whole(number: Any, what: str) -> int:
    if not (hasattr(number, "__abs__") and abs(number) < 2**31 and number == int(number)):
        raise ValueError(f"{what} must be a whole number below 2^31 in size, not {number!r}")
    return int(number)


def _check_parents(named: Iterable[str], parents: list[tuple[str, Any]], what: str) -> None:
    known = {name for name, _ in parents}
    for name in named:
        if name not in known:
            raise ValueError(f"{what} names {name!r}, which is not a parent")


def _per_parent(noise: Noise, parents: list[tuple[str, Any]], what: str) -> list[float]:
    if isinstance(noise, float | int):
        return [noise]
    if hasattr(noise, "keys"):
        by_name = dict(noise)
        _check_parents(by_name, parents, what)
        return [float(by_name.get(name, 1)) for name, _ in parents]
    check_order(noise, f"the values of {what}")
    each = np.asarray(noise, dtype=float)
    if each.ndim and each.shape != (len(parents),):
        found = f"{each.size} values" if each.ndim == 1 else f"shape {each.shape}"
        raise ValueError(f"{what} has {found} for {len(parents)} parents")
    return list(each.ravel().tolist())


def _leak(draft: NodeDraft, leak: Any) -> list[float]:
    if leak is None:
        return []
    amounts = None
    if hasattr(leak, "keys"):
        most = max(_whole(float(label), "an amount of the leak") for label in leak.keys())  # noqa: SIM118
        if most >= _MOST_TOTALS:
            raise ValueError(f"the amounts of the leak must be below 2^24, not {most}")
        amounts = _core.States(max(most, 0) + 1)
    if hasattr(leak, "__iter__") and getattr(leak, "ndim", 1) > 0:
        return list(draft.numbers(leak, [Axis("amount", amounts, True)], "the leak").tolist())
    chance = float(leak)
    if not 0 <= chance <= 1:
        raise ValueError(f"the leak must be between 0 and 1, not {chance}")
    return [1 - chance, chance] if chance else []


def _with_output(
    draft: NodeDraft, output: Numbers | None, kind: Callable[[list[float]], _core.Kind]
) -> _core.Kind:
    """Calls `kind` with the output's rows, which go by the states that it has without them."""
    plain = kind([])
    if output is None:
        return plain
    totals = Axis("total", draft.core.totals(draft.name, plain))
    return kind(draft.distributions(output, [totals], "the output").ravel().tolist())


def _count_kind(
    node: "Count | _Comparison", draft: NodeDraft, count: int = 0, output: Numbers | None = None
) -> _core.Kind:
    parents = [parent_and_state(parent) for parent in listed(node.parents)]
    for noise in (node.sensitivity, node.specificity):
        if hasattr(noise, "__len__") and not hasattr(noise, "keys"):
            check_order(node.parents, "parents with a list of noises")
    sensitivity = _per_parent(node.sensitivity, parents, "the sensitivity")
    specificity = _per_parent(node.specificity, parents, "the specificity")
    arguments = (
        draft.core,
        node._kind,
        count,
        parents,
        sensitivity,
        specificity,
        _leak(draft, node.leak),
    )
    return _with_output(draft, output, lambda rows: _core.Kind.count(*arguments, rows))


@dataclass
class Count(NodeKind):
    """How many parents are read as counting; the states are "0" to the greatest total.

    A parent that counts is read so with probability `sensitivity`, and one that does not is read
    as not counting with probability `specificity`. `leak` is the chance of one more, or the
    chances of 0, 1, 2, ... more. `output`, a matrix P(state | total), gives the node other states.
    """

    parents: Parents
    sensitivity: Noise = 1.0
    specificity: Noise = 1.0
    leak: Numbers | None = None
    output: Numbers | None = None
    _kind: ClassVar[_core.GateKind] = _core.GateKind.Count

    def _to_core(self, draft: NodeDraft) -> _core.Kind:
        return _count_kind(self, draft, output=self.output)


@dataclass
class _Comparison(NodeKind):
    count: int
    parents: Parents
    sensitivity: Noise = 1.0
    specificity: Noise = 1.0
    leak: Numbers | None = None
    _kind: ClassVar[_core.GateKind]

    def _to_core(self, draft: NodeDraft) -> _core.Kind:
        return _count_kind(self, draft, _whole(self.count, "the count"))


class Exactly(_Comparison):
    """True when the total of a `Count` with the same arguments is `count`."""

    _kind = _core.GateKind.Exactly


class AtLeast(_Comparison):
    """True when the total of a `Count` with the same arguments is `count` or more."""

    _kind = _core.GateKind.AtLeast


@dataclass
class Sum(NodeKind):
    """A sum with whole weights of either sign; the states are the totals, least to greatest.

    `terms` maps each parent to a weight, or to an amount for each of its states; a list
    of parents weighs each by 1. A weight multiplies the state's name if all are whole numbers,
    and otherwise is added when the parent counts. `noise` maps parents to a matrix
    P(state read | real state), and `leak` is as in `Count`. With `thresholds` the node's state is
    how many of them the total reaches; `output` is a matrix P(state | total) from the least total.
    """

    terms: Mapping[Any, int | Numbers] | Parents
    thresholds: Sequence[int] = ()
    noise: Mapping[str, Numbers] | None = None
    leak: Numbers | None = None
    output: Numbers | None = None

    def _to_core(self, draft: NodeDraft) -> _core.Kind:
        given = self.terms
        terms = list(given.items()) if hasattr(given, "items") else [(p, 1) for p in listed(given)]
        parents = [parent_and_state(parent) for parent, _ in terms]
        noise = {} if self.noise is None else dict(pairs(self.noise, "the noise"))
        _check_parents(noise, parents, "the noise")
        details = [
            (*_amounts(draft, parent, weight), _misreading(draft, parent, noise.get(parent)))
            for (parent, _), (_, weight) in zip(parents, terms, strict=True)
        ]
        check_order(self.thresholds, "the thresholds")
        thresholds = [_whole(threshold, "a threshold") for threshold in listed(self.thresholds)]
        if thresholds and self.output is not None:
            raise ValueError("it takes thresholds or an output, not both")
        arguments = (draft.core, parents, details, thresholds, _leak(draft, self.leak))
        return _with_output(draft, self.output, lambda rows: _core.Kind.sum(*arguments, rows))


def _amounts(draft: NodeDraft, parent: str, term: Any) -> tuple[int, list[int]]:
    """A term's weight, and its amount for each of the parent's states if it gives those."""
    if not isinstance(term, Iterable):
        return _whole(term, "a weight"), []
    check_order(term, f"the amounts of {parent!r}")
    if has_labels(term):
        term = draft.numbers(term, [draft.axis(parent)], f"the term of {parent!r}").tolist()  # type: ignore[arg-type]
    if not (amounts := [_whole(amount, "an amount") for amount in term]):
        raise ValueError(f"the term of {parent!r} needs an amount for each state")
    return 1, amounts


def _misreading(draft: NodeDraft, parent: str, noise: Numbers | None) -> list[float]:
    if noise is None:
        return []
    real = draft.axis(parent)
    axes = [real, Axis(f"{parent} as read", real.states, may_omit=True)]
    return list(draft.numbers(noise, axes, f"the noise of {parent!r}").ravel().tolist())
