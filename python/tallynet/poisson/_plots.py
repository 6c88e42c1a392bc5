"""Figures of factors and of the choice of rank. Importing this loads matplotlib."""

from collections.abc import Sequence

import numpy as np
from matplotlib import rc_context
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.dates import AutoDateLocator, ConciseDateFormatter, date2num
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from tallynet._support.figures import drawing
from tallynet._support.files import FilePath
from tallynet._support.names import shortened
from tallynet.errors import ModelError
from tallynet.poisson._components import Components, Floats
from tallynet.tensor._labels import is_series

_MOST_COMPONENTS = 100
_MOST_POINTS = 2000
# Inches: of a panel, of the gap after it, of the left margin, and of those above and below.
_WIDTH, _GAP, _LEFT, _MARGIN = 3.0, 0.28, 0.6, 0.45


def _colour(component: int) -> str:
    return f"C{component % 10}"


def _is_drawn_in_order(model: Components, mode: int, top: int) -> bool:
    """Times and long runs of numbers are drawn in order, names by rank."""
    labels = model.labels[mode]
    if model.modes[mode] in model.axes.bins or model.axes.times(mode) is not None:
        return len(labels) > 1
    return 2 * top < len(labels) <= _MOST_POINTS and is_series(labels)


def _set_scale(panel: Axes, model: Components, mode: int) -> tuple[Floats, Floats]:
    """Puts dates or labels along the panel, and returns where each slice begins and ends."""
    labels, times = model.labels[mode], model.axes.times(mode)
    if times is None:
        ticks = range(0, len(labels), -(-len(labels) // 8))
        panel.set_xticks(ticks, [shortened(labels[at], 9) for at in ticks])
        middles = np.arange(len(labels), dtype=float)
        return middles - 0.5, middles + 0.5
    locator = AutoDateLocator(minticks=3, maxticks=7)  # type: ignore[no-untyped-call]
    panel.xaxis.set_major_locator(locator)
    panel.xaxis.set_major_formatter(ConciseDateFormatter(locator))  # type: ignore[no-untyped-call]
    begins = date2num(times)  # type: ignore[no-untyped-call]
    distinct = np.unique(begins)
    gaps = np.diff(distinct)
    usual = np.quantile(gaps, 0.25, method="lower") if len(gaps) else 1
    # A period lasts until the next one, unless the labels skip some.
    lengths = np.append(np.where(gaps < 1.5 * usual, gaps, usual), usual)
    return begins, begins + lengths[np.searchsorted(distinct, begins)]


def _draw_series(panel: Axes, model: Components, mode: int, lows: Floats, tall: float) -> None:
    """One mode of all the components, above each other on one scale."""
    begins, ends = _set_scale(panel, model, mode)
    order = np.argsort(begins, kind="stable")
    firsts = np.arange(0, len(order), -(-len(order) // _MOST_POINTS))  # Of runs drawn as one.
    edges = np.column_stack(
        [begins[order][firsts], np.maximum.reduceat(ends[order], firsts)]
    ).ravel()
    panel.set(xlim=(edges[0], edges[-1]), yticks=[])
    panel.tick_params(labelsize=7, length=2, color="0.6", labeltop=len(lows) > 3)
    panel.xaxis.get_offset_text().set_fontsize(7)
    panel.spines[:].set_visible(False)
    panel.grid(axis="x", color="0.88", linewidth=0.5)
    panel.set_axisbelow(True)
    for number, low in enumerate(lows):
        shares = model.factors[mode][:, number]
        peak = int(np.argmax(shares))
        heights = np.zeros(len(edges))
        heights[::2] = np.maximum.reduceat(shares[order], firsts) / shares[peak] * tall
        panel.fill_between(
            edges, low, low + heights, step="post", color=_colour(number), linewidth=0.5
        )
        late = 2 * begins[peak] > edges[0] + edges[-1]
        panel.text(
            begins[peak] if late else ends[peak],
            low + tall,
            f" {shortened(model.labels[mode][peak], 40)} ",
            ha="right" if late else "left",
            va="top",
            size=7,
            bbox={"facecolor": "white", "alpha": 0.7, "linewidth": 0, "pad": 0.5},
        )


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
        panel.text(left + 0.03, middle, f"{share:.1%}  {shortened(label, 40)}", va="center", size=7)


def plot_factors(model: Components, path: FilePath | None, top: int, components: int) -> Figure:
    if not (1 <= components <= _MOST_COMPONENTS and 1 <= top <= 30):
        raise ModelError(f"draw from 1 to {_MOST_COMPONENTS} components and 1 to 30 top labels")
    tops = model.top_labels(top)[:components]
    tall = max(0.15 * top, 0.75)
    lows = _MARGIN + np.arange(len(tops))[::-1] * (tall + _GAP)
    lefts = _LEFT + np.arange(len(model.modes)) * (_WIDTH + _GAP)
    width, height = lefts[-1] + _WIDTH + _GAP, lows[0] + tall + _MARGIN
    # Fitting each letter to the pixel grid would take a third of the time.
    unhinted = rc_context({"text.hinting": "no_hinting"})
    with unhinted, drawing(width, height, path, arrange=False) as figure:
        # One canvas, measured in inches, draws many times faster than a grid of axes.
        canvas = figure.add_axes((0, 0, 1, 1), xlim=(0, width), ylim=(0, height))
        canvas.set_axis_off()
        for low, name, weight in zip(lows, model.names, model.weights, strict=False):
            title = f"{shortened(str(name), 16)}\n{weight / model.weights.sum():.1%}"
            turn = 90 if isinstance(name, str) else 0
            canvas.text(
                _LEFT / 2, low + tall / 2, title, ha="center", va="center", size=8, rotation=turn
            )
        for mode, (left, name) in enumerate(zip(lefts, model.modes, strict=True)):
            canvas.text(left, height - 0.2, shortened(name, 30), weight="bold")
            if _is_drawn_in_order(model, mode, top):
                box = (left / width, _MARGIN / height, _WIDTH / width, 1 - 2 * _MARGIN / height)
                panel = figure.add_axes(box, ylim=(_MARGIN, height - _MARGIN))
                _draw_series(panel, model, mode, lows, tall)
                continue
            for number, (low, component) in enumerate(zip(lows, tops, strict=True)):
                _draw_bars(canvas, left, low + tall, component[name], 0.15, _colour(number))
    return figure


def plot_ranks(
    ranks: Sequence[int], scores: Floats, best: int, path: FilePath | None, ax: Axes | None
) -> Figure:
    with drawing(5.5, 3.5, path, ax=ax) as figure:
        panel = ax or figure.add_subplot()
        panel.set(xlabel="rank", ylabel="log probability of a held-out event")
        panel.plot(ranks, scores, marker="o")
        panel.axvline(best, color="0.5", linestyle="--", label=f"best: {best}")
        panel.xaxis.set_major_locator(MaxNLocator(integer=True))
        panel.legend()
    return figure
