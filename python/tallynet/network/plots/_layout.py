"""Where the boxes and edges of a network's picture go. Lengths are in inches, and y runs down."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from tallynet.network._views import Distribution
from tallynet.network.plots._layers import Edge, arrange, depths_by_arcs, depths_by_distance

WIDTH, LINE = 1.7, 0.16
_ACROSS, _DOWN = 0.25, 0.5
_LONGEST_SIDE = 60

Point = tuple[float, float]


class Box(NamedTuple):
    title: str
    kind: str
    remarks: list[str]
    bars: Distribution
    noted: Sequence[float] | None  # The position in the node's notes.
    left: float = 0
    top: float = 0

    @property
    def height(self) -> float:
        return LINE * (1.5 + len(self.remarks) + len(self.bars))

    @property
    def centre(self) -> Point:
        return self.left + WIDTH / 2, self.top + self.height / 2


def place(boxes: list[Box], edges: list[Edge], directed: bool) -> list[list[Point]]:
    """Moves the boxes to their noted positions, or else into layers. Returns each edge's route."""
    widest = max(10, round(1.5 * math.sqrt(len(boxes))))
    if _place_as_noted(boxes, edges if directed else [], widest):
        return [[_border(boxes[a], boxes[b]), _border(boxes[b], boxes[a])] for a, b in edges]
    depths = (depths_by_arcs if directed else depths_by_distance)(len(boxes), edges)
    rows = arrange(depths, edges, widest)
    _place_in_rows(boxes, rows, _ACROSS)
    by_top = {boxes[row[0]].top: [boxes[node] for node in row] for row in rows}
    ends = (sorted((boxes[a], boxes[b]), key=lambda box: box.top) for a, b in edges)
    return [_route(start, end, by_top) for start, end in ends]


def extent(boxes: list[Box]) -> tuple[float, float]:
    """The width and the height of a picture of these boxes."""
    right = max((box.left for box in boxes), default=0) + WIDTH + _ACROSS / 2
    return right, max([1, *(box.top + box.height + _ACROSS for box in boxes)])


def _place_as_noted(boxes: list[Box], arcs: list[Edge], widest: int) -> bool:
    """Spreads the noted positions until no boxes overlap, and puts the other boxes below them.

    Returns False if most nodes have no position, or if some lie too close together to be parted.
    """
    noted = {at: box.noted for at, box in enumerate(boxes) if box.noted is not None}
    if len(noted) < max(2, len(boxes) / 2):
        return False
    # In some files y runs up. Arcs mostly point down, which tells the two apart.
    fall = sum(np.sign(noted[b][1] - noted[a][1]) for a, b in arcs if a in noted and b in noted)
    centres = np.array(list(noted.values())) * (1, -0.8 if fall < 0 else 0.8)
    halves = np.array([(WIDTH / 2, boxes[at].height / 2) for at in noted])
    first, second = np.triu_indices(len(noted), 1)
    room = abs(centres[first] - centres[second]) / (halves[first] + halves[second] + _ACROSS)
    tightest = room.max(axis=1).min()
    if not 0 < np.ptp(centres, axis=0).max() <= tightest * _LONGEST_SIDE:
        return False
    corners = centres / tightest - halves
    corners += (_ACROSS / 2, _ACROSS) - corners.min(axis=0)
    for at, (left, top) in zip(noted, corners.tolist(), strict=True):
        boxes[at] = boxes[at]._replace(left=left, top=top)
    others = [at for at in range(len(boxes)) if at not in noted]
    rows = [others[at : at + widest] for at in range(0, len(others), widest)]
    _place_in_rows(boxes, rows, extent([boxes[at] for at in noted])[1] + _ACROSS)
    return True


def _border(box: Box, towards: Box) -> Point:
    """Where the line between two centres leaves the first box."""
    (x, y), (far_x, far_y) = box.centre, towards.centre
    share = 0.5 / max(abs(far_x - x) / WIDTH, abs(far_y - y) / box.height)
    return x + share * (far_x - x), y + share * (far_y - y)


def _place_in_rows(boxes: list[Box], rows: list[list[int]], top: float) -> None:
    step = WIDTH + _ACROSS
    width = step * max(map(len, rows), default=1)
    for row in rows:
        left = (width - step * len(row) + _ACROSS) / 2
        for at, node in enumerate(row):
            boxes[node] = boxes[node]._replace(left=left + at * step, top=top)
        top += max(boxes[node].height for node in row) + _DOWN


def _route(start: Box, end: Box, boxes_by_top: dict[float, list[Box]]) -> list[Point]:
    """From one box down to another, through the gaps of the rows between them."""
    first, last = start.left + WIDTH / 2, end.left + WIDTH / 2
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
                if box.left - _ACROSS / 2 < x < box.left + WIDTH + _ACROSS / 2:
                    # A little of the offset is kept, so that edges through one gap stay apart.
                    offset = x - box.left - WIDTH / 2
                    x += math.copysign((WIDTH + _ACROSS / 2) / 2, offset) - offset * 0.88
                    break
            points += [(x, top), (x, bottom)]
    lean = 0.35 * WIDTH * math.tanh((points[-1][0] - last) / (2 * WIDTH))
    return [*points, (last + lean, end.top)]
