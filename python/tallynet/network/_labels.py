"""The one place where a user's numbers are laid out in the order of the states.

Numbers that have labels go by them, and all others must have exactly the right shape. Every fault
is a ValueError or a TypeError, to which the caller adds the name of the node or the variable.
"""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tallynet import _core
from tallynet._support.views import listing
from tallynet.network._arguments import SETS


@dataclass
class Axis:
    """Without `states` an axis may have any length, and labels along it become its states."""

    name: str
    states: _core.States | None
    may_omit: bool = False  # A state that no label names gets 0, as in a distribution.


class _Unlabelled(NamedTuple):
    """An item of a plain list inside something labelled."""

    position: int
    length: int


class _Level(NamedTuple):
    """Along one axis, number i has the label `labels[codes[i]]`."""

    name: object
    labels: list[Any]
    codes: NDArray[np.intp]


def has_labels(values: object) -> bool:
    """Whether this is or holds a dict, a Series, a frame, an xarray or a named tuple."""
    if type(values) is list or type(values) is tuple:
        if not values or isinstance(values[0], float):
            return False
        return any(map(has_labels, values)) or (hasattr(values[0], "name") and _are_named(values))
    if isinstance(values, (np.ndarray, np.number, float, int)):
        return False
    return any(hasattr(values, mark) for mark in ("keys", "columns", "dims", "_asdict"))


def _name(row: object) -> Any:
    """A Series without a name has None in pandas, and "" in Polars."""
    name = getattr(row, "name", None)
    return None if name == "" else name


def _are_named(rows: Iterable[object]) -> bool:
    """Whether names tell the Series in a list apart. Those of value_counts all have one name."""
    return len(set(map(_name, rows))) > 1


def is_plain(values: object) -> bool:
    """Whether the numbers are in order and have no labels."""
    return type(values) is np.ndarray or not (has_labels(values) or isinstance(values, SETS))


def by_label(
    values: Any,
    axes: Sequence[Axis],
    what: str,
    is_variable: Callable[[str], bool] = lambda name: False,
) -> NDArray[np.float64]:
    """An array with these axes, from an array, a dict, a Series or a DataFrame.

    The levels of an index go to the axes of the same names, and the rest in order, rows before
    columns. So do nested dicts and tuples as keys. A level named after some other variable, as
    `is_variable` tells, is refused.
    """
    if not has_labels(values):
        return _of_shape(values, axes, what)
    if hasattr(values, "dims"):  # From xarray.
        values = values.to_series()
    if hasattr(values, "index") and hasattr(values, "to_numpy"):
        levels, numbers = _pandas_levels(values, len(axes))
    else:
        levels, numbers = _nested_levels(values, what)
    if len(levels) != len(axes):
        names = listing([repr(axis.name) for axis in axes])
        raise ValueError(
            f"{what} has {len(levels)} levels of labels but needs one each for {names}"
        )
    levels = _in_order_of_axes(levels, axes, what, is_variable)
    found = [_positions(level, axis, what) for level, axis in zip(levels, axes, strict=True)]
    return _filled([at for at, _ in found], [size for _, size in found], numbers, axes, what)


def _of_shape(values: Any, axes: Sequence[Axis], what: str) -> NDArray[np.float64]:
    """Numbers without labels, checked against the lengths of the axes."""
    if isinstance(values, SETS):
        raise TypeError(f"{what} needs an order or labels, so give a list or a dict, not a set")
    array = np.asarray(values, dtype=float)
    free = array.shape[-1] if array.ndim else 2
    given = array.shape if array.ndim == len(axes) else [free] * len(axes)
    needed = tuple(
        n if a.states is None else len(a.states) for a, n in zip(axes, given, strict=True)
    )
    if array.shape != needed:
        names = listing([repr(axis.name) for axis in axes])
        lengths = ", ".join("any" if a.states is None else str(len(a.states)) for a in axes)
        raise ValueError(f"{what} has shape {array.shape} but needs ({lengths}), for {names}")
    if array.size == 0:
        raise ValueError(f"{what} must not be empty")
    return array


def _pandas_levels(table: Any, axes: int) -> tuple[list[_Level], NDArray[np.float64]]:
    numbers = table.to_numpy(dtype=float, na_value=np.nan)
    indexes = list(zip(table.axes, np.indices(numbers.shape), strict=True))
    # A frame's only column, or its only row, may have a label that names no axis.
    if numbers.ndim == 2:
        for spare in (1, 0) if table.columns.name is None else (0, 1):
            if numbers.shape[spare] == 1 and table.axes[1 - spare].nlevels == axes:
                del indexes[spare]
                break
    levels = []
    for index, places in indexes:
        for depth, name in enumerate(index.names):
            level = index.get_level_values(depth)
            codes, labels = level.factorize(sort=level.dtype == "category", use_na_sentinel=False)
            levels.append(_Level(name, list(labels), codes[places.ravel()]))
    return levels, numbers.ravel()


def _entries(values: Any, key: tuple[Any, ...]) -> Iterator[tuple[tuple[Any, ...], float]]:
    """Each number in nested dicts and lists, with the labels that lead to it."""
    if hasattr(values, "dims"):  # From xarray.
        values = values.to_series()
    if hasattr(values, "columns") or getattr(getattr(values, "index", None), "nlevels", 1) > 1:
        raise TypeError("a frame cannot stand inside a dict or a list; give one frame for it all")
    if hasattr(values, "_asdict"):  # A named tuple.
        values = values._asdict()
    if hasattr(values, "items"):
        items = values.items()
    elif isinstance(values, list | tuple) or np.ndim(values) > 0:
        names = map(_name, values) if _are_named(values) else [None] * len(values)
        items = [
            ((_Unlabelled(position, len(values)),) if name is None else name, inner)
            for position, (name, inner) in enumerate(zip(names, values, strict=True))
        ]
    else:
        yield key, float(values)
        return
    for label, inner in items:
        yield from _entries(inner, key + (label if isinstance(label, tuple) else (label,)))


def _nested_levels(values: Any, what: str) -> tuple[list[_Level], NDArray[np.float64]]:
    if hasattr(values, "columns"):  # A table of Polars or Arrow has labels only on its columns.
        names = getattr(values, "column_names", values.columns)
        values = [dict(zip(names, row, strict=True)) for row in np.asarray(values)]
    entries = list(_entries(values, ()))
    if len({len(key) for key, _ in entries}) > 1:
        raise ValueError(f"the numbers of {what} do not all have the same number of labels")
    levels = []
    for labels in zip(*(key for key, _ in entries), strict=True):
        known: dict[Any, int] = {}
        codes = [known.setdefault(label, len(known)) for label in labels]
        levels.append(_Level(None, list(known), np.array(codes)))
    return levels, np.array([number for _, number in entries])


def _in_order_of_axes(
    levels: list[_Level], axes: Sequence[Axis], what: str, is_variable: Callable[[str], bool]
) -> list[_Level]:
    names = [axis.name for axis in axes]
    named = {str(level.name): level for level in levels if level.name is not None}
    matched = {name: named[name] for name in names if name in named}
    spare = [level for level in levels if not any(level is other for other in matched.values())]
    ordered = [matched.get(name) or spare.pop(0) for name in names]
    # pandas itself calls the levels of a crosstab of arrays row_0, row_1 and col_0.
    foreign = [
        str(level.name)
        for level, axis in zip(ordered, axes, strict=True)
        if level.name is not None and axis.name not in matched and not axis.may_omit
        if not str(level.name).startswith(("row_", "col_"))
    ]
    if len(foreign) > 1 or any(map(is_variable, foreign)):
        raise ValueError(
            f"{what} is labelled by {listing([*map(repr, foreign)])} but is over "
            f"{listing([*map(repr, names)])}; rename its levels with rename_axis"
        )
    return ordered


def _states_named_by(labels: Iterable[Any]) -> _core.States:
    """The states that labels name. Words keep their order.

    Numbers, Booleans and intervals are sorted, because value_counts orders them by frequency.
    """
    distinct = list(labels)
    if not any(isinstance(label, str) for label in distinct):
        distinct.sort()
    elif {*map(str, distinct)} == {*map(str, range(len(distinct)))}:
        distinct.sort(key=int)
    return _core.States([*map(str, distinct)])


def _positions(level: _Level, axis: Axis, what: str) -> tuple[NDArray[np.intp], int]:
    """Where each number goes along an axis, and the length of the axis."""
    plain = [label for label in level.labels if isinstance(label, _Unlabelled)]
    if axis.states is None and not plain:
        axis.states = _states_named_by(level.labels)
    states = axis.states
    size = plain[0].length if states is None else len(states)

    def position(label: Any) -> int:
        if isinstance(label, _Unlabelled):
            if label.length == size:
                return label.position
            raise ValueError(f"{what} has {label.length} numbers where {axis.name!r} needs {size}")
        if states is None:
            raise ValueError(f"{what} labels {axis.name!r} only in part; name its states")
        if (state := states.find(label)) < 0:
            raise ValueError(
                f"{what} has the label {label!r}, which is no state of {axis.name!r} (it has "
                f"{listing([*map(repr, states.names())])}); to go by position, give a plain array"
            )
        return state

    return np.array([*map(position, level.labels)], dtype=np.intp)[level.codes], size


def _filled(
    positions: list[NDArray[np.intp]],
    shape: list[int],
    numbers: NDArray[np.float64],
    axes: Sequence[Axis],
    what: str,
) -> NDArray[np.float64]:
    """The array of these numbers. Refuses an entry that is given twice, or needed and missing."""

    def spelled(kept: Sequence[int], place: int) -> str:
        parts = []
        for at, state in zip(kept, np.unravel_index(place, [shape[k] for k in kept]), strict=True):
            states = axes[at].states
            parts.append(f"{axes[at].name}={state if states is None else states.names()[state]}")
        return ", ".join(parts)

    if numbers.size == 0:
        raise ValueError(f"{what} must not be empty")
    places, counts = np.unique(np.ravel_multi_index(positions, shape), return_counts=True)
    if counts.max() > 1:
        raise ValueError(f"{what} gives {spelled(range(len(axes)), places[counts.argmax()])} twice")
    if needed := [at for at, axis in enumerate(axes) if not axis.may_omit]:
        sizes = [shape[at] for at in needed]
        given = np.unique(np.ravel_multi_index([positions[at] for at in needed], sizes))
        if len(given) < math.prod(sizes):
            first_gap = np.count_nonzero(given == np.arange(len(given)))
            raise ValueError(f"{what} has nothing for {spelled(needed, int(first_gap))}")
    array = np.zeros(shape)
    array[tuple(positions)] = numbers
    return array
