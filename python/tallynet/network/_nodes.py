"""The base of the kinds of node, and the two that are plain tables."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from tallynet import _core
from tallynet._arrays import np
from tallynet.network._arguments import check_order, checked_name, listed

if TYPE_CHECKING:
    from numpy.typing import ArrayLike


@dataclass
class NodeKind(ABC):
    """How a node depends on its parents. `states` names the node's states."""

    states: Iterable[object] | None = field(default=None, kw_only=True, repr=False)

    @abstractmethod
    def _add_to(self, core: _core.Network, name: str, states: list[str]) -> None:
        """Raises TypeError or ValueError for an argument of the wrong type."""


@dataclass
class Bernoulli(NodeKind):
    """A root with two states. `probability` is that of its true state, or else of its second."""

    probability: float

    def _add_to(self, core: _core.Network, name: str, states: list[str]) -> None:
        core.add_bernoulli(name, states, float(self.probability))


@dataclass
class Table(NodeKind):
    """P(node | parents), with an axis for each parent in order and then one for the node.

    A matrix with a row for each joint state of the parents, the last varying fastest, works too.
    """

    values: ArrayLike
    parents: Iterable[str] = ()

    def _add_to(self, core: _core.Network, name: str, states: list[str]) -> None:
        check_order(self.parents, "the parents")
        parents = [*map(checked_name, listed(self.parents))]
        core.add_table(name, states, parents, np.asarray(self.values, dtype=float))
