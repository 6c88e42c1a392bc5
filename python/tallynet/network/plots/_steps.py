"""Probabilities over the steps of time."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from numpy.typing import NDArray

from tallynet._support.figures import drawing
from tallynet._support.files import FilePath
from tallynet._support.names import printable
from tallynet.errors import ModelError

_MOST_IN_LEGEND = 8


def plot_steps(
    panels: list[tuple[str, list[str], NDArray[np.float64]]],
    index: "pd.Index[Any] | None",
    path: FilePath | None,
    ax: Axes | None,
) -> Figure:
    """A panel of stacked areas for each (variable, its states, steps x states)."""
    if not panels or (ax is not None and len(panels) > 1):
        raise ModelError("name at least one variable to draw, and with `ax` only one")
    is_axis = index is not None and index.dtype.kind in "iufM" and index.is_monotonic_increasing
    steps: Any = index if is_axis else pd.RangeIndex(len(panels[0][2]))
    with drawing(7, 0.6 + 1.4 * len(panels), path, ax=ax) as figure:
        axes = [ax] if ax else figure.subplots(len(panels), sharex=True, squeeze=False)[:, 0]
        for own, (name, states, table) in zip(axes, panels, strict=True):
            areas = own.stackplot(steps, table.T, step="mid", linewidth=0)
            own.set(ylim=(0, 1), ylabel=printable(name))
            own.margins(x=0)
            if len(states) <= _MOST_IN_LEGEND:
                names = [*map(printable, states)]
                own.legend(
                    areas[::-1],
                    names[::-1],
                    loc="center left",
                    bbox_to_anchor=(1, 0.5),
                    frameon=False,
                )
        if steps.dtype.kind in "iu":
            axes[-1].locator_params(axis="x", integer=True)
        axes[-1].set_xlabel(printable(str(steps.name or "step")))
    return figure
