"""A fault tree with the usual symbols. Lengths are in inches, and y falls with each level."""

import textwrap
from dataclasses import dataclass, field
from typing import Any

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Circle, PathPatch, Polygon, Rectangle
from matplotlib.path import Path

from tallynet._support.figures import drawing
from tallynet._support.files import FilePath
from tallynet._support.names import printable
from tallynet.errors import TooLarge
from tallynet.reliability._terms import Definition, Formula, Term

MOST_COLUMNS = 150
MOST_LEVELS = 40
_READABLE_COLUMNS = 20
_READABLE_LEVELS = 8
_COLUMN, _LEVEL, _BOX, _SYMBOL = 1.25, 1.35, 0.55, 0.42
_INK: dict[str, Any] = {"edgecolor": "#333333", "linewidth": 1, "zorder": 2}
_GATE_FILL, _EVENT_FILL = "#cfe0f1", "#fbe3c0"


@dataclass
class _Shape:
    name: str
    label: str
    symbol: str  # A connective, a kind of event, "transfer" or "more".
    note: str = ""  # Written inside the symbol.
    inputs: list["_Shape"] = field(default_factory=list)
    x: float = 0


def _unfold(events: dict[str, Definition], top: str, levels: int) -> list[list[_Shape]]:
    """Level by level. A gate that is drawn elsewhere, or lies too deep, is a transfer triangle."""
    opened: set[str] = set()
    rows: list[list[_Shape]] = []
    waiting: list[tuple[_Shape, Formula]] = [(_Shape("", "", ""), top)]
    while waiting:
        rows.append([shape for shape, _ in waiting])
        below: list[tuple[_Shape, Formula]] = []
        for shape, formula in waiting:
            if shape.symbol == "more":
                continue
            if isinstance(formula, str):
                event = events[formula]
                shape.name, shape.label, shape.symbol = event.key, event.label, event.kind
                if event.kind != "gate":
                    shape.note = {"member": "CCF", "house-event": str(event.body)}.get(
                        event.kind, ""
                    )
                    continue
                formula = Term("or", (event.body,)) if isinstance(event.body, str) else event.body
            if not isinstance(formula, Term):
                shape.symbol, shape.note = "house-event", str(formula)
            elif shape.name in opened or len(rows) > levels:
                shape.symbol = "transfer"
            else:
                opened |= {shape.name} - {""}
                shape.symbol, shape.note = formula.tag, _note(formula)
                shape.inputs = [_Shape("", "", "") for _ in formula.arguments[:_READABLE_COLUMNS]]
                if (more := len(formula.arguments) - len(shape.inputs)) > 0:
                    shape.inputs[-1] = _Shape(f"and {more + 1} more", "", "more")
                below += zip(shape.inputs, formula.arguments, strict=False)
        waiting = below
    return rows


def _note(formula: Term) -> str:
    if formula.attributes:
        return "-".join(value for _, value in formula.attributes) + f"/{len(formula.arguments)}"
    return "" if formula.tag in ("and", "or", "not") else formula.tag.upper()


def _columns(rows: list[list[_Shape]]) -> int:
    return sum(not shape.inputs for row in rows for shape in row)


def _place(shape: _Shape, column: int) -> int:
    """Gives each leaf a column from this one on, and returns the next that is free."""
    shape.x = (column + 0.5) * _COLUMN
    for below in shape.inputs:
        column = _place(below, column)
    if not shape.inputs:
        return column + 1
    shape.x = (shape.inputs[0].x + shape.inputs[-1].x) / 2
    return column


def _draw_symbol(axes: Axes, shape: _Shape, top: float) -> None:
    def scaled(*points: tuple[float, float]) -> list[tuple[float, float]]:
        return [(shape.x + across * _SYMBOL, top - down * _SYMBOL) for across, down in points]

    symbol = shape.symbol
    style: dict[str, Any] = _INK | {"facecolor": _GATE_FILL if shape.inputs else _EVENT_FILL}
    if symbol == "house-event":
        corners = scaled((0, 0), (0.5, 0.35), (0.5, 1), (-0.5, 1), (-0.5, 0.35))
        axes.add_patch(Polygon(corners, **style))
    elif symbol in ("transfer", "not"):
        style["facecolor"] = "white" if symbol == "transfer" else _GATE_FILL
        axes.add_patch(Polygon(scaled((0, 0), (0.5, 1), (-0.5, 1)), **style))
    elif not shape.inputs:
        axes.add_patch(Circle(scaled((0, 0.5))[0], _SYMBOL / 2, **style))
    else:
        is_and = symbol in ("and", "nand")
        shoulder, hollow = (0, 1) if is_and else (0.3, 0.65)
        right = scaled((0, 0), (0.5, shoulder), (0.5, 0.55), (0.5, 1))
        left = scaled((0, hollow), (-0.5, 1), (-0.5, 0.55), (-0.5, shoulder), (0, 0))
        curve = [Path.CURVE3] * 2
        codes = [Path.MOVETO, *curve, Path.LINETO, *curve, Path.LINETO, *curve]
        axes.add_patch(PathPatch(Path(right + left, codes), **style))
    if symbol in ("not", "nand", "nor"):
        axes.add_patch(Circle((shape.x, top + 0.03), 0.04, facecolor="white", **_INK))
    axes.text(*scaled((0, 0.55))[0], shape.note, fontsize=6.5, ha="center", va="center")


def _draw(axes: Axes, shape: _Shape, y: float) -> None:
    wire: dict[str, Any] = {"color": _INK["edgecolor"], "linewidth": 1, "zorder": 1}
    if shape.name:
        corner, width = (shape.x - 0.46 * _COLUMN, y - _BOX), 0.92 * _COLUMN
        axes.add_patch(Rectangle(corner, width, _BOX, facecolor="white", **_INK))
        lines = textwrap.wrap(printable(shape.name), 18, max_lines=2, placeholder="...")
        lines += textwrap.wrap(
            printable(shape.label), 18, max_lines=4 - len(lines), placeholder="..."
        )
        axes.text(shape.x, y - _BOX / 2, "\n".join(lines), fontsize=7, ha="center", va="center")
    if shape.symbol == "more":
        return
    rail = y - _LEVEL + 0.14
    axes.vlines(shape.x, rail if shape.inputs else y - _BOX - 0.12, y, **wire)
    _draw_symbol(axes, shape, y - _BOX - 0.12)
    if places := [below.x for below in shape.inputs]:
        axes.hlines(rail, places[0], places[-1], **wire)
        axes.vlines(places, y - _LEVEL, rail, **wire)


def plot_tree(
    events: dict[str, Definition],
    top: str,
    depth: int | None,
    path: FilePath | None,
    ax: Axes | None,
) -> Figure:
    for levels in [depth] if depth else range(_READABLE_LEVELS, 0, -1):
        rows = _unfold(events, top, levels)
        if _columns(rows) <= _READABLE_COLUMNS:
            break
    if _columns(rows) > MOST_COLUMNS or len(rows) > MOST_LEVELS:
        limits = f"{MOST_COLUMNS} columns and {MOST_LEVELS} levels"
        raise TooLarge(f"a drawing has at most {limits}; lower depth=, or draw a gate further down")
    width, height = _place(rows[0][0], 0) * _COLUMN, len(rows) * _LEVEL - 0.1
    with drawing(width, height, path, ax=ax, arrange=False) as figure:
        axes = ax or figure.add_axes((0, 0, 1, 1))
        for level, row in enumerate(rows):
            for shape in row:
                _draw(axes, shape, -0.08 - level * _LEVEL)
        axes.set(xlim=(0, width), ylim=(-height, 0), aspect="equal")
        axes.set_axis_off()
    return figure
