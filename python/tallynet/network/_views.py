"""Posteriors as plain text and as HTML for notebooks."""

import math
from collections.abc import Iterable

from tallynet._support.names import printable
from tallynet._support.views import escaped, html_table, text_table

_HEADER = ("variable", "state", "probability", "")
NOT_CONVERGED = "NOT CONVERGED: the errors may be greater than shown; allow more time"

Distribution = list[tuple[str, float, float]]
"""Each state, its probability, and the standard error of that or 0."""
Row = tuple[str, str, str, float]
"""A line of a posterior's table: the variable, the state, the probability, and its bar's length."""


def with_error(value: float, error: float) -> str:
    """An estimate to the second digit of its error, as in "0.2513 ± 0.0021"."""
    if not 0 < error < math.inf:
        return f"{value:.6g}" + (" ± inf" if error else "")
    places = max(1 - math.floor(math.log10(error)), 0)
    return f"{value:.{places}f} ± {error:.{places}f}"


def likeliest(states: Distribution, most: int) -> Distribution:
    """At most `most` states, the likeliest, in their declared order."""
    kept = sorted(range(len(states)), key=lambda at: -states[at][1])[:most]
    return [states[at] for at in sorted(kept)]


def distribution_rows(
    shown: Iterable[tuple[str, Distribution]], left_out: int, most: int | None
) -> list[Row]:
    rows: list[Row] = []
    for name, states in shown:
        kept = states if most is None else likeliest(states, most // 2)
        for at, (state, p, error) in enumerate(kept):
            rows.append(("" if at else name, state, with_error(p, error), bar_length(p)))
        if len(kept) < len(states):
            rows.append(("", f"... {len(states) - len(kept)} less likely", "", 0))
    if left_out:
        rows.append((f"... {left_out} more", "", "", 0))
    return rows


def bar_length(probability: float) -> float:
    """An approximation's value may lie outside [0, 1], or be NaN."""
    return min(probability, 1) if probability > 0 else 0


def bars_text(rows: list[Row], remarks: list[str]) -> str:
    lines = [(*row[:3], "#" * round(20 * row[3])) for row in rows]
    return "\n".join([text_table([_HEADER, *lines]), *map(printable, remarks)])


def bars_html(rows: list[Row], remarks: list[str]) -> str:
    bar = '<div style="width:{:.1f}em;height:.8em;background:#4c78a8"></div>'
    lines = [(*map(escaped, row[:3]), bar.format(10 * row[3])) for row in rows]
    return html_table(_HEADER, lines, "; ".join(remarks))
