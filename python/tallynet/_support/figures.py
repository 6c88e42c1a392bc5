"""What every plot shares. Import it inside the function that draws: it loads matplotlib."""

import io
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from tallynet._support.files import FilePath, format_suffix, open_to_replace
from tallynet.errors import ModelError


def _plain_text() -> AbstractContextManager[None]:
    return matplotlib.rc_context({"text.parse_math": False, "text.usetex": False})


class _NotebookFigure(Figure):
    """Jupyter shows a plain Figure only after pyplot has drawn something; this one shows itself."""

    def _repr_png_(self) -> bytes:
        stream = io.BytesIO()
        with _plain_text():
            self.savefig(stream, format="png")
        return stream.getvalue()


@contextmanager
def drawing(
    width: float,
    height: float,
    path: FilePath | None = None,
    *,
    arrange: bool = True,
    ax: Axes | None = None,
) -> Iterator[Figure]:
    """A new figure, sized in inches, or else that of `ax`. In it '$' is plain text.

    It is saved to `path`, if given. To `arrange` its axes, matplotlib measures every label, which
    nearly doubles the time.
    """
    with _plain_text():
        if ax is None:
            figure: Figure = _NotebookFigure((width, height))
            figure.set_layout_engine("constrained" if arrange else "none")
        else:
            figure = ax.figure.figure  # The second step leads out of a subfigure.
        kind = "png" if path is None else format_suffix(path).removeprefix(".") or "png"
        if kind not in figure.canvas.get_supported_filetypes():
            raise ModelError(f"cannot draw a '.{kind}' file; use .png, .svg or .pdf")
        yield figure
        if path is not None:
            with open_to_replace(path) as stream:
                figure.savefig(stream, format=kind, dpi=130)  # type: ignore[arg-type]
