"""Pictures of Boolean models, in which the members of blocks and groups are written out."""

import textwrap
from collections import defaultdict
from collections.abc import Sequence
from itertools import zip_longest

import numpy as np
from matplotlib.axes import Axes as Panel
from matplotlib.figure import Figure
from numpy.typing import NDArray

from tallynet._support.figures import drawing
from tallynet._support.files import FilePath
from tallynet._support.names import printable, shortened
from tallynet.boolean._blocks import Columns
from tallynet.tensor._axes import Axes

_LINE_INCHES = 0.16
_LETTER_INCHES = 0.068
_LETTERS = 52  # In a line of members.
_CAPTION_LETTERS = 24
_MOST_LINES = 6
_MOST_CORE_LINES = 4

Lines = list[str]


def _members(labels: Sequence[str], side: NDArray[np.int32], start: str = "") -> Lines:
    """As many labels as fit in a few lines. No label is split between two."""
    lines = [start]
    for shown, index in enumerate(side[: _MOST_LINES * _LETTERS].tolist()):
        label = shortened(labels[index], _LETTERS - len(start) - 2)
        if len(lines[-1]) + len(label) + 2 > _LETTERS:
            if len(lines) == _MOST_LINES:
                return [*lines, f"and {len(side) - shown:,} more"]
            lines.append("")
        lines[-1] += label + (" · " if shown + 1 < len(side) else "")
    return lines


class _Table:
    """Rows of cells, each a few lines of text, under a row of headings."""

    def __init__(
        self, headings: Sequence[str], rows: list[list[Lines]], letters: list[int]
    ) -> None:
        self._rows = [[[shortened(heading, _LETTERS)] for heading in headings], *rows]
        self._lefts = np.cumsum([0, *letters]) + 2 * np.arange(len(letters) + 1)
        self._tops = np.cumsum([0, *(max(map(len, row)) + 0.7 for row in self._rows)])
        self.width = _LETTER_INCHES * float(self._lefts[-1])
        self.height = _LINE_INCHES * float(self._tops[-1])

    def draw(self, panel: Panel) -> None:
        panel.set(xlim=(-1, self._lefts[-1]), ylim=(self._tops[-1], 0))
        panel.set_axis_off()
        for number, row in enumerate(self._rows):
            top, bottom = self._tops[number : number + 2]
            if number % 2:
                panel.axhspan(top, bottom, color="#e8f0f8", linewidth=0)
            for left, lines in zip(self._lefts[:-1], row, strict=True):
                weight = "normal" if number else "bold"
                text = "\n".join(lines)
                panel.text(left, top + 0.35, text, va="top", size=8, weight=weight, linespacing=1.4)


def plot_blocks(
    axes: Axes,
    factors: Sequence[Columns],
    captions: Sequence[Lines],
    title: str,
    path: FilePath | None,
    ax: Panel | None,
) -> Figure:
    """A row for each of the first components, as many as have `captions`."""
    modes = list(zip(axes.labels, factors, strict=True))
    rows = [
        [caption, *(_members(labels, factor.column(number)) for labels, factor in modes)]
        for number, caption in enumerate(captions)
    ]
    letters = [max([_CAPTION_LETTERS, *(len(line) for caption in captions for line in caption)])]
    table = _Table(["", *axes.modes], rows, letters + [_LETTERS] * len(modes))
    with drawing(table.width, table.height + 0.5, path, ax=ax) as figure:
        panel = ax or figure.add_subplot()
        panel.set_title(title)
        table.draw(panel)
    return figure


def _group(mode: int, column: int) -> str:
    """The name of a factor's column: A0, A1, ... in the first mode, and B0, ... in the second."""
    return f"{chr(ord('A') + mode % 26) * (1 + mode // 26)}{column}"


def _sample(labels: Sequence[str], side: NDArray[np.int32]) -> str:
    first = shortened(labels[int(side[0])], 18)
    return first if len(side) == 1 else f"{first} +{len(side) - 1:,}"


def _draw_core(panel: Panel, axes: Axes, cells: NDArray[np.int32], names: list[Lines]) -> None:
    """The first mode's groups down and the last mode's across. A square names the groups of the
    modes between that the core links them by."""
    links = defaultdict(list)
    for first, *between, last in sorted(cells.tolist()):
        links[first, last].append("".join(_group(*group) for group in enumerate(between, 1)))
    filled = np.zeros((len(names[0]), len(names[-1])))
    for (first, last), groups in links.items():
        filled[first, last] = 1
        text = textwrap.fill(" ".join(groups), 10, max_lines=_MOST_CORE_LINES, placeholder=" …")
        panel.text(last + 0.5, first + 0.5, text, ha="center", va="center", size=7)
    panel.pcolormesh(filled, cmap="Blues", vmin=0, vmax=3, edgecolor="#d0d8e0", linewidth=0.5)
    panel.set(
        ylim=(len(filled), 0), xlabel=printable(axes.modes[-1]), ylabel=printable(axes.modes[0])
    )
    panel.set_yticks(np.arange(len(names[0])) + 0.5, names[0], size=8)
    panel.set_xticks(np.arange(len(names[-1])) + 0.5, names[-1], size=8, rotation=30, ha="right")


def plot_core(
    axes: Axes,
    factors: Sequence[Columns],
    cells: NDArray[np.int32],
    most: int,
    title: str,
    path: FilePath | None,
    ax: Panel | None,
) -> Figure:
    """The core among the first `most` groups of each mode, above the members of those groups."""
    names: list[Lines] = []
    members: list[list[Lines]] = []
    for mode, (labels, factor) in enumerate(zip(axes.labels, factors, strict=True)):
        sides = [(_group(mode, n), factor.column(n)) for n in range(min(most, len(factor.sizes)))]
        members.append([_members(labels, side, f"{name}:  ") for name, side in sides])
        names.append([f"{name}: {_sample(labels, side)}" for name, side in sides])
    rows = [list(row) for row in zip_longest(*members, fillvalue=[""])]
    table = _Table(axes.modes, rows, [_LETTERS] * len(factors))
    core_height = 1.2 + 0.5 * len(names[0])
    width = max(table.width, 2.5 + 0.65 * len(names[-1]))
    with drawing(width, core_height + table.height + 0.5, path, ax=ax) as figure:
        if ax is None:
            parts = figure.add_gridspec(2, height_ratios=[core_height, table.height])
            ax = figure.add_subfigure(parts[0]).add_subplot()
            table.draw(figure.add_subfigure(parts[1]).add_subplot())
        ax.set(title=title, xticks=[], yticks=[])
        if len(cells):
            _draw_core(ax, axes, cells[(cells < most).all(axis=1)], names)
    return figure
