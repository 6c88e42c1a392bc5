"""Tables and lists as plain text, and as HTML for notebooks."""

import html
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

from tallynet._support.names import printable

if TYPE_CHECKING:
    import pandas as pd

MOST_SHOWN = 40


def text_table(rows: Sequence[Sequence[str]]) -> str:
    cells = [[printable(cell) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    return "\n".join("  ".join(map(str.ljust, row, widths)).rstrip() for row in cells)


def escaped(text: str) -> str:
    """Text that is neither markup nor, since each delimiter stands alone, mathematics."""
    return html.escape(text).replace("$", "<span>$</span>").replace("\\", "<span>\\</span>")


def html_table(header: Sequence[str], rows: Iterable[Sequence[str]], caption: str) -> str:
    """The cells of `rows` are HTML already."""

    def line(tag: str, cells: Iterable[str]) -> str:
        spelled = (f'<{tag} style="text-align:left">{cell}</{tag}>' for cell in cells)
        return f"<tr>{''.join(spelled)}</tr>"

    body = "".join(line("td", row) for row in rows)
    return (
        '<div class="tex2jax_ignore mathjax_ignore">'
        f"<table><thead>{line('th', header)}</thead><tbody>{body}</tbody></table>"
        f"<p>{escaped(caption)}</p></div>"
    )


def listing(names: Sequence[str], most: int = 8) -> str:
    rest = f", ... ({len(names)} in all)" if len(names) > most else ""
    return ", ".join(names[:most]) + rest


def _frame_rows(frame: "pd.DataFrame", most: int) -> list[list[str]]:
    """The header and the first rows, with the index as columns."""
    shown = frame.head(most)
    shown = shown.reset_index(drop=shown.index.names == [None], allow_duplicates=True)
    rows = [
        [f"{cell:.6g}" if isinstance(cell, float) else str(cell) for cell in row]
        for row in shown.to_numpy(object)
    ]
    if len(frame) > most:
        rows.append([f"... {len(frame) - most} more", *[""] * (shown.shape[1] - 1)])
    return [[*map(str, shown.columns)], *rows]


def frame_text(frame: "pd.DataFrame", most: int) -> str:
    return text_table(_frame_rows(frame, most))


def frame_html(frame: "pd.DataFrame", caption: str) -> str:
    header, *rows = ([*map(escaped, row)] for row in _frame_rows(frame, MOST_SHOWN))
    return html_table(header, rows, caption)
