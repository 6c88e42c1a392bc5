"""Turns a table or a file of cases into state numbers, a frame at a time."""

import os
import re
from collections.abc import Collection, Iterator, Mapping
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from tallynet import _core
from tallynet._support.columns import distinct, folded, is_table
from tallynet._support.files import format_suffix
from tallynet._support.tables import Table, numbers, read_table
from tallynet._support.tables._cells import fault_at, looks_grouped
from tallynet.errors import EvidenceError, ModelError
from tallynet.network._arguments import listed
from tallynet.network.cases._matching import ONE_STATE, StateMatcher, match_columns
from tallynet.network.cases._rows import Cases, listed_dicts

# As Netica and pandas' value_counts name the number of cases that a row stands for.
_WEIGHT_NAMES = ("numcases", "count")
_TOTALS = {"total", "totals", "grand total", "sum"}
# Small chunks reuse their memory, which is quicker than touching more.
_CHUNK_CELLS = 1 << 22
_FIGURES = re.compile(r"[+-]?[0-9][0-9.,'\s]{0,14}")


def _frame_of_columns(columns: Mapping[Any, Any]) -> pd.DataFrame:
    """Series are paired by their index, and anything else by position."""
    for label, cells in columns.items():
        if isinstance(cells, str | Mapping | set) or not hasattr(cells, "__len__"):
            raise EvidenceError(f"the column {label!r} must be a list with a cell for each row")
    indexes = [cells.index for cells in columns.values() if isinstance(cells, pd.Series)]
    if not all(index.equals(indexes[0]) for index in indexes):
        if len(indexes) < len(columns) or not all(index.is_unique for index in indexes):
            raise EvidenceError(
                "the Series have different indexes, so every column must be a Series whose index "
                "has no label twice"
            )
        series = {  # The gaps that pairing leaves would turn integers into floats.
            label: cells if cells.dtype.kind == "f" else cells.astype(object)
            for label, cells in columns.items()
        }
        return pd.DataFrame(pd.concat(series, axis=1, sort=False))
    lengths = {len(cells): label for label, cells in columns.items()}
    if len(lengths) > 1:
        told = ", ".join(f"{label!r} has {length}" for length, label in lengths.items())
        raise EvidenceError(f"the columns differ in length: {told}")

    def column(cells: Any) -> Any:
        if isinstance(cells, pd.Series | pd.Index | pd.api.extensions.ExtensionArray):
            return pd.Series(getattr(cells, "array", cells))
        if isinstance(cells, np.ndarray) and cells.ndim == 1 and cells.dtype.kind in "biuf":
            return cells
        if hasattr(cells, "to_numpy") and (array := np.asarray(cells)).dtype == np.float32:
            return array  # As a list, Polars and Arrow would widen it.
        return pd.Series(
            cells.to_pylist() if hasattr(cells, "to_pylist") else [*cells], dtype=object
        )

    frame = pd.DataFrame({label: column(cells) for label, cells in columns.items()})
    return frame.set_axis(indexes[0]) if indexes else frame


def case_table(
    cases: Any, expect: Collection[str] = (), separator: str | None = None, encoding: str = "utf-8"
) -> Table:
    """Any form of cases. In a file, a row of empty cells is a case with nothing observed."""
    if isinstance(cases, str | os.PathLike):
        return read_table(
            cases, expect=expect, separator=separator, encoding=encoding, keep_empty_rows=True
        )
    if isinstance(cases, Mapping):
        cases = _frame_of_columns(cases)
    elif not is_table(cases):
        cases = pd.DataFrame(list(map(dict, listed_dicts(cases))), dtype=object)
    try:
        return read_table(cases)
    except ModelError as error:
        raise EvidenceError(str(error)) from None


def place_of(path: Any, rows: "pd.Index[Any]", row: int) -> str:
    return f"row {rows[row]}" if path is None else f"{path}:{rows[row]}"


class Weights:
    """How many cases each row stands for: a column's name, an array, or a Series by its index.

    By default they are in a column named NumCases or count, unless that is among `variables`.
    A column named count may also be a measurement, so it passes only if no row repeats.
    """

    def __init__(self, table: Table, given: Any = None, variables: Collection[str] = ()) -> None:
        self._table, self._given, self._used = table, given, 0
        self._sum = 0.0
        self._taken = set(map(folded, variables))
        if given is None:
            usual = set(_WEIGHT_NAMES) - self._taken
            given = next((name for name in table.names if folded(name) in usual), None)
        self.column = table.position(given) if isinstance(given, str | int) else None
        self._is_guess = self._given is None and folded(given) == "count"
        self._row_hashes: list[NDArray[np.uint64]] = []

    def of(self, frame: pd.DataFrame) -> NDArray[np.float64] | None:
        """Takes the table's frames in their order. None stands for ones."""
        given, table = self._given, self._table
        if self.column is not None:
            column = frame.iloc[:, self.column]
        elif given is None:
            if looks_grouped(table) and folded(table.names[-1]) not in self._taken:
                raise table.fault(
                    f"does the column {table.names[-1]!r} say how often each row occurs? If so "
                    "give it as weights= (--weights); if not, rename it or name it as an extra one"
                )
            return None
        elif isinstance(given, pd.Series) and table.path is None:
            if not given.index.equals(frame.index) and not given.index.is_unique:
                raise ModelError("the index of the weights must be that of the cases")
            column = given if given.index.equals(frame.index) else given.reindex(frame.index)
        else:
            start, self._used = self._used, self._used + len(frame)
            if np.ndim(given) != 1 or len(given) < self._used:
                raise ModelError("weights must name a column, or have a number for each row")
            if isinstance(given, pd.Series) and not given.index.equals(pd.RangeIndex(len(given))):
                raise ModelError("a file has no index to match the weights by; give a plain array")
            column = pd.Series(np.asarray(given[start : self._used]), frame.index, name="weights")
        weights = numbers(table, column)
        if (unfit := ~(np.isfinite(weights) & (weights >= 0))).any():
            raise fault_at(table, column, unfit, "a row's weight must be finite and not negative")
        self._sum += weights.sum()
        is_half = len(frame) > 2 and np.isclose(2 * weights[-1], self._sum)
        if is_half and not _TOTALS.isdisjoint(map(folded, frame.iloc[-1])):
            raise table.fault("this row totals the others; leave it out", frame.index[-1])
        return weights

    def check_distinct(self, states: Collection[NDArray[np.int32]]) -> None:
        """Takes each variable's states in one chunk of rows, for each chunk in turn."""
        if self._is_guess and len(states):
            hashes = pd.util.hash_pandas_object(pd.DataFrame(np.array(states).T), index=False)
            self._row_hashes.append(np.asarray(hashes, np.uint64))
            self._refuse_repeats(self._row_hashes[-1])

    def _refuse_repeats(self, hashes: NDArray[np.uint64]) -> None:
        if not pd.Index(hashes).is_unique:
            raise self._table.fault(
                "rows repeat, so the column 'count' may be a measurement. If it tells how often "
                "each row occurs, name it in weights= or --weights; if not, give it another name"
            )

    def check_all_used(self) -> None:
        """Makes the checks that need the whole table."""
        if len(self._row_hashes) > 1:
            self._refuse_repeats(np.concatenate(self._row_hashes))
        if 0 < self._used < len(self._given if self._used else ()):
            raise ModelError(f"there are {len(self._given)} weights for {self._used} rows")


class CaseReader:
    """Matches a table's columns to variables, and then encodes its frames."""

    def __init__(self, core: _core.Model, table: Table, carry: Collection[str] = ()) -> None:
        self.table = table
        self._core = core
        try:
            matches = match_columns(core, table.names, carry)
        except EvidenceError as error:
            where = table.path and f"{table.path}:{table.header_line or 1}: "
            raise EvidenceError(f"{where or ''}{error}") from None
        self._observed = {at: variable for at, variable in enumerate(matches) if variable >= 0}
        # In memory the index comes back as the result's index.
        first = table.index_levels if table.path is None else 0
        self.extra = [at for at in range(first, len(matches)) if matches[at] < 0]

    def __iter__(self) -> Iterator[pd.DataFrame]:
        return map(self._without_spare_rows, self.table)

    def _without_spare_rows(self, frame: pd.DataFrame) -> pd.DataFrame:
        """An empty row is a case with nothing observed, unless every other row has an id."""
        if self.table.is_text and self.extra:
            has_id = (frame.iloc[:, self.extra] != "").to_numpy()
            if not has_id.all(axis=0).any():
                used = (frame != "").any(axis=1).to_numpy()
                if (has_id == used[:, None]).all(axis=0).any():
                    return frame.loc[used]
        return frame

    def encode(self, frame: pd.DataFrame) -> Cases:
        place = partial(place_of, self.table.path, frame.index)
        columns = list(frame.items())
        states = np.empty((len(self._observed), len(frame)), np.int32)
        for row, (at, variable) in zip(states, self._observed.items(), strict=True):
            try:
                codes, values = distinct(columns[at][1])
            except TypeError as error:
                cause = f"column {columns[at][0]!r}: {ONE_STATE} ({error})"
                raise EvidenceError(cause) from None
            if self.table.is_text:
                values = self._typed(variable, columns[at][1], codes, values)
            StateMatcher(self._core, variable).column(codes, values, place, row)
        # Copies, so that later changes to the caller's table leave the result alone.
        extra = [(columns[at][0], columns[at][1].copy()) for at in self.extra]
        return Cases(list(self._observed.values()), states, extra, frame.index, place=place)

    def _typed(
        self, variable: int, column: "pd.Series[Any]", codes: NDArray[Any], texts: list[str]
    ) -> list[Any]:
        """Reads the texts that are numbers together, since one shows how another is meant."""
        states = self._core.states(variable)
        if format_suffix(self.table.path or "") == ".cas":  # Netica's '#0' is the first state.
            by_index = {f"#{at}": state for at, state in enumerate(states)}
            texts = [by_index.get(text, text) for text in texts]
        names, values = set(states), np.array(texts, object)
        numeric = [bool(_FIGURES.fullmatch(text)) and text.strip() not in names for text in texts]
        if any(numeric):
            rows = np.unique(codes, return_index=True)[1][numeric]
            values[numeric] = numbers(self.table, column.iloc[rows]).tolist()
        return list(values)


def case_chunks(
    core: _core.Model,
    cases: Any,
    weights: Any = None,
    carry: Any = (),
    separator: str | None = None,
    encoding: str = "utf-8",
) -> Iterator[Cases]:
    """Any form of cases as full tables of states with their weights; a file in bounded memory."""
    table = case_table(cases, core.names(), separator, encoding)
    carried = {*map(str, listed(carry))}
    counted = Weights(table, weights, [*core.names(), *carried])
    if counted.column is not None:
        carried.add(str(table.names[counted.column]))
    reader = CaseReader(core, table, carried)
    step = max(_CHUNK_CELLS // max(len(table.names), 1), 1)
    for frame in reader:
        found = counted.of(frame)
        for start in range(0, max(len(frame), 1), step):
            rows = slice(start, start + step)
            chunk = reader.encode(frame.iloc[rows])._replace(extra=[], row_labels=None)
            counted.check_distinct(chunk.states)
            yield chunk if found is None else chunk._replace(weights=found[rows])
    counted.check_all_used()
