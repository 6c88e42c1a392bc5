"""Cuts columns of numbers into intervals."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from numbers import Integral
from typing import Any, Literal

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from tallynet._support.columns import distinct
from tallynet._support.tables import Table, numbers
from tallynet.errors import ModelError
from tallynet.learning._variables import is_numeric
from tallynet.network._arguments import listed
from tallynet.network.cases._tables import case_table
from tallynet.network.cases._weights import Weights, refuse_totals

_MOST_BINS = 10_000


def discretise(
    frame: Any,
    bins: int | Mapping[Any, int | Iterable[float]] = 5,
    method: Literal["quantile", "width"] = "quantile",
    *,
    keep: str | Iterable[str] = (),
    decimal: str | None = None,
    separator: str | None = None,
    encoding: str = "utf-8",
) -> pd.DataFrame:
    """A DataFrame in which numbers have become intervals such as (2.5, 4.0]. Gaps stay gaps.

    `frame` is any table or file. The outer intervals are open-ended, so a network with these states
    takes any number as evidence.

    bins: a count for every numeric column with more values than that, except those in `keep`,
        row numbers and counts of rows. Or a mapping from each column to cut to its count, or to a
        list of cut points.
    method: "quantile" gives the bins about equal shares of the rows, and "width" equal lengths.
    decimal: "." or ",", for a text file in which 1,200 could be read either way.
    """
    if method not in ("quantile", "width"):
        raise ModelError(f"method must be 'quantile' or 'width', not {method!r}")
    table = case_table(frame, (), separator, encoding, keep_empty_rows=False)
    result = table.whole().copy()
    refuse_totals(table, result)
    if isinstance(bins, Mapping):
        wanted = {table.position(name): each for name, each in bins.items()}
    else:
        wanted = dict.fromkeys(_continuous(table, result, _count(bins)), bins)
    for name in listed(keep):
        wanted.pop(table.position(name), None)

    for at, how in wanted.items():
        values = numbers(table, _widened(result.iloc[:, at]), decimal)
        if isinstance(how, Iterable):
            cuts = _given_cuts(table.names[at], how)
        else:
            cuts = _cuts(np.sort(values[np.isfinite(values)]), _count(how), method)
        intervals: Any = pd.IntervalIndex.from_breaks([-np.inf, *cuts, np.inf])
        codes = np.where(np.isnan(values), -1, np.searchsorted(cuts, values))
        result.isetitem(at, pd.Categorical.from_codes(codes, intervals, ordered=True))
    if table.path is not None:
        return result.reset_index(drop=True)
    return result.iloc[:, table.index_levels :]


def _widened(column: pd.Series[Any]) -> pd.Series[Any]:
    """A float32 0.1 must fall into the interval that it will as evidence, where it reads as 0.1."""
    if column.dtype.kind != "f" or getattr(column.dtype, "itemsize", 8) == 8:
        return column
    codes, values = distinct(column)
    return pd.Series(np.array([*values, np.nan])[codes], column.index, name=column.name)


def _count(bins: object) -> int:
    if not isinstance(bins, Integral) or not 2 <= int(bins) <= _MOST_BINS:
        raise ModelError(f"bins must be a whole number from 2 to {_MOST_BINS:,}, not {bins!r}")
    return int(bins)


def _continuous(table: Table, frame: pd.DataFrame, bins: int) -> Iterable[int]:
    weights = Weights(table).column
    for at in range(table.index_levels, frame.shape[1]):
        column = frame.iloc[:, at]
        if at == weights or (column.dtype == "category" and not table.is_text):
            continue
        values = distinct(column)[1]
        if len(values) > bins and is_numeric(values) and not _numbers_the_rows(column):
            yield at


def _numbers_the_rows(column: pd.Series[Any]) -> bool:
    """Whether the column counts up by one, as an id does. Its bins would mean nothing."""
    # A look at the first rows spares converting a long column of text.
    steps = (pd.to_numeric(part, errors="coerce").diff() for part in (column.iloc[:100], column))
    return all((step.iloc[1:] == 1).fillna(False).all() for step in steps)


def _given_cuts(name: object, given: Iterable[float]) -> NDArray[np.float64]:
    try:
        cuts = np.array(list(given), dtype=float)
    except (TypeError, ValueError):
        cuts = np.zeros(0)
    if cuts.ndim != 1 or not np.isfinite(cuts).any() or not (np.diff(cuts) > 0).all():
        raise ModelError(f"the cut points of {name!r} must be rising numbers, not {given!r}")
    return cuts.compress(np.isfinite(cuts))


def _cuts(values: NDArray[np.float64], bins: int, method: str) -> NDArray[np.float64]:
    """Cut points for sorted values."""
    if not len(values):
        return values
    if method == "width":
        cuts = np.linspace(values[0], values[-1], bins + 1)[1:-1]
    else:
        cuts = _equal_shares(values, bins)
    return np.unique(
        [_rounded(cut, values, len(values) / bins / 100) for cut in cuts if cut < values[-1]]
    )


def _equal_shares(values: NDArray[np.float64], bins: int) -> NDArray[np.float64]:
    """Cuts at the quantiles, except that a value too common for one bin still gets just one.

    With 90% zeros and three bins, the zeros get one, and the other 10% share two.
    """
    levels, counts = np.unique(values, return_counts=True)
    if len(levels) <= bins:
        return levels
    # shares[n] is the size of a bin if the n commonest values each have one to themselves.
    greatest = np.sort(counts)[::-1][:bins]
    shares = (len(values) - np.cumsum(greatest) + greatest) / np.arange(bins, 0, -1)
    share = shares[np.argmax(greatest <= shares)]
    reached = np.cumsum(np.minimum(counts, share)) / share
    # Each value goes to the bin that holds its middle, and a cut follows the last one in a bin.
    bin_of = (reached - np.minimum(counts, share) / share / 2).astype(np.intp)
    return levels[np.flatnonzero(np.diff(bin_of))]


def _rounded(cut: float, values: NDArray[np.float64], most_moved: float) -> float:
    """The cut in three digits, for a readable name, or in more if too many rows change bins."""
    for digits in range(3, 17):
        short = float(f"{cut:.{digits}g}")
        before, after = np.searchsorted(values, [cut, short], side="right")
        if abs(after - before) <= most_moved and short < values[-1]:
            return short
    return float(cut)
