"""Figures of factors and of the choice of rank. Importing this loads matplotlib."""

from collections.abc import Sequence

import numpy as np
from matplotlib import rc_context
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from tallynet._figures import drawing
from tallynet._files import FilePath
from tallynet._names import printable
from tallynet.errors import ModelError
from tallynet.poisson._model import PoissonModel
from tallynet.poisson._parts import Floats
from tallynet.poisson._rank import RankChoice
from tallynet.tensor._labels import is_series

_MOST_COMPONENTS = 100
_MOST_POINTS = 2000
# Inches: of a panel, of the room for its scale, and of the left and top margins.
_WIDTH, _GAP, _LEFT, _TOP = 3.0, 0.28, 0.6, 0.35


def _short(label: str, most: int = 40) -> str:
    return printable(label if len(label) <= most else label[: most - 1] + "…")


def _is_drawn_in_order(labels: Sequence[str], top: int) -> bool:
    """Numbers and dates are drawn in order, names by rank."""
    return 2 * top < len(labels) <= _MOST_POINTS and is_series(labels)


def _draw_series(
    panel: Axes, left: float, low: float, labels: Sequence[str], shares: Floats, colour: str
) -> None:
    steps = np.linspace(left, left + _WIDTH, len(shares) + 1)
    heights = np.append(shares, 0)
    panel.fill_between(steps, low, low + heights, step="post", color=colour, linewidth=0.5)
    peak = int(np.argmax(shares))
    late = 2 * peak > len(shares)
    panel.text(
        steps[peak + (not late)],
        low + shares[peak],
        f" {_short(labels[peak])} ",
        ha="right" if late else "left",
        va="top",
        size=7,
        bbox={"facecolor": "white", "alpha": 0.7, "linewidth": 0, "pad": 0.5},
    )
    for at, side, x in ((0, "left", left), (-1, "right", left + _WIDTH)):
        panel.text(x, low - 0.03, _short(labels[at], 20), ha=side, va="top", size=6, color="0.4")


def _draw_bars(
    panel: Axes, left: float, high: float, pairs: list[tuple[str, float]], line: float, colour: str
) -> None:
    if not pairs:
        return
    middles = high - line * (np.arange(len(pairs)) + 0.5)
    lengths = _WIDTH * np.array([share for _, share in pairs]) / pairs[0][1]
    ends = [[(left, y), (left + length, y)] for y, length in zip(middles, lengths, strict=True)]
    bars = LineCollection(ends, colors=colour, linewidths=60 * line, alpha=0.35)
    panel.add_collection(bars, autolim=False)
    for middle, (label, share) in zip(middles, pairs, strict=True):
        panel.text(left + 0.03, middle, f"{share:.1%}  {_short(label)}", va="center", size=7)


def plot_factors(model: PoissonModel, path: FilePath | None, top: int, components: int) -> Figure:
    if not (1 <= components <= _MOST_COMPONENTS and 1 <= top <= 30):
        raise ModelError(f"draw from 1 to {_MOST_COMPONENTS} components and 1 to 30 top labels")
    tops = model.top_labels(top)[:components]
    series = [_is_drawn_in_order(labels, top) for labels in model.labels]
    tall = max(0.15 * top, 0.75)
    width = _LEFT + len(series) * (_WIDTH + _GAP)
    height = _TOP + len(tops) * (tall + _GAP)
    # Fitting each letter to the pixel grid would take a third of the time.
    unhinted = rc_context({"text.hinting": "no_hinting"})
    with unhinted, drawing(width, height, path, arrange=False) as figure:
        # One canvas, measured in inches, draws many times faster than a grid of axes.
        panel = figure.add_axes((0, 0, 1, 1), xlim=(0, width), ylim=(0, height))
        panel.set_axis_off()
        lefts = [_LEFT + mode * (_WIDTH + _GAP) for mode in range(len(series))]
        for left, name in zip(lefts, model.modes, strict=True):
            panel.text(left, height - _TOP + 0.08, _short(name, 30), weight="bold")
        for number, component in enumerate(tops):
            high, colour = height - _TOP - number * (tall + _GAP), f"C{number % 10}"
            title = f"{number}\n{model.weights[number] / model.weights.sum():.1%}"
            panel.text(_LEFT / 2, high - tall / 2, title, ha="center", va="center", size=8)
            for mode, pairs in enumerate(component.values()):
                if series[mode]:
                    column = model.factors[mode][:, number]
                    scaled = column / column.max() * tall
                    _draw_series(
                        panel, lefts[mode], high - tall, model.labels[mode], scaled, colour
                    )
                else:
                    _draw_bars(panel, lefts[mode], high, pairs, 0.15, colour)
    return figure


def plot_ranks(choice: RankChoice, path: FilePath | None) -> Figure:
    with drawing(5.5, 3.5, path) as figure:
        panel = figure.add_subplot(xlabel="rank", ylabel="log probability of a held-out event")
        panel.plot(choice.ranks, choice.scores, marker="o")
        panel.axvline(choice.rank, color="0.5", linestyle="--", label=f"best: {choice.rank}")
        panel.xaxis.set_major_locator(MaxNLocator(integer=True))
        panel.legend()
    return figure
