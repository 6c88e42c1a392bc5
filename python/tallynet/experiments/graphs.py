"""Figures 4, 5, 7 and 8 of the paper: each method's graph of one position, beside the tallies'."""

from dataclasses import replace
from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from numpy.typing import NDArray

from tallynet import minesweeper
from tallynet._support.figures import drawing
from tallynet.experiments.protocol import METHODS, Protocol
from tallynet.minesweeper.encoding import cell_of
from tallynet.network import Plan

_SIDE = 10
_OBSERVATIONS = 44

_FIGURES = {4: ("moral", False), 5: ("moral", True), 7: ("rank-one", False), 8: ("rank-one", True)}
_TITLES = {"moral": "Moral graph", "rank-one": "BROD graph", "tally": "Tally graph"}


def draw_graphs(protocol: Protocol, folder: Path) -> None:
    """The position is the paper's: 44 observations on a 10x10 board, at the protocol's density."""
    mines = int(np.clip(round(protocol.model["density"] * _SIDE**2), 1, _SIDE**2 - _OBSERVATIONS))
    small = replace(protocol, size=_SIDE, mines=mines)
    game = small.game(0)
    net, evidence = minesweeper.network(game.position(_OBSERVATIONS), **small.model)
    plans: dict[str, Plan] = {method: net.plan(evidence, method=method) for method in METHODS}
    for number, (method, triangulated) in _FIGURES.items():
        with drawing(10, 6.2, folder / f"figure-{number}.png") as figure:
            for axes, shown in zip(figure.subplots(1, 2), (method, "tally"), strict=True):
                _draw_graph(axes, plans[shown], triangulated)
                _draw_cells(axes, game)
                axes.set_title(_caption(shown, plans[shown], triangulated), size=10)
            figure.suptitle(f"Figure {number}. {_OBSERVATIONS} observations on a 10x10 board")
            figure.supxlabel(
                "green: open, white: covered, cross: a mine"
                + (", orange: edges added by triangulation" if triangulated else ""),
                size=9,
            )


def _caption(method: str, plan: Plan, triangulated: bool) -> str:
    if not triangulated:
        return f"{_TITLES[method]}\n{len(plan.edges)} edges"
    sizes = f"{len(plan.fill_edges)} added edges, total clique size {plan.total_clique_size:,.0f}"
    return f"{_TITLES[method]}, triangulated\n{sizes}"


def _draw_graph(axes: Axes, plan: Plan, triangulated: bool) -> None:
    layers = [(plan.edges, "#444444"), (plan.fill_edges if triangulated else [], "#e08214")]
    for edges, colour in layers:
        curves = [_curve(*(np.array(cell_of(name)[::-1]) for name in edge)) for edge in edges]
        axes.add_collection(LineCollection(curves, colors=colour, linewidths=0.7))


def _curve(start: NDArray[np.int64], end: NDArray[np.int64]) -> NDArray[np.float64]:
    """Points along an edge, which is bent if it would vanish behind the cells between its ends."""
    across, down = end - start
    along = np.linspace(0, 1, 17)[:, None]
    bend = 0.5 * along * (1 - along) * (np.gcd(across, down) > 1)
    return np.asarray(start + along * (end - start) + bend * [-down, across])


def _draw_cells(axes: Axes, game: minesweeper.Game) -> None:
    rows, columns = np.divmod(np.arange(_SIDE**2), _SIDE)
    mined = game.mined.ravel()
    fills = np.where(game.position(_OBSERVATIONS).ravel() >= 0, "#66c27c", "white")
    axes.scatter(columns, rows, s=110, c=fills, edgecolors="black", linewidths=0.8, zorder=3)
    axes.scatter(columns[mined], rows[mined], s=40, c="#d7191c", marker="x", zorder=4)
    axes.set(xlim=(-0.6, _SIDE - 0.4), ylim=(_SIDE - 0.4, -0.6), aspect="equal")
    axes.set_axis_off()
