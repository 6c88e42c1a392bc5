"""Names and parents as users give them. A wrong type raises TypeError or ValueError."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

Parent = str | tuple[str, Any]
"""A parent's name, alone or beside the state in which it counts."""

Parents = Iterable[Parent]

SETS = (set, frozenset)


def listed(items: Iterable[Any]) -> list[Any]:
    """A list of names, from one name or many; a mapping gives its (name, value) pairs."""
    if type(items) is list:
        return list(items)
    if isinstance(items, str) or not isinstance(items, Iterable):
        return [items]
    return list(items.items() if isinstance(items, Mapping) else items)


def check_order(items: object, what: str) -> None:
    """Refuses a set, whose order changes from run to run, where the order gives numbers meaning."""
    if isinstance(items, SETS) and len(items) > 1:
        raise TypeError(f"{what} need an order, so give a list, not a set")


def checked_name(name: object) -> str:
    if not isinstance(name, str):
        raise TypeError(f"a variable's name must be a string, not {name!r}")
    if not name.isascii():
        name.encode()  # Refuses half a surrogate pair.
    return name


def state_names(states: Iterable[object]) -> list[str]:
    check_order(states, "the states")
    names = (
        [*map(str, states)] if hasattr(states, "__iter__") and not isinstance(states, str) else []
    )
    if not names:
        raise TypeError(f"states must be a list of names, not {states!r}")
    return names


def parent_and_state(parent: Parent) -> tuple[str, Any]:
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


def read_only(copy: NDArray[np.float64]) -> NDArray[np.float64]:
    """Writing into a copy would look like an edit and change nothing, so it is made to fail."""
    copy.setflags(write=False)
    return copy
