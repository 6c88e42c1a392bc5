"""Tensors from tables of events, a row an event."""

import itertools
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from tallynet import _core
from tallynet._support.columns import distinct, folded
from tallynet._support.tables import Table, fault_at, filled, numbers, spelled
from tallynet._support.times import are_clocks
from tallynet.errors import ModelError
from tallynet.tensor._axes import Axes, listed
from tallynet.tensor._clock import TimeReader, checked_zone
from tallynet.tensor._labels import are_raw_times, sorted_labels
from tallynet.tensor._periods import UNITS, Bin
from tallynet.tensor._roles import Mode, checked_bins, choose_modes, count_column, refuse_totals
from tallynet.tensor._sparse import SparseTensor

Bins = Mapping[Any, str | Sequence[str]]

# Repeated cells are added up this often, so a long log needs the memory of its tensor only.
_ROWS_AT_ONCE = 1 << 23
_CELLS_AT_ONCE = 1 << 21


def listed_columns(columns: Sequence[Any] | None) -> list[Any] | None:
    if isinstance(columns, str):
        raise ModelError(f"columns is a list of names, not the one text '{columns}'")
    return None if columns is None else listed("columns", columns)


def _counts_in(table: Table, column: "pd.Series[Any]", decimal: str | None) -> NDArray[np.float64]:
    counts = numbers(table, column, decimal, "name the mark, as in decimal='.' (--decimal)")
    if (unfit := (counts != 0) & ~((counts >= 1e-50) & (counts <= 1e50))).any():
        cell = column.iloc[int(np.argmax(unfit))]
        cause = f"a count must be finite and not negative (0, or from 1e-50 to 1e50), not '{cell}'"
        raise fault_at(table, column, unfit, cause)
    return counts


class _Slices:
    """Numbers one mode's values as they come, and puts them in order at the end."""

    def __init__(self, mode: Mode, column: "pd.Series[Any]") -> None:
        self.mode = mode
        self.is_declared = isinstance(column.dtype, pd.CategoricalDtype)
        self.values: list[Any] = []
        self._numbers: dict[Any, int] = {}

    def add(self, codes: NDArray[Any], values: list[Any]) -> NDArray[np.int32]:
        if not self.values:  # Most tables come in one frame, and need no dict.
            self.values = values
            return codes.astype(np.int32, copy=False)
        known = self._numbers = self._numbers or dict(zip(self.values, itertools.count()))
        new = [value for value in values if value not in known]
        known.update(zip(new, itertools.count(len(self.values))))
        self.values += new
        return np.fromiter(map(known.__getitem__, values), np.int32).take(codes)

    def in_order(self, dayfirst: bool | None, like: Axes | None) -> tuple[NDArray[Any], list[str]]:
        """The final place of each number, and the labels."""
        values = self.values
        if self.mode.unit is not None:
            unit, periods = UNITS[self.mode.unit], np.array(values, np.int64)
            span = unit.span(periods)
            return np.searchsorted(span, periods), unit.labels(span)
        if like is not None and not all(isinstance(value, str) for value in values):
            # The number 501 finds the label "00501", which the text "501" would not.
            mode, texts = like.position(self.mode.name), spelled(values)
            found = zip(texts, like.indices_of(mode, values).tolist(), strict=True)
            respelled = [text if at < 0 else like.labels[mode][at] for text, at in found]
            values = values if respelled == texts else respelled
        if self.is_declared:
            return distinct(spelled(values))  # 1 and "1" are one label.
        return sorted_labels(values, dayfirst)


class _Cells:
    """The cells read so far."""

    def __init__(self) -> None:
        self._indices: list[list[NDArray[np.int32]]] = []
        self._counts: list[NDArray[np.float64]] = []
        self._most_rows = _ROWS_AT_ONCE

    def add(self, indices: list[NDArray[np.int32]], counts: NDArray[np.float64]) -> None:
        self._indices.append(indices)
        self._counts.append(counts)
        if len(self._counts) > 1 and sum(map(len, self._counts)) > self._most_rows:
            columns, counts = self.joined()
            total = _core.SparseTensor(columns, counts, [int(c.max()) + 1 for c in columns])
            self._indices = [list(total.indices.reshape(-1, len(columns)).T)]
            self._counts = [total.values]
            self._most_rows = max(_ROWS_AT_ONCE, 3 * len(total.values))

    def joined(self) -> tuple[list[NDArray[np.int32]], NDArray[np.float64]]:
        columns = zip(*self._indices, strict=True)
        return list(map(np.concatenate, columns)), np.concatenate(self._counts)


def from_events(
    table: Table,
    columns: Sequence[Any] | None = None,
    count: Any = None,
    bins: Bins | None = None,
    dayfirst: bool | None = None,
    decimal: str | None = None,
    timezone: str | None = None,
) -> SparseTensor:
    if dayfirst not in (None, True, False):
        raise ModelError(f"dayfirst must be True, False or None, not {dayfirst!r}")
    named = None if columns is None else list(map(table.position, columns))
    counted = count_column(table, count, named)
    modes = choose_modes(table, named, counted, checked_bins(bins))
    zone = checked_zone(timezone)
    readers = {
        at: TimeReader(table, Bin(str(table.names[at]), unit, dayfirst, zone))
        for _, at, unit in modes
        if unit
    }
    return add_up(table, modes, counted, readers, dayfirst, decimal)


def _gathered(table: Table) -> Iterator[pd.DataFrame]:
    """Joins small frames, since each frame's distinct labels must be looked up one by one."""
    frames: list[pd.DataFrame] = []
    for frame in table:
        frames.append(frame)
        if sum(part.size for part in frames) >= _CELLS_AT_ONCE:
            yield pd.concat(frames)
            frames = []
    if frames:
        yield pd.concat(frames)


def add_up(
    table: Table,
    modes: list[Mode],
    counted: int | None,
    readers: dict[int, TimeReader],
    dayfirst: bool | None = None,
    decimal: str | None = None,
    like: Axes | None = None,
) -> SparseTensor:
    """`readers` are by column. A value that stands for a label of `like` is spelled as there."""
    if table.path is not None and not len(table.first):
        raise table.fault("the table has no rows", 0)
    slices = [_Slices(mode, table.first.iloc[:, mode.column]) for mode in modes]
    cells = _Cells()
    for frame in _gathered(table) if table.is_text else table:
        counts = np.ones(len(frame))
        if counted is not None:
            counts = _counts_in(table, frame.iloc[:, counted], decimal)
        times = {at: reader.read(frame.iloc[:, at]) for at, reader in readers.items()}
        indices = []
        for (name, at, unit), known in zip(modes, slices, strict=True):
            if unit is not None:
                if unit not in ("minute", "hour", "hour_of_day") and are_clocks(times[at]):
                    raise table.fault(f"{table.names[at]!r} has no dates to give a {unit}")
                codes, values = distinct(pd.Series(UNITS[unit].number(times[at])))
            else:
                codes, values = filled(table, frame.iloc[:, at])
                events = max(counts.sum(), len(frame))
                if not (known.values or known.is_declared) and are_raw_times(values, events):
                    raise table.fault(
                        f"{name!r} holds timestamps, each of which would be a slice; group them, "
                        f"as with bins={{{name!r}: 'day'}} (--bin {name}=day)"
                    )
            indices.append(known.add(codes, values))
        cells.add(indices, counts)
    places, labels = zip(*(known.in_order(dayfirst, like) for known in slices), strict=True)
    binned = {name: readers[at].bin(unit) for name, at, unit in modes if unit}
    uncounted = "" if "count" in map(folded, table.names) else None
    count = uncounted if counted is None else str(table.names[counted])
    axes = Axes(list(map(len, labels)), [mode.name for mode in modes], labels, binned, count)
    indices, counts = cells.joined()
    final = [place.take(column) for place, column in zip(places, indices, strict=True)]
    tensor = SparseTensor._from_columns(axes, final, None if (counts == 1).all() else counts)
    if counted is not None:
        refuse_totals(table, tensor)
    return tensor
