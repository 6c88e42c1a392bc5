"""The names of a tensor's modes and the labels of their slices."""

import re
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import date, datetime
from itertools import repeat
from numbers import Real
from typing import Any, TypeVar, overload

import numpy as np
from numpy.typing import NDArray

from tallynet._support.columns import NUMBER, as_labels
from tallynet.errors import ModelError
from tallynet.tensor._periods import Bin

Item = TypeVar("Item")

_UNSEEN, _SEVERAL = -1, -2
# One gap makes pandas turn a column of whole numbers into floats, and then save 19 as 19.0.
_WHOLE = re.compile(r"(-?[0-9]{1,15})(\.0)?")
_ISO_TIME = re.compile(r"[0-9]{4}-[0-9]{2}-[0-9]{2}([T ][0-9:.]+)?")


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


def told_apart(modes: list[Any]) -> list[Any]:
    """Numbers the names that several modes share: word and word become word1 and word2."""
    return [name if modes.count(name) == 1 else f"{name}{n}" for n, name in enumerate(modes, 1)]


def listed_labels(labels: Iterable[Iterable[object] | None]) -> list[Sequence[str] | None]:
    return [
        names
        if names is None or isinstance(names, Numbered)
        else list(map(str, listed("each mode's labels", names)))
        for names in listed("labels", labels)
    ]


class Axes:
    """What a tensor hands on to its factorisations: `shape`, `modes`, `labels` and `bins`."""

    bins: Mapping[str, Bin] = {}
    count: str | None = None
    """The column that the counts were read from, so that later events are read alike.

    It is empty if the table had a column named "count" that did not hold the counts.
    """

    def __init__(
        self,
        shape: Sequence[int],
        modes: Iterable[object] | None = None,
        labels: Sequence[Sequence[str] | None] | None = None,
        bins: Mapping[str, Bin] | None = None,
        count: str | None = None,
    ) -> None:
        """The lists in `labels` are neither copied nor checked, since they may be very long."""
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
        self.bins, self.count = dict(bins or {}), count
        self._lookups: dict[tuple[int, type], dict[Any, int]] = {}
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

    def times(self, mode: str | int) -> NDArray[np.datetime64] | None:
        """When each slice of the mode starts, if its labels are times."""
        from tallynet.tensor._labels import times_of

        at = self.position(mode)
        binned = self.bins.get(self.modes[at])
        if binned is not None and binned.unit == "year":
            return np.array(self.labels[at], "M8[Y]").astype("M8[us]")
        return times_of(self.labels[at])

    def indices_of(self, mode: str | int, labels: Iterable[Any]) -> NDArray[np.int64]:
        """The index of each label, or -1. A number, time or Boolean also finds other spellings."""
        at, keys = self.position(mode), list(labels)
        own = self.labels[at]
        if isinstance(own, Numbered):  # There may be billions, so they are not listed.
            return np.array([_numbered_index(own.numbers, key) for key in keys], np.int64)
        texts = as_labels(keys)
        found = np.fromiter(map(self._lookup(at, str).get, texts, repeat(_UNSEEN)), np.int64)
        for row in np.flatnonzero(found < 0).tolist():
            found[row] = self._by_value(at, keys[row], int(found[row]))
        return found

    def _by_value(self, mode: int, key: Any, found: int) -> int:
        """The index of a key whose text `found` no label, or several."""
        if found == _SEVERAL and self.labels[mode].count(key) == 1:
            return self.labels[mode].index(key)
        key = key.strip() if isinstance(key, str) else key
        if found == _UNSEEN and isinstance(key, Real) and not isinstance(key, bool):
            found = self._lookup(mode, float).get(key, _UNSEEN)
        elif found == _UNSEEN and isinstance(key, date | np.datetime64):
            found = self._index_of_time(mode, key)
        elif found == _UNSEEN and isinstance(key, str) and _ISO_TIME.fullmatch(key):
            with suppress(ValueError):
                found = self._lookup(mode, date).get(datetime.fromisoformat(key), _UNSEEN)
        elif found == _UNSEEN:
            texts = self._lookup(mode, str)
            found = next((texts[text] for text in _respelled(str(key)) if text in texts), _UNSEEN)
        if found == _SEVERAL:
            raise ModelError(f"'{self.modes[mode]}' has several slices labelled {key!r}")
        return found

    def _index_of_time(self, mode: int, time: date | np.datetime64) -> int:
        import pandas as pd

        from tallynet.tensor._clock import period_label

        if binned := self.bins.get(self.modes[mode]):
            return self._lookup(mode, str).get(period_label(time, binned), _UNSEEN)
        return self._lookup(mode, date).get(pd.Timestamp(time).tz_localize(None), _UNSEEN)

    def _lookup(self, mode: int, kind: type) -> dict[Any, int]:
        """The index of each label, read as text, as a number or as a time."""
        if (mode, kind) not in self._lookups:
            keys: list[Any] = as_labels(self.labels[mode])
            if kind is float:
                keys = list(map(_number, keys))
            elif kind is date:
                keys = [] if (times := self.times(mode)) is None else times.tolist()
            lookup = dict(zip(keys, range(len(keys)), strict=True))
            if len(lookup) < len(keys):
                lookup |= {key: _SEVERAL for at, key in enumerate(keys) if lookup[key] != at}
            self._lookups[mode, kind] = lookup
        return self._lookups[mode, kind]

    def to_json(self) -> dict[str, Any]:
        labels = list(map(_packed, self.labels))
        origin = {"bins": self.bins, "count": self.count}
        return {"shape": self.shape, "modes": self.modes, "labels": labels, **origin}

    @classmethod
    def from_json(cls, saved: dict[str, Any]) -> "Axes":
        modes = zip(saved["labels"], saved["shape"], strict=True)
        bins = {mode: Bin(*fields) for mode, fields in saved.get("bins", {}).items()}
        labels = [_unpacked(*mode) for mode in modes]
        return cls(saved["shape"], saved["modes"], labels, bins, saved.get("count"))


def _number(label: str) -> float | None:
    """A long id is kept whole, since a float would round it to its neighbours."""
    if not NUMBER.fullmatch(label):
        return None
    return int(label) if label.isdigit() and len(label) < 100 else float(label)


def _respelled(text: str) -> list[str]:
    """How other programs save the same whole number or Boolean."""
    if whole := _WHOLE.fullmatch(text):
        return [whole[1], f"{whole[1]}.0"]
    return [text.lower(), text.title(), text.upper()] if text.lower() in ("true", "false") else []


def _numbered_index(numbers: range, key: Any) -> int:
    whole = _WHOLE.fullmatch(str(key).strip())
    return numbers.index(int(whole[1])) if whole and int(whole[1]) in numbers else _UNSEEN


def _packed(labels: Sequence[str]) -> int | str | Sequence[str]:
    """How labels are saved: numbers as the first of them, and others as lines of one text.

    That loads faster than a list, which is needed only if a label holds a line break.
    """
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
