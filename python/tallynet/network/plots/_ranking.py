"""Horizontal bars that start from a common line: rankings and tornado plots."""

from collections.abc import Iterable
from itertools import islice

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from numpy.typing import ArrayLike

from tallynet._support.figures import drawing
from tallynet._support.files import FilePath
from tallynet._support.names import printable, shortened
from tallynet.network.plots._bars import BAR_COLOUR

_MOST_BARS = 15
_LONGEST_LABEL = 70


def plot_ranges(
    labels: Iterable[str],
    downs: ArrayLike,
    ups: ArrayLike,
    base: float,
    measure: str,
    path: FilePath | None,
    ax: Axes | None = None,
) -> Figure:
    """Draws the first rows. Each has a bar from `base` to its `up`, and one to its `down`."""
    names = [shortened(label, _LONGEST_LABEL) for label in islice(labels, _MOST_BARS)]
    lows, highs = (ends[: len(names)] - base for ends in np.broadcast_arrays(downs, ups))
    width = 4.5 + 0.075 * max(map(len, names), default=0)
    with drawing(width, 1.1 + 0.28 * len(names), path, ax=ax) as figure:
        ax = ax or figure.subplots()
        rows = np.arange(len(names))
        ax.barh(rows, highs, left=base, color=BAR_COLOUR, label="parameter up")
        if lows.any():
            ax.barh(rows, lows, left=base, color="#f58518", label="parameter down")
            ax.legend(loc="lower center", bbox_to_anchor=(0.5, 1), ncols=2, frameon=False)
        ax.axvline(base, color="black", linewidth=0.8)
        ax.set_yticks(rows, names)
        ax.set_xlabel(printable(measure))
        ax.ticklabel_format(axis="x", useOffset=False)
        ax.locator_params(axis="x", nbins=5)
        ax.invert_yaxis()
    return figure
