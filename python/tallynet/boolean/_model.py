"""The results of the Boolean factorisations."""

import math
from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any, ClassVar, Self

import numpy as np
from numpy.typing import NDArray

from tallynet import _core
from tallynet._support.arguments import whole
from tallynet._support.files import FilePath
from tallynet._support.progress import Progress
from tallynet.boolean._algebra import check_dense
from tallynet.boolean._blocks import Columns, labelled, listing
from tallynet.errors import ModelError
from tallynet.tensor import SparseTensor
from tallynet.tensor._alignment import on_axes
from tallynet.tensor._archive import load_archive, save_archive
from tallynet.tensor._axes import Axes, Labelled
from tallynet.tensor._convert import tensor_like
from tallynet.tensor._locate import locate

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.axes import Axes as Panel
    from matplotlib.figure import Figure


def _most_drawn(most: int) -> int:
    """More than a hundred rows could not be read."""
    return min(whole("most", most, 63, least=1), 100)


class BooleanModel(Labelled):
    """An OR of components. Component n joins the columns that `core_cells[n]` names.

    Components that hold more ones come first. `missed_ones` and `false_ones` count the wrong
    cells in the tensor that was fitted, and `description_length` is in bits.
    """

    kind: ClassVar[str]
    _tensor: SparseTensor | None = None  # What was fitted. Release 0.1.0 did not save it.
    _links: _core.LinkScorer | None = None

    def __init__(
        self,
        axes: Axes,
        columns: Sequence[tuple[Any, Any]],
        core_cells: NDArray[np.int32],
        missed_ones: int,
        false_ones: int,
        description_length: float,
        *,
        tensor: SparseTensor | None = None,
    ) -> None:
        self.axes = axes
        self._columns = [Columns(*packed) for packed in columns]
        self.core_cells = np.reshape(core_cells, (-1, len(self._columns)))
        self.missed_ones = int(missed_ones)
        self.false_ones = int(false_ones)
        self.description_length = float(description_length)
        self._tensor = tensor

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_links": None}

    @property
    def errors(self) -> int:
        """The number of wrong cells."""
        return self.missed_ones + self.false_ones

    @property
    def core_shape(self) -> tuple[int, ...]:
        """The number of columns in each factor."""
        return tuple(len(columns.starts) - 1 for columns in self._columns)

    @cached_property
    def factors(self) -> list[NDArray[np.bool_]]:
        """For each mode, a dense array of slices x columns."""
        shapes = list(zip(self.shape, self.core_shape, strict=True))
        check_dense(sum(map(math.prod, shapes)), "the factors", "; use columns(mode)")
        factors = [np.zeros(shape, dtype=bool, order="F") for shape in shapes]
        for factor, columns in zip(factors, self._columns, strict=True):
            factor[columns.indices, columns.owners] = True
        return factors

    def columns(self, mode: str | int) -> list[NDArray[np.int32]]:
        """One factor in sparse form: the indices in each of its columns."""
        return self._columns[self.axes.position(mode)].split()

    def _sides(self) -> list[NDArray[np.int64]]:
        """For each mode, the length of each component's side."""
        return [x.sizes[used] for x, used in zip(self._columns, self.core_cells.T, strict=True)]

    def components(self, most: int | None = None) -> list[dict[str, list[str]]]:
        """For each component, or the first `most`, the labels that it holds in each mode."""
        cells = self.core_cells[: None if most is None else whole("most", most, 63)].tolist()
        return [labelled(self.axes, map(Columns.column, self._columns, cell)) for cell in cells]

    def to_frame(self) -> "pd.DataFrame":
        """A row for each one in the factors: its mode, column, index and label."""
        import pandas as pd

        modes, labels = [], []
        for mode, names, columns in zip(self.modes, self.labels, self._columns, strict=True):
            modes += [mode] * len(columns.indices)
            labels += [names[index] for index in columns.indices.tolist()]
        owners = np.concatenate([columns.owners for columns in self._columns])
        indices = np.concatenate([columns.indices for columns in self._columns])
        return pd.DataFrame({"mode": modes, "column": owners, "index": indices, "label": labels})

    def predict(
        self,
        cells: Any,
        *,
        positions: bool = False,
        threads: int | None = None,
        progress: Progress | None = None,
    ) -> NDArray[np.bool_]:
        """The model's value at one cell, rows of cells, a table or a tensor's nonzeros.

        An integer is a label too, unless `positions` makes it an index from 0.
        """
        rows = locate(self.axes, cells, positions=positions).astype(np.int32)
        values = _core.boolean_predict(self._columns, self.core_cells, rows, threads, progress)
        return np.asarray(values).view(bool)

    def _scorer(self, threads: int | None, progress: Progress | None) -> _core.LinkScorer:
        if self._tensor is None:
            raise ModelError("this model was saved without the ones that scores need; fit it again")
        if self._links is None:
            ones = self._tensor.core
            self._links = _core.LinkScorer(self._columns, self.core_cells, ones, threads, progress)
        return self._links

    def score(
        self,
        cells: Any,
        *,
        positions: bool = False,
        threads: int | None = None,
        progress: Progress | None = None,
    ) -> NDArray[np.float64]:
        """The chance of a one at each cell, judging by the rest of the tensor that was fitted.

        Cells are given as to `predict`. The first call of this or `suggest` prepares the scores.
        """
        rows = locate(self.axes, cells, positions=positions).astype(np.int32)
        return np.asarray(self._scorer(threads, progress).score(rows, threads, progress))

    def suggest(
        self, most: int = 10, *, threads: int | None = None, progress: Progress | None = None
    ) -> "pd.DataFrame":
        """The zeros that are likeliest to be missing ones: their labels, then their `score`."""
        import pandas as pd

        most = min(whole("most", most, 63), math.prod(self.shape))
        cells, scores = self._scorer(threads, progress).suggest(most, threads, progress)
        frame = pd.DataFrame(labelled(self.axes, cells.reshape(-1, len(self.shape)).T), dtype=str)
        frame.insert(len(self.shape), "score", scores, allow_duplicates=True)
        return frame

    def count_errors(
        self, tensor: Any, *, threads: int | None = None, progress: Progress | None = None
    ) -> tuple[int, int]:
        """The missed ones and the false ones against another tensor.

        Modes and slices are matched by name. A mode without labels must have the model's size.
        """
        other = tensor_like(self.axes, tensor)
        known = on_axes(self.axes, other, drop_unseen=True)
        missed, false = _core.boolean_errors(
            self._columns, self.core_cells, known.core, threads, progress
        )
        return missed + other.nnz - known.nnz, false

    def to_dense(self) -> NDArray[np.bool_]:
        check_dense(math.prod(self.shape), "the dense tensor", "; use predict(cells)")
        dense = np.zeros(self.shape, dtype=bool)
        for cell in self.core_cells.tolist():
            dense[np.ix_(*map(Columns.column, self._columns, cell))] = True
        return dense

    def _captions(self, most: int) -> list[list[str]]:
        """For each of the first components: its number, its shape, and how full it is."""
        captions = []
        for number, cell in enumerate(self.core_cells[:most].tolist()):
            sides = list(map(Columns.column, self._columns, cell))
            captions.append([f"component {number}", " x ".join(f"{len(x):,}" for x in sides)])
            if self._tensor is not None:
                inside = self._tensor.indices
                for mode in np.argsort(np.divide(list(map(len, sides)), self.shape)):
                    inside = inside[np.isin(inside[:, mode], sides[mode])]
                density = len(inside) / math.prod(map(len, sides))
                captions[-1].append(f"{len(inside):,} ones ({density:.0%} full)")
        return captions

    def summary(self, top: int = 5, *, most: int = 20) -> str:
        """The fit, then the first `most` components with `top` labels of each side, as text."""
        top, most = whole("top", top, 63, least=1), whole("most", most, 63)
        ones = "" if self._tensor is None else f" against {self._tensor.nnz:,} ones"
        bits = f"description length {self.description_length:,.0f} bits"
        lines = [repr(self).strip("<>"), f"{self.errors:,} wrong cells{ones}; {bits}"]
        for (name, *figures), sides in zip(
            self._captions(most), self.components(most), strict=True
        ):
            lines += ["", f"{name}: {', '.join(figures)}"]
            lines += [f"  {listing([mode], 1)}: {listing(x, top)}" for mode, x in sides.items()]
        if (hidden := len(self.core_cells) - most) > 0:
            lines += ["", f"and {hidden:,} smaller components"]
        return "\n".join(lines)

    def save(self, path: FilePath) -> None:
        """Writes an .npz file for `load_boolean`."""
        save_archive(path, self.kind, *self._packed())

    def _packed(self) -> tuple[dict[str, Any], dict[str, NDArray[Any]]]:
        figures = [self.missed_ones, self.false_ones, self.description_length]
        arrays: dict[str, NDArray[Any]] = {"core": self.core_cells}
        for mode, columns in enumerate(self._columns):
            arrays |= {f"starts{mode}": columns.starts, f"indices{mode}": columns.indices}
        if self._tensor is not None:
            arrays["ones"] = self._tensor.indices
        return {"axes": self.axes.to_json(), "figures": figures}, arrays

    @classmethod
    def _unpacked(cls, header: dict[str, Any], arrays: dict[str, NDArray[Any]]) -> Self:
        axes = Axes.from_json(header["axes"])
        columns = [
            (
                arrays[f"starts{mode}"].astype(np.int64, casting="safe").ravel(),
                arrays[f"indices{mode}"].astype(np.int32, casting="safe").ravel(),
            )
            for mode in range(len(axes.shape))
        ]
        core = arrays["core"].astype(np.int32, casting="safe")
        ones = SparseTensor(arrays["ones"], shape=axes.shape) if "ones" in arrays else None
        missed, false, bits = header["figures"]
        model = cls(axes, columns, core, missed, false, bits, tensor=ones)
        for size, (starts, indices) in zip(model.shape, columns, strict=True):
            if starts[0] != 0 or starts[-1] != len(indices) or indices.max(initial=-1) >= size:
                raise ValueError("a factor does not fit the shape")
        model.predict([])  # The core checks the rest.
        return model

    def _describe(self, size: str) -> str:
        wrong = f"{self.missed_ones:,} missed and {self.false_ones:,} false ones"
        return f"<{type(self).__name__} of {size}, {wrong}>"


class BooleanCP(BooleanModel):
    """Cell (i, j, ...) is true if some column of the `factors` is true at i, at j, and so on."""

    kind = "Boolean CP model"

    @property
    def rank(self) -> int:
        return len(self.core_cells)

    def plot(
        self, path: FilePath | None = None, ax: "Panel | None" = None, *, most: int = 20
    ) -> "Figure":
        """Draws the members of the first `most` blocks; saved to `path`, if given."""
        from tallynet.boolean._plot import plot_blocks

        captions = self._captions(_most_drawn(most))
        return plot_blocks(self.axes, self._columns, captions, repr(self).strip("<>"), path, ax)

    def __repr__(self) -> str:
        return self._describe(f"rank {self.rank:,}")


class BooleanTucker(BooleanModel):
    """Cell (i, j, ...) is true if some true `core[p, q, ...]` has i in column p, j in q, etc."""

    kind = "Boolean Tucker model"

    @cached_property
    def core(self) -> NDArray[np.bool_]:
        check_dense(math.prod(self.core_shape), "the core", "; use core_cells")
        core = np.zeros(self.core_shape, dtype=bool)
        core[tuple(self.core_cells.T)] = True
        return core

    def plot(
        self, path: FilePath | None = None, ax: "Panel | None" = None, *, most: int = 20
    ) -> "Figure":
        """Draws the core and the members of each mode's first `most` groups; saved to `path`.

        A given `ax` gets the core alone.
        """
        from tallynet.boolean._plot import plot_core

        most, title = _most_drawn(most), repr(self).strip("<>")
        return plot_core(self.axes, self._columns, self.core_cells, most, title, path, ax)

    def __repr__(self) -> str:
        sides = " x ".join(f"{side:,}" for side in self.core_shape)
        return self._describe(f"core {sides} with {len(self.core_cells):,} ones")


def load_boolean(path: FilePath) -> BooleanCP | BooleanTucker:
    """Reads what `save` wrote."""
    with load_archive(path, BooleanCP.kind, BooleanTucker.kind) as (header, arrays):
        kind = BooleanCP if header["kind"] == BooleanCP.kind else BooleanTucker
        return kind._unpacked(header, arrays)
