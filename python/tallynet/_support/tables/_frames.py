"""Tables in memory: those of pandas, and through Narwhals those of Polars, Arrow and others."""

from importlib import import_module
from typing import Any

import pandas as pd

from tallynet._support.tables._table import Table
from tallynet.errors import ModelError


def to_pandas(data: Any) -> pd.DataFrame:
    """Goes column by column, because Polars' own conversion needs pyarrow."""
    if isinstance(data, pd.DataFrame):
        return data
    import narwhals.stable.v2 as nw

    if hasattr(data, "to_struct_array") and not hasattr(data, "to_batches"):  # A RecordBatch.
        data = import_module("pyarrow").table(data)
    try:
        frame = nw.from_native(data)
    except (TypeError, ValueError) as error:
        cause = f"a table must be a file, or a pandas, Polars or Arrow table ({error})"
        raise ModelError(cause) from None
    frame = frame.collect() if isinstance(frame, nw.LazyFrame) else frame
    columns: dict[str, Any] = {}
    for column in frame.iter_columns():
        kind = column.dtype
        cells: Any = None
        if isinstance(kind, nw.Enum) or (
            kind == nw.Categorical and nw.is_ordered_categorical(column)
        ):
            cells = pd.Categorical(column.to_list(), column.cat.get_categories().to_list())
        elif isinstance(kind, nw.Datetime) and kind.time_zone:
            cells = pd.DatetimeIndex(column.to_numpy(), tz="UTC").tz_convert(kind.time_zone)
        elif (
            kind.is_float()
            or kind.is_temporal()
            or ((kind.is_integer() or kind == nw.Boolean) and not column.null_count())
        ):
            cells = column.to_numpy()
        columns[column.name] = pd.Series(column.to_list(), dtype=object) if cells is None else cells
    return pd.DataFrame(columns, pd.RangeIndex(len(frame)), copy=False)


def from_frame(data: Any, rows: "pd.Index[Any] | None" = None) -> Table:
    """The named levels of an index become the first columns. `rows` then replaces the index."""
    frame = to_pandas(data).copy(deep=False)
    if frame.columns.nlevels > 1:
        raise ModelError(
            "the columns have several levels of names; keep one, as with frame.droplevel(0, axis=1)"
        )
    levels = 0
    for number, name in enumerate(frame.index.names):
        if name is not None:
            cells = frame.index.get_level_values(number)
            # set_index(name, drop=False) leaves the same column in both places.
            if name not in frame.columns or not cells.equals(pd.Index(frame[[name]].iloc[:, 0])):
                frame.insert(levels, name, cells.array, allow_duplicates=True)
                levels += 1
    if rows is not None:
        frame.index = rows
    return Table(frame.columns.tolist(), [frame], index_levels=levels)
