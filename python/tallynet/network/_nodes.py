"""What the kinds of node share, and the two that are plain tables."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from tallynet import _core
from tallynet._arrays import np

if TYPE_CHECKING:
    from numpy.typing import ArrayLike

Parent = str | tuple[str, Any]
"""A parent's name, alone or beside the state in which it counts."""

Parents = Iterable[Parent]

_SETS = (set, frozenset)


@dataclass
class NodeKind(ABC):
    """How a node depends on its parents. `states` names the node's states."""

    states: Iterable[object] | None = field(default=None, kw_only=True, repr=False)

    @abstractmethod
    def _add_to(self, core: _core.Network, name: str, states: list[str]) -> None:
        """Raises TypeError or ValueError for an argument of the wrong type."""


def listed(items: Iterable[Any]) -> list[Any]:
    """A list of names, from one name or many; a mapping gives its (name, value) pairs."""
    if type(items) is list:
        return list(items)
    if isinstance(items, str) or not isinstance(items, Iterable):
        return [items]
    return list(items.items() if isinstance(items, Mapping) else items)


def check_order(items: object, what: str) -> None:
    """Refuses a set, whose order changes from run to run, where the order gives numbers meaning."""
    if isinstance(items, _SETS) and len(items) > 1:
        raise TypeError(f"{what} need an order, so give a list, not a set")


def checked_name(name: object) -> str:
    if not isinstance(name, str):
        raise TypeError(f"a variable's name must be a string, not {name!r}")
    return name


def state_names(states: Iterable[object]) -> list[str]:
    check_order(states, "the states")
    names = (
        [*map(str, states)] if hasattr(states, "__iter__") and not isinstance(states, str) else []
    )
    if not names:
        raise TypeError(f"states must be a list of names, not {states!r}")
    return names


def mention(parent: Parent) -> tuple[str, Any]:
    """A parent as (name, counted state or None)."""
    if isinstance(parent, str):
        return parent, None
    if isinstance(parent, tuple | list) and len(parent) == 2:
        return checked_name(parent[0]), parent[1]
    raise TypeError(f"a parent must be a name or a (name, state) pair, not {parent!r}")


def pairs(mapping: Mapping[Any, Any], what: str) -> list[tuple[Any, Any]]:
    if not hasattr(mapping, "items"):
        raise TypeError(f"{what} must be a mapping with an entry for each parent")
    return list(mapping.items())


def flat(table: ArrayLike | None) -> list[float]:
    """A table's entries by rows; none for None."""
    if table is None:
        return []
    entries: list[float] = np.asarray(table, dtype=float).ravel().tolist()
    if not entries:
        raise ValueError("a table must not be empty")
    return entries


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
