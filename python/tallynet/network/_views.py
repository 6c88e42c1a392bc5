"""Posteriors as plain text and as HTML for notebooks."""

import math
from collections.abc import Iterable

from tallynet._support.names import printable
from tallynet._support.views import escaped, html_table, text_table

NOT_CONVERGED = "NOT CONVERGED: the errors may be greater than shown; allow more time"

Distribution = list[tuple[str, float, float]]
"""Each state, its probability, and the standard error of that or 0."""
Row = tuple[str, str, float | None, float]
"""A variable or '', then as in a distribution; a row that stands for those left out has None."""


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
        rows += [("" if at else name, *state) for at, state in enumerate(kept)]
        if len(kept) < len(states):
            rows.append(("", f"... {len(states) - len(kept)} less likely", None, 0))
    if left_out:
        rows.append((f"... {left_out} more", "", None, 0))
    return rows


def bar_length(probability: float | None) -> float:
    """An approximation's value may lie outside [0, 1], or be NaN."""
    return min(probability, 1) if probability is not None and probability > 0 else 0


def bars_text(bars: list[Row], remarks: list[str]) -> str:
    rows = [
        (
            name,
            state,
            "" if value is None else with_error(value, error),
            "#" * round(20 * bar_length(value)),
        )
        for name, state, value, error in bars
    ]
    table = text_table([("variable", "state", "probability", ""), *rows])
    return "\n".join([table, *map(printable, remarks)])


def bars_html(bars: list[Row], remarks: list[str]) -> str:
    bar = '<div style="width:{:.1f}em;height:.8em;background:#4c78a8"></div>'
    rows = [
        (
            escaped(name),
            escaped(state),
            "" if p is None else with_error(p, error),
            bar.format(10 * bar_length(p)),
        )
        for name, state, p, error in bars
    ]
    return html_table(("variable", "state", "probability", ""), rows, "; ".join(remarks))
