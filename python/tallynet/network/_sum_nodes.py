"""The gates that add: counts, thresholds and weighted sums."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, ClassVar

from tallynet import _core
from tallynet._arrays import np
from tallynet.network._arguments import Parents, check_order, flat, listed, mention
from tallynet.network._nodes import NodeKind

if TYPE_CHECKING:
    from numpy.typing import ArrayLike

Noise = float | Sequence[float] | Mapping[str, float]
"""One probability for all parents, one for each in order, or some by name (the rest are 1)."""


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
    return flat(noise) if parents else []


def _leak(leak: Any) -> list[float]:
    if leak is None or np.ndim(leak) > 0:
        return flat(leak)
    chance = float(leak)
    if not 0 <= chance <= 1:
        raise ValueError(f"the leak must be between 0 and 1, not {chance}")
    return [1 - chance, chance] if chance else []


def _add_count(
    node: Count | _Comparison,
    core: _core.Network,
    name: str,
    states: list[str],
    count: int = 0,
    output: ArrayLike | None = None,
) -> None:
    parents = [mention(parent) for parent in listed(node.parents)]
    for noise in (node.sensitivity, node.specificity):
        if hasattr(noise, "__len__") and not hasattr(noise, "keys"):
            check_order(node.parents, "parents with a list of noises")
    core.add_count(
        name,
        states,
        node._kind,
        count,
        parents,
        _per_parent(node.sensitivity, parents, "the sensitivity"),
        _per_parent(node.specificity, parents, "the specificity"),
        _leak(node.leak),
        flat(output),
    )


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
    leak: ArrayLike | None = None
    output: ArrayLike | None = None
    _kind: ClassVar[_core.GateKind] = _core.GateKind.Count

    def _add_to(self, core: _core.Network, name: str, states: list[str]) -> None:
        _add_count(self, core, name, states, output=self.output)


@dataclass
class _Comparison(NodeKind):
    count: int
    parents: Parents
    sensitivity: Noise = 1.0
    specificity: Noise = 1.0
    leak: ArrayLike | None = None
    _kind: ClassVar[_core.GateKind]

    def _add_to(self, core: _core.Network, name: str, states: list[str]) -> None:
        _add_count(self, core, name, states, _whole(self.count, "the count"))


class Exactly(_Comparison):
    """True when the total of a `Count` with the same arguments is `count`."""

    _kind = _core.GateKind.Exactly


class AtLeast(_Comparison):
    """True when the total of a `Count` with the same arguments is `count` or more."""

    _kind = _core.GateKind.AtLeast


@dataclass
class Sum(NodeKind):
    """A sum with whole weights of either sign; the states are the totals, least to greatest.

    `terms` maps each parent to a weight, or to a list with an amount for each of its states; a
    list of parents weighs each by 1. A weight multiplies the state's name if all are whole numbers,
    and otherwise is added when the parent counts. `noise` maps parents to a matrix
    P(state read | real state), and `leak` is as in `Count`. With `thresholds` the node's state is
    how many of them the total reaches; `output` is a matrix P(state | total) from the least total.
    """

    terms: Mapping[Any, int | Sequence[int]] | Parents
    thresholds: Sequence[int] = ()
    noise: Mapping[str, ArrayLike] | None = None
    leak: ArrayLike | None = None
    output: ArrayLike | None = None

    def _add_to(self, core: _core.Network, name: str, states: list[str]) -> None:
        given = self.terms
        terms = list(given.items()) if hasattr(given, "items") else [(p, 1) for p in listed(given)]
        parents = [mention(parent) for parent, _ in terms]
        noise = dict(self.noise or {})
        _check_parents(noise, parents, "the noise")
        details = []
        for (parent, _), (_, weight) in zip(parents, terms, strict=True):
            misreading = flat(noise.get(parent))
            if isinstance(weight, Iterable):
                details.append((1, [_whole(each, "an amount") for each in weight], misreading))
            else:
                details.append((_whole(weight, "a weight"), [], misreading))
        thresholds = [_whole(threshold, "a threshold") for threshold in listed(self.thresholds)]
        leak, output = _leak(self.leak), flat(self.output)
        core.add_sum(name, states, parents, details, thresholds, leak, output)
