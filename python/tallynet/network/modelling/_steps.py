"""Reads the steps of a sequence, and checks that they are in the order of time."""

import os
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from tallynet import _core
from tallynet._support.columns import NUMBER, folded, is_table
from tallynet._support.times import in_utc, readings
from tallynet.errors import ModelError
from tallynet.network.cases._encoding import encode_table
from tallynet.network.cases._rows import Cases

# As pandas' infer_dtype calls them.
_KINDS_OF_TIME = ("datetime64", "datetime", "date", "time", "period", "timedelta64", "timedelta")
# Only its name tells that a column of plain numbers holds times.
_NAMES_OF_TIME = {"t", "time", "timestamp", "step", "period", "date"}
_NAMES_OF_TIME |= {"year", "quarter", "month", "week", "day", "hour", "minute", "second"}


def read_sequences(core: _core.Model, given: Any, options: dict[str, Any]) -> list[Cases]:
    """One table of steps, or a list of them. Takes the options for reading out of `options`."""
    is_one = isinstance(given, str | os.PathLike | Mapping) or is_table(given)
    tables = [given] if is_one else list(given)
    if tables and all(map(_is_one_step, tables)):
        tables = [tables]
    reading = _take_reading_options(options)
    return [read_steps(core, table, dict(reading)) for table in tables]


def read_steps(core: _core.Model, steps: Any, options: dict[str, Any]) -> Cases:
    """A full table of states. Takes the options for reading out of `options`."""
    cases = encode_table(core, steps, are_steps=True, **_take_reading_options(options))
    _check_times(cases)
    return cases.full()


def _take_reading_options(options: dict[str, Any]) -> dict[str, Any]:
    return {key: options.pop(key) for key in ("carry", "separator", "encoding") if key in options}


def _is_one_step(item: object) -> bool:
    """Whether this is a dict of states, and not a dict of columns."""
    return isinstance(item, Mapping) and not any(np.ndim(cell) for cell in item.values())


def _check_times(cases: Cases) -> None:
    """If the index or the extra columns hold times, one must rise, and no two rows may share all.

    One is enough, because an hour falls at midnight while the date rises.
    """
    columns = list(cases.extra)
    if (index := cases.row_labels) is not None:
        columns += [
            (n or "the index", index.get_level_values(i)) for i, n in enumerate(index.names)
        ]
    found = [(str(name), _as_times(name, cells)) for name, cells in columns]
    found = [(name, ways) for name, ways in found if ways and ways[0].nunique() > 1]
    if not found:
        return
    if not any(times.is_monotonic_increasing for _, ways in found for times in ways):
        fault = "do not rise"
    elif pd.concat([ways[0] for _, ways in found], axis=1, join="inner").duplicated().any():
        fault = "repeat"
    else:
        return
    raise ModelError(
        f"the steps' times {fault} in {', '.join(name for name, _ in found)}; sort the rows, as "
        "with sort_index or sort_values, and give each sequence its own table. If they are one "
        "sequence in order, add a column named step that counts them"
    )


def _as_times(name: object, cells: Any) -> list["pd.Series[Any]"]:
    """Each way to read a column as times, without its gaps: 01/02/2024 has two, and a word none."""
    column = pd.Series(getattr(cells, "array", cells)).dropna()
    if column.dtype == "category":
        column = column.astype(column.cat.categories.dtype)
    kind = pd.api.types.infer_dtype(column)
    if kind in _KINDS_OF_TIME:
        return [column]
    if kind == "string":
        column = column[column != ""]
    if len(column) and NUMBER.fullmatch(str(column.iloc[0]).strip()):
        is_time = folded(name) in _NAMES_OF_TIME
        return [pd.to_numeric(column, errors="coerce").dropna()] if is_time else []
    if kind != "string":
        return []
    ways, offsets = readings([text.strip() for text in column])
    # A way that fails on more cells than another is not how they were meant.
    times = [pd.Series(in_utc(way, offsets), column.index).dropna() for way in ways.values()]
    return [way for way in times if len(way) == max(map(len, times))]
