"""What every plot shares. Import it inside the function that draws: it loads matplotlib."""

from collections.abc import Iterator
from contextlib import contextmanager

import matplotlib
from matplotlib.figure import Figure

from tallynet._files import FilePath, format_suffix, open_to_replace
from tallynet.errors import ModelError


@contextmanager
def drawing(
    width: float, height: float, path: FilePath | None = None, *, arrange: bool = True
) -> Iterator[Figure]:
    """A new figure, sized in inches, in which '$' is plain text. Saved to `path`, if given.

    To `arrange` its axes, matplotlib measures every label, which nearly doubles the time.
    """
    plain = {"text.parse_math": False, "text.usetex": False}
    layout = {"figure.constrained_layout.use": arrange, "figure.autolayout": False}
    with matplotlib.rc_context(plain | layout):  # type: ignore[arg-type]
        figure = Figure(figsize=(width, height))
        kind = "png" if path is None else format_suffix(path).removeprefix(".") or "png"
        if kind not in figure.canvas.get_supported_filetypes():
            raise ModelError(f"cannot draw a '.{kind}' file; use .png, .svg or .pdf")
        yield figure
        if path is not None:
            with open_to_replace(path) as stream:
                figure.savefig(stream, format=kind, dpi=130)  # type: ignore[arg-type]
