"""A network as boxes and arrows, with posterior bars in the boxes. Lengths are in inches."""

import math
from collections.abc import Mapping

from matplotlib.axes import Axes
from matplotlib.collections import LineCollection, PolyCollection
from matplotlib.figure import Figure

from tallynet import _core
from tallynet._support.figures import drawing
from tallynet._support.files import FilePath
from tallynet._support.names import shortened
from tallynet.errors import TooLarge
from tallynet.network._views import Distribution, bar_length
from tallynet.network.plots._bars import BAR_COLOUR, CERTAIN_COLOUR, percent
from tallynet.network.plots._contents import box_of, edges_between
from tallynet.network.plots._layout import LINE, WIDTH, Box, Point, extent, place

_MOST_NODES = 500

_EDGE_COLOUR = "#777777"
_FILLS = {"Decision": "#e3f1df", "Utility": "#fbf0cf"}


def check_size(count: int) -> None:
    if count > _MOST_NODES:
        message = (
            f"{count} variables are too many to draw; name at most {_MOST_NODES} in variables="
        )
        raise TooLarge(message, count, _MOST_NODES)


def _arrowhead(route: list[Point]) -> list[Point]:
    (x0, y0), (x1, y1) = route[-2:]
    angle = math.atan2(y0 - y1, x0 - x1)
    wings = (angle - 0.35, angle + 0.35)
    return [(x1, y1), *((x1 + 0.11 * math.cos(a), y1 + 0.11 * math.sin(a)) for a in wings)]


def _rectangle(left: float, top: float, width: float, height: float) -> list[Point]:
    return [(left, top), (left + width, top), (left + width, top + height), (left, top + height)]


def _outline(box: Box) -> list[Point]:
    """A utility has pointed ends, as in an influence diagram."""
    if box.kind != "Utility":
        return _rectangle(box.left, box.top, WIDTH, box.height)
    a, b, c, d = _rectangle(box.left + 0.08, box.top, WIDTH - 0.16, box.height)
    return [a, b, (box.left + WIDTH, box.centre[1]), c, d, (box.left, box.centre[1])]


def _draw_boxes(axes: Axes, boxes: list[Box]) -> None:
    def write(x: float, y: float, text: str, align: str, **style: object) -> None:
        axes.text(x, y, text, style, ha=align, va="center", zorder=4, in_layout=False)

    bars, colours = [], []
    for box in boxes:
        middle, y = box.left + WIDTH / 2, box.top + 0.75 * LINE
        title = shortened(box.title, 28)
        write(middle, y, title, "center", size=min(8, 170 / max(len(title), 1)), weight="bold")
        for remark in box.remarks:
            y += LINE
            write(middle, y, remark, "center", size=7, style="italic", color="#555555")
        for state, probability, error in box.bars:
            y += LINE
            length = (WIDTH - 0.1) * bar_length(probability)
            bars.append(_rectangle(box.left + 0.05, y - 0.45 * LINE, length, 0.84 * LINE))
            colours.append(CERTAIN_COLOUR if probability == 1 and not error else BAR_COLOUR)
            write(box.left + 0.08, y, shortened(state, 11 if error else 17), "left", size=7)
            write(box.left + WIDTH - 0.08, y, percent(probability, error), "right", size=7)
    frames, fills = [*map(_outline, boxes)], [_FILLS.get(box.kind, "#fafafa") for box in boxes]
    axes.add_collection(PolyCollection(frames, fc=fills, ec="#444444", lw=0.8, zorder=2))
    axes.add_collection(PolyCollection(bars, fc=colours, lw=0, alpha=0.5, zorder=3))


def plot_graph(
    core: _core.Model,
    names: list[str],
    distributions: Mapping[str, Distribution],
    path: FilePath | None,
    ax: Axes | None,
) -> Figure:
    boxes = [box_of(core, name, distributions) for name in names]
    edges = edges_between(core, names)
    routes = place(boxes, list(edges), core.is_bayesian)
    width, height = extent(boxes)
    styles = ["dashed" if indirect else "solid" for indirect in edges.values()] or ["solid"]
    with drawing(width, height, path, arrange=False, ax=ax) as figure:
        axes = figure.add_axes((0, 0, 1, 1)) if ax is None else ax
        axes.set(xlim=(0, width), ylim=(height, 0))
        axes.set_axis_off()
        axes.add_collection(LineCollection(routes, color=_EDGE_COLOUR, lw=0.8, ls=styles, zorder=1))
        if core.is_bayesian:
            heads = [*map(_arrowhead, routes)]
            axes.add_collection(PolyCollection(heads, fc=_EDGE_COLOUR, lw=0, zorder=3))
        _draw_boxes(axes, boxes)
    return figure
