"""Tensors from files."""

from collections.abc import Sequence
from pathlib import Path

from tallynet import _core
from tallynet._files import FilePath, format_suffix
from tallynet._tabular import byte_blocks, open_table
from tallynet.errors import FormatError, ModelError
from tallynet.tensor._archive import load_archive
from tallynet.tensor._axes import Axes, Numbered
from tallynet.tensor._events import listed_columns, read_events
from tallynet.tensor._sparse import SparseTensor, listed_sizes

_LABEL_COLUMNS = ("mode", "mode_name", "index", "label")


def read_tensor(
    path: FilePath,
    columns: Sequence[str | int] | None = None,
    count: str | int | None = None,
    *,
    header: bool | None = None,
    shape: Sequence[int] | None = None,
) -> SparseTensor:
    """Reads a FROSTT .tns file, a saved .npz, or else a table of events; any may be gzipped.

    In a table, `columns` are the modes (default: every column but `count`) and `count` says how
    often a row happened (default: once); give names, or numbers from 0. `header` overrides the
    guess whether the first row holds names.

    NAME.tns takes its labels from NAME.labels.tsv, if that exists. `shape` overrides the sizes
    inferred from its indices.
    """
    suffix = format_suffix(path)
    if shape is not None and suffix != ".tns":
        raise ModelError("shape applies only to a .tns file")
    if suffix not in (".tns", ".npz"):
        if header is not None and not isinstance(header, bool):
            raise ModelError(f"header must be True, False or None, not {header!r}")
        return read_events(path, listed_columns(columns), count, header)
    if any(option is not None for option in (columns, count, header)):
        raise ModelError("columns, count and header apply only to a table of events")
    if suffix == ".tns":
        return _read_tns(Path(path), listed_sizes(shape))
    with load_archive(path, "tensor") as (saved, arrays):
        return SparseTensor._on(Axes.from_json(saved["axes"]), arrays["indices"], arrays["values"])


def _read_tns(path: Path, shape: list[int]) -> SparseTensor:
    reader = _core.TnsReader(str(path))
    for block in byte_blocks(path):
        reader.read(block)
    try:
        core = reader.finish(shape)
    except ModelError as error:
        raise ModelError(f"{path}, counted from 0: {error}") from None
    modes = [f"mode{n + 1}" for n in range(len(core.shape))]
    labels: list[Sequence[str]] = [Numbered(range(1, size + 1)) for size in core.shape]
    stem = path.name[: path.name.lower().rindex(".tns")]
    beside = (path.with_name(f"{stem}.labels.tsv{packed}") for packed in ("", ".gz"))
    if source := next(filter(Path.exists, beside), None):
        for mode, (name, slices) in _read_labels(source, len(modes)).items():
            size = max(len(slices), core.shape[mode])
            if missing := next((at for at in range(1, size + 1) if at not in slices), None):
                raise FormatError.at(source, 0, f"index {missing} of mode {mode + 1} has no label")
            modes[mode], labels[mode] = name, [slices[at] for at in range(1, size + 1)]
    # Two modes over one set, such as word x word, may come with one name.
    modes = [name if modes.count(name) == 1 else f"{name}{n + 1}" for n, name in enumerate(modes)]
    axes = Axes(list(map(len, labels)), modes, labels)
    if list(axes.shape) == core.shape:
        return SparseTensor._of(core, axes)
    return SparseTensor._on(axes, core.indices.reshape(-1, len(modes)), core.values)


def _read_labels(path: Path, order: int) -> dict[int, tuple[str, dict[int, str]]]:
    """For each mode described, its name and its labels by index."""
    found: dict[int, tuple[str, dict[int, str]]] = {}
    with open_table(path, expect=_LABEL_COLUMNS) as table:
        positions = list(map(table.position, _LABEL_COLUMNS))
        for chunk in table:
            rows = zip(chunk.lines, *(chunk.columns[at].cells() for at in positions), strict=True)
            for line, mode, name, index, label in rows:
                try:
                    number, at = range(1, order + 1).index(int(mode)), int(index)
                except ValueError:
                    cause = f"expected a mode from 1 to {order} and an index: '{mode}', '{index}'"
                    raise FormatError.at(path, int(line), cause) from None
                found.setdefault(number, (name, {}))[1][at] = label
    return found
