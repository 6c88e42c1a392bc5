"""Draws a board's chances. Importing this loads matplotlib."""

from collections.abc import Callable
from functools import cache

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.collections import PathCollection
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle
from matplotlib.path import Path
from matplotlib.textpath import TextPath
from matplotlib.ticker import MaxNLocator
from matplotlib.transforms import Affine2D
from numpy.typing import NDArray

from tallynet._support.figures import drawing
from tallynet._support.files import FilePath
from tallynet.minesweeper.board import FLAG, Cells

_MOST_LABELLED_SIDE = 60

Chances = NDArray[np.float64]
Label = Callable[[int, int], str]
"""The text for the chance at a row and a column."""


def heat_map(
    cells: Cells,
    chances: Chances,
    label: Label,
    safest: tuple[int, int] | None,
    remark: str,
    path: FilePath | None,
) -> Figure:
    rows, columns = cells.shape
    inches = min(0.36, 18 / max(rows, columns))
    with drawing(max(4.5, columns * inches + 1.8), max(2.5, rows * inches + 1), path) as figure:
        axes = figure.subplots()
        colours = colormaps["YlOrRd"].with_extremes(bad="#dfe3e8")
        risks = np.ma.masked_where(cells >= 0, chances)
        image = axes.imshow(risks, cmap=colours, vmin=0, vmax=1, interpolation="nearest")
        figure.colorbar(image, ax=axes, label="probability of a mine", shrink=0.8)
        if max(rows, columns) <= _MOST_LABELLED_SIDE:
            axes.add_collection(_lettering(cells, chances, label, axes), autolim=False)
        if safest:
            corner = (safest[1] - 0.5, safest[0] - 0.5)
            axes.add_patch(Rectangle(corner, 1, 1, fill=False, color="#008837", linewidth=2.5))
            axes.set_title(f"Safest cell: row {safest[0]}, column {safest[1]}")
        axes.set(xlabel=f"column\n{remark}".rstrip(), ylabel="row")
        for axis in axes.xaxis, axes.yaxis:
            axis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
    return figure


def _lettering(cells: Cells, chances: Chances, label: Label, axes: Axes) -> PathCollection:
    """Outlines that are made once for each label, as a text for each cell draws far slower."""

    @cache
    def outline(text: str, points: float) -> Path:
        letters = TextPath((0, 0), text, size=points)
        drawn = np.asarray(letters.vertices)[letters.codes != Path.CLOSEPOLY]
        return letters.transformed(Affine2D().translate(*(drawn.min(0) + drawn.max(0)) / -2))

    shown = np.argwhere(cells != 0)
    outlines, colours = [], []
    for row, column in shown:
        if (value := cells[row, column]) > 0:
            outlines.append(outline(str(value), 10))
            colours.append("#1f3b73")
        else:
            outlines.append(outline(("F" if value == FLAG else "") + label(row, column), 7.5))
            colours.append("white" if chances[row, column] > 0.6 else "black")
    places = {"offsets": shown[:, ::-1], "offset_transform": axes.transData}
    return PathCollection(
        outlines, [1], facecolors=colours, linewidths=0, transform=Affine2D(), snap=False, **places
    )
