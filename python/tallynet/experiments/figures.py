"""Figures 1 and 9 of the paper: the errors of the fits, and the measures step by step."""

from pathlib import Path

import numpy as np
import pandas as pd
from matplotlib.ticker import MaxNLocator

from tallynet._support.figures import drawing
from tallynet.experiments.protocol import METHODS, Protocol

COLOURS = {"moral": "#555555", "rank-one": "#d55e00", "tally": "#0072b2"}

# A logarithmic axis has no place for an error of exactly 0.
_ERROR_FLOOR = 1e-17

_PANELS = {
    "log10_total_clique_size": ("(a) Total clique size", "mean log10 entries"),
    "log10_input_entries": ("(b) Tables before propagation", "mean log10 entries"),
    "log10_largest_table": ("(c) Largest table", "mean log10 entries"),
    "seconds": ("(d) Time, planning included", "total seconds"),
    "median_error": ("(e) Median error", "mean error"),
    "max_error": ("(f) Maximum error", "error"),
}


def draw_fit_errors(fits: pd.DataFrame, path: Path) -> None:
    series = [
        ("noiseless_error", "rank-one, no noise", "#e69f00", "s--"),
        ("error", "rank-one", COLOURS["rank-one"], "o-"),
        ("tally_error", "tally", COLOURS["tally"], "o-"),
    ]
    with drawing(10, 3.6, path) as figure:
        panels = figure.subplots(1, fits.k.nunique(), sharey=True)
        for axes, (k, rows) in zip(panels, fits.groupby("k"), strict=True):
            for column, label, colour, style in series:
                errors = np.log10(rows[column].clip(lower=_ERROR_FLOOR))
                axes.plot(rows.l, errors, style, color=colour, label=label, markersize=4)
            axes.set(title=f"k = {k}", xlabel="l", xticks=rows.l)
            axes.grid(alpha=0.3)
        panels[0].set_ylabel("log10 largest error")
        handles = panels[0].get_lines()
        figure.legend(handles=handles, loc="outside lower center", ncols=3, frameon=False)
        figure.suptitle("Figure 1. Errors in the tensors of l-out-of-k functions")


def draw_measures(summary: pd.DataFrame, protocol: Protocol, path: Path) -> None:
    with drawing(11, 6.4, path) as figure:
        panels = figure.subplots(2, 3, sharex=True)
        for axes, (column, (title, unit)) in zip(panels.flat, _PANELS.items(), strict=True):
            logarithmic = not column.startswith("log10")
            for method in METHODS:
                rows = summary[summary.method == method]
                values = rows[column]
                if logarithmic:
                    values = np.log10(values.clip(lower=_ERROR_FLOOR))
                axes.plot(rows.step, values, color=COLOURS[method], label=method, linewidth=1.1)
                for marked, marker in (np.isinf(values), "^"), (rows.over_budget > 0, "x"):
                    steps = rows.step[marked]
                    top = np.full(len(steps), 0.98)
                    where = axes.get_xaxis_transform()
                    axes.plot(steps, top, marker, color=COLOURS[method], ms=3, transform=where)
            axes.set(title=title, ylabel=f"log10 {unit}" if logarithmic else unit)
            axes.xaxis.set_major_locator(MaxNLocator(6, integer=True))
            axes.grid(alpha=0.3)
        for axes in panels[1]:
            axes.set_xlabel("open cells")
        marks = [
            (True, "an error of 0 is drawn at -17"),
            (summary.over_budget.any(), "x: a game over the memory budget"),
            (np.isinf(summary.max_error).any(), "triangle: a game without an answer"),
        ]
        figure.legend(
            *panels[0, 0].get_legend_handles_labels(),
            title="; ".join(text for shown, text in marks if shown),
            loc="outside lower center",
            ncols=3,
            frameon=False,
        )
        figure.suptitle(
            f"Figure 9. {protocol.size}x{protocol.size}, {protocol.mines} mines, "
            f"p = {protocol.sensitivity}, q = {protocol.specificity}, games: {protocol.games}"
        )
