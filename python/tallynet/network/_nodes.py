"""The base of the kinds of node, the plain tables, and decisions and utilities."""

import math
from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from tallynet import _core
from tallynet.network._arguments import check_order, checked_name, listed
from tallynet.network._labels import Axis, by_label, has_labels

Numbers = ArrayLike | Mapping[Any, Any]
"""An array in the order of the states, or a dict, Series or DataFrame labelled by them."""


class NodeDraft:
    """A node in the making. If it has no `states`, labelled numbers give it theirs."""

    __slots__ = ("core", "name", "states")

    def __init__(self, core: _core.Network, name: str, states: _core.States | None) -> None:
        self.core = core
        self.name = name
        self.states = states

    def axis(self, parent: str) -> Axis:
        return Axis(parent, self.core.parent_states(self.name, parent))

    def numbers(self, values: Numbers, axes: list[Axis], what: str) -> NDArray[np.float64]:
        return by_label(values, axes, what, lambda name: self.core.find(name) >= 0)

    def distributions(self, values: Numbers, axes: list[Axis], what: str) -> NDArray[np.float64]:
        """Numbers over these axes and then over the node's own states."""
        own = Axis(self.name, self.states, may_omit=True)
        array = self.numbers(values, [*axes, own], what)
        self.states = own.states
        return array


@dataclass
class NodeKind(ABC):
    """How a node depends on its parents.

    `states` names the node's states. `on` is the state in which it is on, and in which its children
    count it; by default that is its true state.
    """

    states: Iterable[object] | None = field(default=None, kw_only=True, repr=False)
    on: object = field(default=None, kw_only=True, repr=False)

    @abstractmethod
    def _to_core(self, draft: NodeDraft) -> _core.Kind:
        """Raises TypeError or ValueError for an argument of the wrong type or shape."""


def ordered_parents(parents: Iterable[str]) -> list[str]:
    check_order(parents, "the parents")
    return [*map(checked_name, listed(parents))]


@dataclass
class Bernoulli(NodeKind):
    """A root with two states. `probability` is that of being on."""

    probability: float

    def _to_core(self, draft: NodeDraft) -> _core.Kind:
        return _core.Kind.bernoulli(float(self.probability))


@dataclass
class Table(NodeKind):
    """P(node | parents), with an axis for each parent in order and then one for the node.

    A matrix with a row for each joint state of the parents, the last varying fastest, works too.
    A dict, Series or DataFrame is matched by its labels.
    """

    values: Numbers
    parents: Iterable[str] = ()

    def _to_core(self, draft: NodeDraft) -> _core.Kind:
        parents = ordered_parents(self.parents)
        axes = [*map(draft.axis, parents)]
        return _core.Kind.table(draft.distributions(self.values, axes, "the table"), parents)


@dataclass
class Decision(NodeKind):
    """A choice among its states, made knowing the states of its parents.

    Ordinary queries take the choice as evidence; without that, all choices are equally likely.
    """

    parents: Iterable[str] = ()

    def _to_core(self, draft: NodeDraft) -> _core.Kind:
        return _core.Kind.decision(ordered_parents(self.parents))


@dataclass
class Utility(NodeKind):
    """What each joint state of the parents is worth, with an axis for each parent in order.

    A flat list, the last parent varying fastest, works too, and so do labels as in `Table`. A
    utility is no variable: it has no states or children, and ordinary queries ignore it.
    """

    values: Numbers
    parents: Iterable[str] = ()

    def _to_core(self, draft: NodeDraft) -> _core.Kind:
        parents, values = ordered_parents(self.parents), self.values
        axes = [*map(draft.axis, parents)]
        sizes = [len(axis.states or ()) for axis in axes]
        if not has_labels(values) and np.asarray(values).shape == (math.prod(sizes),):
            values = np.asarray(values).reshape(sizes)
        return _core.Kind.utility(draft.numbers(values, axes, "the utility"), parents)
