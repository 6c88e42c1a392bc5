"""A bar chart of a posterior."""

from collections.abc import Iterable

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle

from tallynet._support.figures import drawing
from tallynet._support.files import FilePath
from tallynet._support.names import shortened
from tallynet.errors import TooLarge
from tallynet.network._views import Distribution, bar_length, likeliest

BAR_COLOUR = "#4c78a8"
CERTAIN_COLOUR = "#e08a3c"

_MOST_BARS = 600
_MOST_STATES = 40
_BARS_IN_A_COLUMN = 50
_PANEL, _LETTER = 3.6, 0.075  # Inches.

_Bar = tuple[float, str, float, float]  # Place, label, probability and standard error.


def percent(probability: float, error: float = 0) -> str:
    """Only the impossible reads 0%, and only the certain 100%. A rare state reads like 2e-11."""
    if error:
        return f"{100 * probability:.1f} ± {max(100 * error, 0.1):.1f}%"
    if 0 < probability < 0.0005:
        return f"{probability:.0e}".replace("e-0", "e-")
    if probability in (0, 1):
        return f"{probability:.0%}"
    return ">99.9%" if 0.9995 <= probability < 1 else f"{probability:.1%}"


def plot_bars(
    distributions: Iterable[tuple[str, Distribution]],
    label: str,
    path: FilePath | None,
    ax: Axes | None,
) -> Figure:
    shown = [(name, likeliest(states, _MOST_STATES)) for name, states in distributions]
    count = sum(len(states) for _, states in shown)
    if count > _MOST_BARS:
        message = f"{count} bars are too many to read; choose variables with at most {_MOST_BARS}"
        raise TooLarge(message, count, _MOST_BARS)
    share = count / max(-(-count // _BARS_IN_A_COLUMN), 1) if ax is None else count
    columns: list[list[_Bar]] = [[]]
    for name, states in shown:
        if len(columns[-1]) >= share:
            columns.append([])
        bars = columns[-1]
        first = bars[-1][0] + 1.6 if bars else 0
        for at, (state, probability, error) in enumerate(states):
            bars.append(
                (first + at, f"{shortened(name, 28)} = {shortened(state, 20)}", probability, error)
            )

    depth = max((bars[-1][0] for bars in columns if bars), default=0)
    longest = max((len(text) for bars in columns for _, text, *_ in bars), default=0)
    margin = 0.2 + _LETTER * longest
    width, height = (margin + _PANEL) * len(columns), 1 + 0.21 * depth
    with drawing(width, height, path, arrange=False, ax=ax) as figure:
        for at, bars in enumerate(columns):
            left = (margin + _PANEL) * at + margin
            frame = (left / width, 0.55 / height, _PANEL / width, 1 - 0.65 / height)
            axes = figure.add_axes(frame) if ax is None else ax
            axes.set(ylim=(depth + 0.8, -0.8), xlabel=label)
            _draw_bars(axes, bars)
    return figure


def _draw_bars(axes: Axes, bars: list[_Bar]) -> None:
    for place, label, value, error in bars:
        colour = CERTAIN_COLOUR if value == 1 and not error else BAR_COLOUR
        # barh would double the time, by working out axis limits that are known already.
        axes.add_artist(Rectangle((0, place - 0.4), bar_length(value), 0.8, facecolor=colour))
        axes.text(-0.02, place, label, ha="right", va="center", size=8)
        end = bar_length(value + error)
        if error:
            axes.plot([bar_length(value - error), end], [place, place], "k|-", lw=1, ms=4)
        axes.text(end + 0.01, place, percent(value, error), va="center", size=8)
    right = 1.35 if any(error for *_, error in bars) else 1.17
    axes.set(xlim=(0, right), xticks=[0, 0.25, 0.5, 0.75, 1], yticks=[])
    axes.spines[["top", "right"]].set_visible(False)
