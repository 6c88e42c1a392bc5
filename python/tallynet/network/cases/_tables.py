"""Opens a table or a file of cases, and turns it into `Cases` a frame at a time."""

import os
import re
from collections.abc import Collection, Iterator, Mapping
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from tallynet import _core
from tallynet._support.columns import distinct, is_table
from tallynet._support.files import format_suffix
from tallynet._support.tables import Table, numbers, read_table
from tallynet.errors import EvidenceError, ModelError
from tallynet.network._answers import Samples
from tallynet.network.cases._matching import ONE_STATE, StateMatcher, match_columns
from tallynet.network.cases._rows import Cases, listed_dicts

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
    cases: Any,
    expect: Collection[str] = (),
    separator: str | None = None,
    encoding: str = "utf-8",
    keep_empty_rows: bool = True,
) -> Table:
    """Any form of cases. A file's row of empty cells, if kept, is a case with nothing observed."""
    if isinstance(cases, str | os.PathLike):
        return read_table(
            cases,
            expect=expect,
            separator=separator,
            encoding=encoding,
            keep_empty_rows=keep_empty_rows,
        )
    if isinstance(cases, Samples):  # As a mapping it holds the positions of states, not names.
        cases = cases.to_frame()
    elif isinstance(cases, Mapping):
        cases = _frame_of_columns(cases)
    elif not is_table(cases):
        cases = pd.DataFrame(list(map(dict, listed_dicts(cases))), dtype=object)
    try:
        return read_table(cases)
    except ModelError as error:
        raise EvidenceError(str(error)) from None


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
        return map(self._without_empty_rows, self.table)

    def _without_empty_rows(self, frame: pd.DataFrame) -> pd.DataFrame:
        """Drops the empty rows if a column, such as an id, is filled in all the others.

        Otherwise an empty row is a case with nothing observed.
        """
        if self.table.is_text and self.extra:
            has_id = (frame.iloc[:, self.extra] != "").to_numpy()
            if not has_id.all(axis=0).any():
                used = (frame != "").any(axis=1).to_numpy()
                if (has_id == used[:, None]).all(axis=0).any():
                    return frame.loc[used]
        return frame

    def encode(self, frame: pd.DataFrame) -> Cases:
        columns = list(frame.items())
        states = np.empty((len(self._observed), len(frame)), np.int32)
        # Copies, so that later changes to the caller's table leave the result alone.
        extra = [(columns[at][0], columns[at][1].copy()) for at in self.extra]
        cases = Cases([*self._observed.values()], states, extra, frame.index, self.table.path)
        for row, (at, variable) in zip(states, self._observed.items(), strict=True):
            try:
                codes, values = distinct(columns[at][1])
            except TypeError as error:
                cause = f"column {columns[at][0]!r}: {ONE_STATE} ({error})"
                raise EvidenceError(cause) from None
            if self.table.is_text:
                values = self._with_numbers(variable, columns[at][1], codes, values)
            StateMatcher(self._core, variable).column(codes, values, cases.place, row)
        return cases

    def _with_numbers(
        self, variable: int, column: "pd.Series[Any]", codes: NDArray[Any], texts: list[str]
    ) -> list[Any]:
        """The texts, with numbers in place of those that spell one and name no state.

        They are read together, because 1,5 in a column shows what its 1,200 means.
        """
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
