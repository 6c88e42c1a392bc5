"""A solved position as a grid of text and as a heat map."""

from functools import cache
from typing import TYPE_CHECKING

import numpy as np

from tallynet._support.files import FilePath
from tallynet.minesweeper.board import FLAG

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.collections import PathCollection
    from matplotlib.figure import Figure

    from tallynet.minesweeper.solver import Solution

# Backgrounds from the 256-colour terminal palette: pale yellow, through orange, to red.
_RISK_COLOURS = (230, 229, 222, 215, 209, 203)
_SAFE_COLOUR = 114
_MOST_LABELLED_SIDE = 60

LEGEND = "n%: the chance of a mine; 0%: certainly safe; X: certainly a mine; digits and dots: open"


def _label(probability: float, error: float) -> str:
    """At most three characters, and never a certainty that is only rounding."""
    if error > 0:  # No estimate is a certainty.
        probability = min(max(probability, 1e-3), 0.99)
    if probability == 0:
        return "0%"
    if abs(probability - 1) < 1e-15:
        return "X"
    if not -1e-15 < probability < 1:
        return "bad"  # An approximation has failed.
    if probability < 0.005:
        return "<1%"
    return f"{min(probability, 0.99):.0%}"


def grid(solution: "Solution", colour: bool) -> str:
    """Rows of cells under column numbers. The safest cell is marked '*', and a flag 'F'."""
    cells, safest = solution.board.cells, solution.safest
    margin = len(str(len(cells) - 1))
    lines = [" " * margin + "".join(f"{column:>5}" for column in range(cells.shape[1]))]
    for row, values in enumerate(cells.tolist()):
        line = f"{row:>{margin}}"
        for column, value in enumerate(values):
            if value >= 0:
                line += f"{value or '.':>5}"
                continue
            probability = float(solution.probabilities[row, column])
            error = float(solution.error[row, column])
            mark = "*" if (row, column) == safest else "F" if value == FLAG else ""
            text = f"{mark + _label(probability, error):>5}"
            line += _painted(text, probability or error, mark == "*") if colour else text
        lines.append(line)
    if solution.is_sampled:
        lines.append(_errors(solution))
    return "\n".join(lines)


def _errors(solution: "Solution") -> str:
    errors = 100 * solution.error[solution.board.cells < 0]
    doubt = "" if solution.converged else "; NOT CONVERGED"
    return f"Standard errors: {errors.mean():.2g}% on average, {errors.max():.2g}% at most{doubt}"


def _painted(text: str, probability: float, stressed: bool) -> str:
    last = len(_RISK_COLOURS) - 1
    shade = round(probability**0.5 * last) if 0 <= probability <= 1 else last
    background = _SAFE_COLOUR if probability == 0 else _RISK_COLOURS[shade]
    return f"\x1b[{'1;7;' if stressed else ''}38;5;16;48;5;{background}m{text}\x1b[0m"


def _labels(solution: "Solution", axes: "Axes") -> "PathCollection":
    """Outlines that are made once for each label, as a text for each cell draws far slower."""
    from matplotlib.collections import PathCollection
    from matplotlib.path import Path
    from matplotlib.textpath import TextPath
    from matplotlib.transforms import Affine2D

    @cache
    def outline(label: str, points: float) -> Path:
        letters = TextPath((0, 0), label, size=points)
        drawn = np.asarray(letters.vertices)[letters.codes != Path.CLOSEPOLY]
        return letters.transformed(Affine2D().translate(*(drawn.min(0) + drawn.max(0)) / -2))

    cells = solution.board.cells
    outlines, colours = [], []
    shown = (grid[cells != 0] for grid in (cells, solution.probabilities, solution.error))
    for value, chance, error in zip(*shown, strict=True):
        flag = "F" if value == FLAG else ""
        outlines.append(
            outline(str(value), 10) if value > 0 else outline(flag + _label(chance, error), 7.5)
        )
        colours.append("#1f3b73" if value > 0 else "white" if chance > 0.6 else "black")
    places = {"offsets": np.argwhere(cells != 0)[:, ::-1], "offset_transform": axes.transData}
    return PathCollection(
        outlines, [1], facecolors=colours, linewidths=0, transform=Affine2D(), snap=False, **places
    )


def heat_map(solution: "Solution", path: FilePath | None) -> "Figure":
    from matplotlib import colormaps
    from matplotlib.patches import Rectangle
    from matplotlib.ticker import MaxNLocator

    from tallynet._support.figures import drawing

    cells = solution.board.cells
    rows, columns = cells.shape
    inches = min(0.36, 18 / max(rows, columns))
    with drawing(max(4.5, columns * inches + 1.8), max(2.5, rows * inches + 1), path) as figure:
        axes = figure.subplots()
        colours = colormaps["YlOrRd"].with_extremes(bad="#dfe3e8")
        risks = np.ma.masked_where(cells >= 0, solution.probabilities)
        image = axes.imshow(risks, cmap=colours, vmin=0, vmax=1, interpolation="nearest")
        figure.colorbar(image, ax=axes, label="probability of a mine", shrink=0.8)
        if max(rows, columns) <= _MOST_LABELLED_SIDE:
            axes.add_collection(_labels(solution, axes), autolim=False)
        if safest := solution.safest:
            corner = (safest[1] - 0.5, safest[0] - 0.5)
            axes.add_patch(Rectangle(corner, 1, 1, fill=False, color="#008837", linewidth=2.5))
            axes.set_title(f"Safest cell: row {safest[0]}, column {safest[1]}")
        below = f"\n{_errors(solution)}" if solution.is_sampled else ""
        axes.set(xlabel=f"column{below}", ylabel="row")
        for axis in axes.xaxis, axes.yaxis:
            axis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
    return figure
