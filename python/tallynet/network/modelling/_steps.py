"""Reads the steps of a sequence, and checks that they are in the order of time."""

import os
from collections.abc import Mapping
from typing import Any, NamedTuple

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


class _Times(NamedTuple):
    name: str
    ways: list["pd.Series[Any]"]
    """The times by row, for each way to read the column: 01/02/2024 has two."""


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
    cases = encode_table(core, steps, are_steps=True, **_take_reading_options(options)).full()
    if columns := _columns_of_times(cases):
        _check_all_are_steps(cases, columns)
        _check_order(columns)
    return cases


def _take_reading_options(options: dict[str, Any]) -> dict[str, Any]:
    return {key: options.pop(key) for key in ("carry", "separator", "encoding") if key in options}


def _is_one_step(item: object) -> bool:
    """Whether this is a dict of states, and not a dict of columns."""
    return isinstance(item, Mapping) and not any(np.ndim(cell) for cell in item.values())


def _columns_of_times(cases: Cases) -> list[_Times]:
    """The extra columns and the levels of the index that mostly hold times, and not just one."""
    columns = list(cases.extra)
    if (index := cases.row_labels) is not None:
        for level, name in enumerate(index.names):
            columns.append((name or "the index", index.get_level_values(level)))
    found = []
    for name, cells in columns:
        ways = [way.dropna() for way in _as_times(name, cells)]
        most = max(map(len, ways), default=0)
        if most > cases.rows / 2 and ways[0].nunique() > 1:
            found.append(_Times(str(name), [way for way in ways if len(way) == most]))
    return found


def _as_times(name: object, cells: Any) -> list["pd.Series[Any]"]:
    """Each way to read a column as times. Its middle cell decides, since a title may come first."""
    column = pd.Series(getattr(cells, "array", cells)).dropna()
    if column.dtype == "category":
        column = column.astype(column.cat.categories.dtype)
    kind = pd.api.types.infer_dtype(column)
    if kind in _KINDS_OF_TIME:
        return [column]
    if column.empty:
        return []
    middle = str(column.iloc[len(column) // 2]).strip()
    if NUMBER.fullmatch(middle):
        return [pd.to_numeric(column, errors="coerce")] if folded(name) in _NAMES_OF_TIME else []
    if not readings([middle])[0]:
        return []
    ways, offsets = readings([middle, *(str(cell).strip() for cell in column.tolist())])
    return [pd.Series(in_utc(way, offsets)[1:], column.index) for way in ways.values()]


def _check_all_are_steps(cases: Cases, columns: list[_Times]) -> None:
    """A row of units or of totals would pass for a step with nothing observed."""
    is_step = np.asarray((cases.states >= 0).any(axis=0))
    for column in columns:
        is_step[column.ways[0].index] = True
    if not is_step.all():
        raise ModelError(
            f"row {is_step.argmin() + 1} of the steps has no finding, and no time in "
            f"{columns[0].name}; give it a time, or delete it if it is no step"
        )


def _check_order(columns: list[_Times]) -> None:
    """One rising column is enough, because the hour falls at midnight while the date rises."""
    together = pd.concat([column.ways[0] for column in columns], axis=1, join="inner")
    rises = any(way.is_monotonic_increasing for column in columns for way in column.ways)
    if not rises or together.duplicated().any():
        raise ModelError(
            f"the steps' times {'repeat' if rises else 'do not rise'} in "
            f"{', '.join(column.name for column in columns)}; sort the rows, as with sort_index or "
            "sort_values, and give each sequence its own table. If they are one sequence in order, "
            "add a column named step that counts them"
        )
