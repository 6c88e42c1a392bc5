"""Importance bars, the curve over time, and the histogram of uncertainty."""

import textwrap

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from tallynet._support.figures import drawing
from tallynet._support.files import FilePath
from tallynet._support.names import printable
from tallynet.reliability._curve import Array

_BLUE, _RED = "#4c78a8", "#c44e52"
_MEASURES = {
    "birnbaum": "Birnbaum importance",
    "criticality": "criticality: the share of the risk that goes if the event cannot occur",
    "fussell_vesely": "Fussell-Vesely importance: P(event | top event)",
    "raw": "risk achievement worth",
    "rrw": "risk reduction worth",
}


def _short(name: str) -> str:
    return "\n".join(textwrap.wrap(printable(name), 40, max_lines=2, placeholder="..."))


def _axes(figure: Figure, ax: Axes | None, top: str) -> Axes:
    axes = ax or figure.subplots()
    axes.set_title(_short(top), loc="left")
    axes.spines[["top", "right"]].set_visible(False)
    return axes


def plot_importance(
    top: str,
    events: list[str],
    measure: str,
    values: Array,
    count: int,
    path: FilePath | None,
    ax: Axes | None,
) -> Figure:
    """An infinite value gets a hatched bar that is longer than all others."""
    shown = np.argsort(-values, kind="stable")[:count]
    values = values[shown]
    longest = 1.15 * values[np.isfinite(values)].max(initial=0) or 1
    with drawing(7.5, 1.3 + 0.32 * len(shown), path, ax=ax) as figure:
        axes = _axes(figure, ax, top)
        bars = axes.barh(range(len(shown)), np.nan_to_num(values, posinf=longest), color=_BLUE)
        for bar, value in zip(bars, values, strict=True):
            if value == np.inf:
                bar.set(hatch="//", edgecolor="white")
        texts = ["infinite" if value == np.inf else f"{value:.3g}" for value in values]
        axes.bar_label(bars, texts, padding=3, fontsize=9)
        axes.set_yticks(range(len(shown)), [_short(events[at]) for at in shown], fontsize=9)
        axes.set_xlabel(_MEASURES[measure])
        axes.margins(x=0.12, y=0.02)
        axes.invert_yaxis()
    return figure


def plot_curve(
    top: str, times: Array, values: Array, mean: float, path: FilePath | None, ax: Axes | None
) -> Figure:
    with drawing(7.5, 4, path, ax=ax) as figure:
        axes = _axes(figure, ax, top)
        axes.plot(times, values, color=_BLUE, linewidth=1.2)
        axes.axhline(mean, color=_RED, linestyle="--", linewidth=1, label=f"mean {mean:.3g}")
        axes.set(xlabel="hours", ylabel="probability", xlim=(0, times[-1]), ylim=(0, None))
        axes.legend(loc="lower right", bbox_to_anchor=(1, 1), frameon=False, borderaxespad=0)
    return figure


def plot_histogram(
    top: str, samples: Array, summary: dict[str, float], path: FilePath | None, ax: Axes | None
) -> Figure:
    """The scale is logarithmic if the samples span a decade."""
    low, high = samples.min(), samples.max()
    with drawing(7.5, 4, path, ax=ax) as figure:
        axes = _axes(figure, ax, top)
        if 0 < low < high / 10:
            axes.set_xscale("log")
            axes.xaxis.set_major_formatter("{x:g}")  # The default needs math text, which is off.
            axes.xaxis.set_minor_formatter("")
            bins = np.geomspace(low, high, 51)
        else:
            margin = 0 if high > low * (1 + 1e-9) else high / 10 or 1e-9
            bins = np.linspace(low - margin, high + margin, 51)
        axes.hist(samples, bins.tolist(), color=_BLUE)
        for name, color, style in (("5%", "k", ":"), ("mean", _RED, "--"), ("95%", "k", ":")):
            label = f"{name}: {summary[name]:.3g}"
            axes.axvline(summary[name], color=color, linestyle=style, linewidth=1, label=label)
        axes.set(xlabel="probability", ylabel="samples")
        axes.legend(frameon=False)
    return figure
