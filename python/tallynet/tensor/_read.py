"""Tensors from files."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from tallynet import _core
from tallynet._support.files import FilePath, format_suffix, text_blocks
from tallynet.errors import FormatError, ModelError
from tallynet.tensor._archive import load_archive
from tallynet.tensor._axes import Axes, Numbered, told_apart
from tallynet.tensor._sparse import SparseTensor, listed_sizes

_LABEL_COLUMNS = ("mode", "mode_name", "index", "label")


def holds_events(path: FilePath) -> bool:
    return format_suffix(path) not in (".tns", ".npz")


def read_tensor(
    path: FilePath,
    columns: Sequence[str | int] | None = None,
    count: str | int | None = None,
    *,
    bins: Mapping[Any, str | Sequence[str]] | None = None,
    header: bool | None = None,
    separator: str | None = None,
    encoding: str = "utf-8",
    dayfirst: bool | None = None,
    decimal: str | None = None,
    timezone: str | None = None,
    shape: Sequence[int] | None = None,
) -> SparseTensor:
    """Reads a .tns file, a saved .npz, or else a table of events; any may be gzipped.

    In a table, `columns` are the modes (default: every column but the counts) and `count` says how
    often a row happened (default: the column 'count', or else once; False: once). Give names, or
    numbers from 0. `bins` turns columns of times into periods, as in {"time": ["weekday", "week"]}.
    The first row is the header unless `header` is False or its cells recur below. `dayfirst` and
    `decimal` settle how a date such as 1/2/2024 and a count such as 1,200 are read. `timezone`
    names the clock by which times with offsets are binned, or is "local" for each time's own.

    NAME.tns takes its labels from NAME.labels.tsv, if that exists. `shape` overrides its sizes.
    """
    suffix = format_suffix(path)
    if shape is not None and suffix != ".tns":
        raise ModelError("shape applies only to a .tns file")
    if holds_events(path):
        from tallynet._support.tables import read_table
        from tallynet.tensor._events import from_events, listed_columns
        from tallynet.tensor._roles import checked_bins

        columns = listed_columns(columns)
        given = [*(columns or ()), count, *checked_bins(bins)]
        named = [name for name in given if isinstance(name, str) and not name.isdigit()]
        header = True if header is None and named else header
        table = read_table(
            path, header=header, expect=named, separator=separator, encoding=encoding
        )
        return from_events(table, columns, count, bins, dayfirst, decimal, timezone)
    for_tables = (columns, count, bins, header, separator, dayfirst, decimal, timezone)
    if any(option is not None for option in for_tables):
        raise ModelError(f"of these options only shape and encoding apply to a {suffix} file")
    if suffix == ".tns":
        return _read_tns(Path(path), listed_sizes(shape), encoding)
    with load_archive(path, "tensor") as (saved, arrays):
        return SparseTensor._on(Axes.from_json(saved["axes"]), arrays["indices"], arrays["values"])


def _read_tns(path: Path, shape: list[int], encoding: str) -> SparseTensor:
    reader = _core.TnsReader(str(path))
    for block in text_blocks(path, encoding):
        reader.read(block.encode())
    try:
        core = reader.finish(shape)
    except ModelError as error:
        raise ModelError(f"{path}, counted from 0: {error}") from None
    modes = [f"mode{n + 1}" for n in range(len(core.shape))]
    labels: list[Sequence[str]] = [Numbered(range(1, size + 1)) for size in core.shape]
    stem = path.name[: path.name.lower().rindex(".tns")]
    beside = (path.with_name(f"{stem}.labels.tsv{packed}") for packed in ("", ".gz"))
    if source := next(filter(Path.exists, beside), None):
        for mode, (name, slices) in _read_labels(source, len(modes), encoding).items():
            size = max(len(slices), core.shape[mode])
            if missing := next((at for at in range(1, size + 1) if at not in slices), None):
                raise FormatError.at(source, 0, f"index {missing} of mode {mode + 1} has no label")
            modes[mode], labels[mode] = name, [slices[at] for at in range(1, size + 1)]
    axes = Axes(list(map(len, labels)), told_apart(modes), labels)
    if list(axes.shape) == core.shape:
        return SparseTensor._from_core(core, axes)
    return SparseTensor._on(axes, core.indices.reshape(-1, len(modes)), core.values)


def _read_labels(path: Path, order: int, encoding: str) -> dict[int, tuple[str, dict[int, str]]]:
    """For each mode described, its name and its labels by index."""
    from tallynet._support.tables import read_table

    found: dict[int, tuple[str, dict[int, str]]] = {}
    table = read_table(path, expect=_LABEL_COLUMNS, encoding=encoding)
    frame = table.whole().iloc[:, list(map(table.position, _LABEL_COLUMNS))]
    for line, mode, name, index, label in frame.itertuples(name=None):
        try:
            number, at = range(1, order + 1).index(int(mode)), int(index)
        except ValueError:
            cause = f"expected a mode from 1 to {order} and an index: '{mode}', '{index}'"
            raise table.fault(cause, line) from None
        found.setdefault(number, (name.strip(), {}))[1][at] = label.strip()
    return found
