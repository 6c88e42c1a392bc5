"""Cases that each stand for several, as learning takes them."""

from collections.abc import Collection, Iterator
from contextlib import suppress
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from tallynet import _core
from tallynet._support.columns import folded
from tallynet._support.tables import Table, fault_at, numbers
from tallynet._support.tables._cells import looks_grouped
from tallynet.errors import Error, ModelError
from tallynet.network._arguments import listed
from tallynet.network.cases._rows import Cases
from tallynet.network.cases._tables import CaseReader, case_table

# As Netica and pandas' value_counts name the number of cases that a row stands for.
_WEIGHT_NAMES = ("numcases", "count")
_TOTALS = {"total", "totals", "grand total", "sum"}
# Small chunks reuse their memory, which is quicker than touching more.
_CHUNK_CELLS = 1 << 22


def refuse_totals(table: Table, frame: pd.DataFrame) -> None:
    """A spreadsheet's last row may say "Total" and sum a column, and is then no case."""
    if len(frame) < 3 or _TOTALS.isdisjoint(map(folded, frame.iloc[-1])):
        return
    for _, column in frame.items():
        cells = np.zeros(1)
        with suppress(Error):  # It is no column of numbers.
            cells = numbers(table, column)
        if cells[-1] and np.isclose(cells[-1], np.nansum(cells[:-1])):
            raise table.fault("this row totals the others; leave it out", frame.index[-1])


class Weights:
    """How many cases each row stands for: a column's name, an array, or a Series by its index.

    By default they are in a column named NumCases or count, unless that is among `variables`.
    A column named count may also be a measurement, so it passes only if no row repeats.
    """

    def __init__(self, table: Table, given: Any = None, variables: Collection[str] = ()) -> None:
        self._table, self._given = table, given
        self._used = 0  # How many numbers have been taken from an array.
        self._variables = set(map(folded, variables))
        if given is None:
            usual = set(_WEIGHT_NAMES) - self._variables
            given = next((name for name in table.names if folded(name) in usual), None)
        self.column = table.position(given) if isinstance(given, str | int) else None
        self._is_guess = self._given is None and folded(given) == "count"
        self._row_hashes: list[NDArray[np.uint64]] = []

    def of(self, frame: pd.DataFrame) -> NDArray[np.float64] | None:
        """Takes the table's frames in their order. None stands for ones."""
        given, table = self._given, self._table
        refuse_totals(table, frame)
        if self.column is not None:
            column = frame.iloc[:, self.column]
        elif given is None:
            if looks_grouped(table) and folded(table.names[-1]) not in self._variables:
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
        return weights

    def check_distinct(self, states: Collection[NDArray[np.int32]]) -> None:
        """Refuses repeated rows beside a column named count. Takes each chunk of rows in turn."""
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

    def finish(self) -> None:
        """Makes the checks that need the whole table."""
        if len(self._row_hashes) > 1:
            self._refuse_repeats(np.concatenate(self._row_hashes))
        if self._used and self._used < len(self._given):
            raise ModelError(f"there are {len(self._given)} weights for {self._used} rows")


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
            chunk = reader.encode(frame.iloc[rows])._replace(extra=())
            counted.check_distinct(chunk.states)
            yield chunk if found is None else chunk._replace(weights=found[rows])
    counted.finish()
