"""Turns what a user gives for a tensor's cells into labels. Importing this loads pandas."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from tallynet._support.columns import Coded, distinct, folded
from tallynet._support.tables import Table, read_table
from tallynet._support.tables._cells import filled
from tallynet.tensor._times import UNITS, TimeReader, on_clock

Binned = Mapping[str, tuple[str, str, bool | None, str | None]]


def source_columns(table: Table, modes: Sequence[str], bins: Binned) -> list[tuple[int, bool]]:
    """For each mode its column, and whether that holds times which have yet to be binned."""
    names = set(map(folded, table.names))
    raw = [m in bins and (folded(bins[m][0]) in names or folded(m) not in names) for m in modes]
    return [
        (table.position(bins[mode][0] if is_raw else mode), is_raw)
        for mode, is_raw in zip(modes, raw, strict=True)
    ]


def key_columns(cells: Any, modes: Sequence[str], bins: Binned) -> list[Coded]:
    """What a table or a file holds for each mode."""
    table = read_table(cells, expect=[*modes, *(column for column, *_ in bins.values())])
    sources, frame, columns = source_columns(table, modes, bins), table.whole(), []
    for mode, (at, is_raw) in zip(modes, sources, strict=True):
        if is_raw:
            _, unit, dayfirst, zone = bins[mode]
            times = TimeReader(table, dayfirst, zone).read(frame.iloc[:, at])
            codes, periods = distinct(pd.Series(UNITS[unit].number(times)))
            columns.append((codes, UNITS[unit].labels(np.array(periods, np.int64))))
        else:
            codes, values = filled(table, frame.iloc[:, at])
            used = np.bincount(codes, minlength=len(values)) > 0  # Categories may be unused.
            columns.append(((np.cumsum(used) - 1)[codes], [values[at] for at in used.nonzero()[0]]))
    return columns


def local_time(time: Any) -> np.datetime64:
    return np.datetime64(pd.Timestamp(time).tz_localize(None).to_datetime64(), "us")


def period_label(time: Any, unit: str, zone: str | None) -> str:
    return UNITS[unit].labels(UNITS[unit].number(on_clock([time], zone)))[0]
