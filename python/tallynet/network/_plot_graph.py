"""A network as boxes and arrows, with posterior bars in the boxes. Lengths are in inches."""

import math
from itertools import combinations
from typing import NamedTuple

from matplotlib.axes import Axes
from matplotlib.collections import LineCollection, PolyCollection
from matplotlib.figure import Figure

from tallynet import _core
from tallynet._figures import drawing
from tallynet._files import FilePath
from tallynet.errors import TooLarge
from tallynet.network._layers import Edge, arrange, depths_by_arcs, depths_by_distance
from tallynet.network._plot_bars import BAR_COLOUR, CERTAIN_COLOUR, percent, short
from tallynet.network._posterior import Posterior
from tallynet.network._views import bar_length, likeliest

MOST_NODES = 500

_WIDTH, _LINE, _ACROSS, _DOWN = 1.7, 0.16, 0.25, 0.5
_MOST_STATES = 8
_EDGE_COLOUR = "#777777"

Point = tuple[float, float]


class _Box(NamedTuple):
    title: str
    notes: list[str]
    bars: list[tuple[str, float]]
    left: float = 0
    top: float = 0

    @property
    def height(self) -> float:
        return _LINE * (1.5 + len(self.notes) + len(self.bars))


def refuse_crowd(count: int) -> None:
    if count > MOST_NODES:
        message = f"{count} variables are too many to draw; name at most {MOST_NODES} in variables="
        raise TooLarge(message, count, MOST_NODES)


def _box(core: _core.Model, variable: int, posterior: Posterior | None) -> _Box:
    name = core.name(variable)
    gate = core.gate_kind(variable) if core.is_bayesian else None
    notes = [] if gate is None else [gate.name]
    states = posterior._distribution(name) if posterior is not None and name in posterior else []
    if len(states) > _MOST_STATES:
        notes.append(f"likeliest {_MOST_STATES} of {len(states)} states")
    return _Box(name, notes, likeliest(states, _MOST_STATES))


def _edges(core: _core.Model, variables: list[int]) -> list[Edge]:
    position = {variable: at for at, variable in enumerate(variables)}

    def shown(factor: int) -> list[int]:
        return [position[member] for member in core.scope(factor) if member in position]

    if core.is_bayesian:
        return [(parent, at) for v, at in position.items() for parent in shown(v)[:-1]]
    scopes = (sorted(shown(factor)) for factor in range(core.factor_count()))
    return sorted({pair for scope in scopes for pair in combinations(scope, 2)})


def _place(boxes: list[_Box], rows: list[list[int]]) -> tuple[float, float]:
    """Moves the boxes to their rows; returns the width and height of all."""
    step = _WIDTH + _ACROSS
    width, top = step * max(map(len, rows), default=1), _ACROSS
    for row in rows:
        left = (width - step * len(row) + _ACROSS) / 2
        for at, node in enumerate(row):
            boxes[node] = boxes[node]._replace(left=left + at * step, top=top)
        top += max(boxes[node].height for node in row) + _DOWN
    return width, max(top - _DOWN + _ACROSS, 1)


def _route(start: _Box, end: _Box, boxes_by_top: dict[float, list[_Box]]) -> list[Point]:
    """From one box down to another, through the gaps of the rows between them."""
    first, last = start.left + _WIDTH / 2, end.left + _WIDTH / 2
    if start.top == end.top:
        return [(first, start.top), ((first + last) / 2, start.top - _DOWN / 2), (last, end.top)]
    points = [(first, start.top + start.height)]
    for top, row in boxes_by_top.items():
        bottom = top + max(box.height for box in row)
        if top == start.top and bottom > points[0][1]:
            points.append((first, bottom))
        elif start.top < top < end.top:
            x = first + (last - first) * (top - start.top) / (end.top - start.top)
            for box in row:
                if box.left - _ACROSS / 2 < x < box.left + _WIDTH + _ACROSS / 2:
                    # Keeping a little of the offset parts edges that share a gap.
                    offset = x - box.left - _WIDTH / 2
                    x += math.copysign((_WIDTH + _ACROSS / 2) / 2, offset) - offset * 0.88
                    break
            points += [(x, top), (x, bottom)]
    lean = 0.35 * _WIDTH * math.tanh((points[-1][0] - last) / (2 * _WIDTH))
    return [*points, (last + lean, end.top)]


def _arrowhead(route: list[Point]) -> list[Point]:
    (x0, y0), (x1, y1) = route[-2:]
    angle = math.atan2(y0 - y1, x0 - x1)
    wings = (angle - 0.35, angle + 0.35)
    return [(x1, y1), *((x1 + 0.11 * math.cos(a), y1 + 0.11 * math.sin(a)) for a in wings)]


def _rectangle(left: float, top: float, width: float, height: float) -> list[Point]:
    return [(left, top), (left + width, top), (left + width, top + height), (left, top + height)]


def _draw_boxes(axes: Axes, boxes: list[_Box]) -> None:
    def write(x: float, y: float, text: str, align: str, **style: object) -> None:
        axes.text(x, y, text, style, ha=align, va="center", zorder=4, in_layout=False)

    bars, colours = [], []
    for box in boxes:
        middle, y = box.left + _WIDTH / 2, box.top + 0.75 * _LINE
        write(middle, y, short(box.title, 20), "center", size=8, weight="bold")
        for note in box.notes:
            y += _LINE
            write(middle, y, note, "center", size=7, style="italic", color="#555555")
        for state, probability in box.bars:
            y += _LINE
            length = (_WIDTH - 0.1) * bar_length(probability)
            bars.append(_rectangle(box.left + 0.05, y - 0.45 * _LINE, length, 0.84 * _LINE))
            colours.append(CERTAIN_COLOUR if probability == 1 else BAR_COLOUR)
            write(box.left + 0.08, y, short(state, 17), "left", size=7)
            write(box.left + _WIDTH - 0.08, y, percent(probability), "right", size=7)
    frames = [_rectangle(box.left, box.top, _WIDTH, box.height) for box in boxes]
    axes.add_collection(PolyCollection(frames, fc="#fafafa", ec="#444444", lw=0.8, zorder=2))
    axes.add_collection(PolyCollection(bars, fc=colours, lw=0, alpha=0.5, zorder=3))


def plot_graph(
    core: _core.Model, variables: list[int], posterior: Posterior | None, path: FilePath | None
) -> Figure:
    boxes = [_box(core, variable, posterior) for variable in variables]
    edges = _edges(core, variables)
    depths = (depths_by_arcs if core.is_bayesian else depths_by_distance)(len(boxes), edges)
    rows = arrange(depths, edges, widest=max(10, round(1.5 * math.sqrt(len(boxes)))))
    width, height = _place(boxes, rows)
    by_top = {boxes[row[0]].top: [boxes[node] for node in row] for row in rows}
    ends = (sorted((boxes[a], boxes[b]), key=lambda box: box.top) for a, b in edges)
    routes = [_route(start, end, by_top) for start, end in ends]
    with drawing(width, height, path, arrange=False) as figure:
        axes = figure.add_axes((0, 0, 1, 1), xlim=(0, width), ylim=(height, 0))
        axes.set_axis_off()
        axes.add_collection(LineCollection(routes, color=_EDGE_COLOUR, lw=0.8, zorder=1))
        if core.is_bayesian:
            heads = [*map(_arrowhead, routes)]
            axes.add_collection(PolyCollection(heads, fc=_EDGE_COLOUR, lw=0, zorder=3))
        _draw_boxes(axes, boxes)
    return figure
