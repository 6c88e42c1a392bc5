"""The names of a tensor's modes and the labels of their slices."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import repeat
from typing import Any, TypeVar, overload

import numpy as np
from numpy.typing import NDArray

from tallynet.errors import ModelError
from tallynet.tensor._labels import composed

Item = TypeVar("Item")


@dataclass(frozen=True, eq=False)
class Numbered(Sequence[str]):
    """The labels of a mode that has none: its slices' numbers, made on demand."""

    numbers: range

    def __len__(self) -> int:
        return len(self.numbers)

    @overload
    def __getitem__(self, at: int) -> str: ...
    @overload
    def __getitem__(self, at: slice) -> list[str]: ...
    def __getitem__(self, at: int | slice) -> str | list[str]:
        return list(map(str, self.numbers[at])) if isinstance(at, slice) else str(self.numbers[at])

    def __eq__(self, other: object) -> bool:
        if isinstance(other, Numbered):
            return self.numbers == other.numbers
        return isinstance(other, list) and len(other) == len(self) and other == self[:]


def listed(name: str, items: Iterable[Item]) -> list[Item]:
    if isinstance(items, Mapping) or not isinstance(items, Iterable):
        raise ModelError(f"{name} must be a list, not {items!r:.80}")
    return list(items)


def listed_labels(labels: Iterable[Iterable[object] | None]) -> list[Sequence[str] | None]:
    return [
        names
        if names is None or isinstance(names, Numbered)
        else list(map(str, listed("each mode's labels", names)))
        for names in listed("labels", labels)
    ]


class Axes:
    """What a tensor hands on to its factorisations: `shape`, `modes` and `labels`."""

    def __init__(
        self,
        shape: Sequence[int],
        modes: Iterable[object] | None = None,
        labels: Sequence[Sequence[str] | None] | None = None,
    ) -> None:
        """Takes over the lists of `labels`, without a look at each one."""
        self.shape = tuple(shape)
        order = len(self.shape)
        names = [f"mode{n}" for n in range(order)] if modes is None else listed("modes", modes)
        self.modes = list(map(str, names))
        given = [None] * order if labels is None else labels
        if len(self.modes) != order or len(set(self.modes)) != order:
            raise ModelError(
                f"a tensor of {order} modes needs {order} distinct names: {self.modes}"
            )
        if len(given) != order:
            raise ModelError(f"there are {len(given)} lists of labels for {order} modes")
        self._lookups: dict[int, dict[str, int]] = {}
        self.labels: list[Sequence[str]] = []
        for mode, size, texts in zip(self.modes, self.shape, given, strict=True):
            if texts is not None and len(texts) != size:
                raise ModelError(f"'{mode}' has {size} slices but {len(texts)} labels")
            self.labels.append(Numbered(range(size)) if texts is None else texts)

    def position(self, mode: str | int) -> int:
        """The number of a mode given by name or number."""
        if mode in self.modes:
            return self.modes.index(str(mode))
        if isinstance(mode, int | np.integer) and 0 <= mode < len(self.modes):
            return int(mode)
        raise ModelError(f"there is no mode {mode!r}; the modes are {self.modes}")

    def locate(self, cells: Any) -> NDArray[np.int64]:
        """Checked indices, a row a cell, of one cell, rows of cells or a DataFrame of labels.

        Outside a DataFrame, text is a label and an integer an index.
        """
        order = len(self.shape)
        if hasattr(cells, "columns"):
            from tallynet.tensor._frames import label_columns

            columns = enumerate(label_columns(cells, self.modes))
            return np.column_stack(
                [self._indices(mode, texts).take(codes) for mode, (codes, texts) in columns]
            )
        rows = np.atleast_2d(cells if isinstance(cells, np.ndarray) else np.array(cells, object))
        if rows.size == 0:
            return np.empty((0, order), dtype=np.int64)
        if rows.ndim != 2 or rows.shape[1] != order:
            raise ModelError(f"a cell has {order} indices or labels, one for each of {self.modes}")
        if rows.dtype.kind not in "iu":
            rows = np.column_stack([self._indices(*mode) for mode in enumerate(rows.T.tolist())])
        if any(x.min() < 0 or x.max() >= size for x, size in zip(rows.T, self.shape, strict=True)):
            row = int(np.argmax(((rows < 0) | (rows >= self.shape)).any(axis=1)))
            raise ModelError(f"row {row}: {rows[row].tolist()} is outside the shape {self.shape}")
        return rows.astype(np.int64, copy=False)

    def _lookup(self, mode: int) -> dict[str, int]:
        """The index of each label, or -1 if several slices have it."""
        if mode not in self._lookups:
            labels = composed(list(self.labels[mode]))
            lookup = dict(zip(labels, range(len(labels)), strict=True))
            if len(lookup) < len(labels):
                lookup |= {label: -1 for at, label in enumerate(labels) if lookup[label] != at}
            self._lookups[mode] = lookup
        return self._lookups[mode]

    def _indices(self, mode: int, keys: list[Any]) -> NDArray[Any]:
        kinds = set(map(type, keys))
        if kinds == {int}:
            return np.array(keys)
        if kinds <= {str}:
            found = np.fromiter(map(self._lookup(mode).get, keys, repeat(-1)), np.int64, len(keys))
            if found.min(initial=0) >= 0:
                return found
        return np.array([self._index(mode, key) for key in keys])

    def _index(self, mode: int, key: object) -> int:
        if isinstance(key, int | np.integer):
            return int(key)
        found = self._lookup(mode).get(composed([key])[0]) if isinstance(key, str) else None
        if found is None or found < 0:
            problem = "no slice" if found is None else "several slices"
            raise ModelError(f"'{self.modes[mode]}' has {problem} labelled {key!r}")
        return found

    def to_json(self) -> dict[str, Any]:
        return {"shape": self.shape, "modes": self.modes, "labels": list(map(_packed, self.labels))}

    @classmethod
    def from_json(cls, saved: dict[str, Any]) -> "Axes":
        modes = zip(saved["labels"], saved["shape"], strict=True)
        return cls(saved["shape"], saved["modes"], [_unpacked(*mode) for mode in modes])


def _packed(labels: Sequence[str]) -> int | str | Sequence[str]:
    """The first number, or the labels as lines, which load faster than a list, or else a list."""
    if isinstance(labels, Numbered):
        return labels.numbers.start
    lines = "\n".join(labels)
    return lines if lines.count("\n") == len(labels) - 1 else labels


def _unpacked(entry: Any, size: int) -> Sequence[str]:
    if isinstance(entry, int):
        return Numbered(range(entry, entry + size))
    return entry.split("\n") if isinstance(entry, str) else list(map(str, entry))


class Labelled:
    """A tensor, or a model of one."""

    axes: Axes

    @property
    def shape(self) -> tuple[int, ...]:
        return self.axes.shape

    @property
    def modes(self) -> list[str]:
        """The name of each mode."""
        return self.axes.modes

    @property
    def labels(self) -> list[Sequence[str]]:
        """For each mode, the label of each slice."""
        return self.axes.labels
