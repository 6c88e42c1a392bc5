"""The results of `explain` and `sensitivity`."""

from __future__ import annotations

from dataclasses import dataclass
from itertools import product
from typing import TYPE_CHECKING, Self

import numpy as np
from numpy.typing import NDArray

from tallynet import _core
from tallynet._support.files import FilePath
from tallynet._support.views import MOST_SHOWN, frame_html, frame_text

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

Numbers = NDArray[np.float64]


@dataclass(frozen=True, repr=False, eq=False)
class _Ranking:
    event: str
    """Such as 'P(flu=yes)'."""
    value: float
    """Its probability, given the evidence."""
    _frame: pd.DataFrame

    def to_frame(self) -> pd.DataFrame:
        return self._frame.copy()

    def __repr__(self) -> str:
        return f"{self.event} = {self.value:.6g}\n{frame_text(self._frame, MOST_SHOWN)}"

    def _repr_html_(self) -> str:
        return frame_html(self._frame, f"{self.event} = {self.value:.6g}")


class Influences(_Ranking):
    """A row for each finding, the weightiest first.

    `without` is the probability if that finding is left out, and `change` what the finding adds to
    that. `bits` is how far it moves the target's whole distribution.
    """

    def plot(self, path: FilePath | None = None, ax: Axes | None = None) -> Figure:
        """A bar for each finding's change."""
        from tallynet.network.plots._ranking import plot_ranges

        labels = [f"{name} = {state}" for name, state in self._frame["state"].items()]
        return plot_ranges(labels, 0, self._frame["change"], 0, f"change in {self.event}", path, ax)


@dataclass(frozen=True, repr=False, eq=False)
class Sensitivities(_Ranking):
    """A row for each parameter that bears on the answer, the widest swing first.

    `down` and `up` are the answers after the parameter has moved each way.
    """

    _mirrors: NDArray[np.bool_]
    """Marks the second entry of each row of two, which tells nothing that the first does not."""

    @classmethod
    def of(
        cls,
        core: _core.Model,
        event: str,
        spread: float,
        value: float,
        blocks: list[tuple[int, str, int, int, int, int, bool]],
        values: Numbers,
        slopes: Numbers,
        evidence_slopes: Numbers,
    ) -> Self:
        """A block is a stretch of the three arrays: a node's table, or one of its gate's inputs.

        It has rows of `width` entries, or is a `single` probability stored as (1 - p, p).
        """
        import pandas as pd

        rows = []
        for node, name, parent, width, offset, size, single in blocks:
            if slopes[offset : offset + size].any():
                labels = _labels(core, node, name, parent, width, size, single)
                rows += [
                    (offset + at, offset + (at // 2 if width == 2 else at), core.name(node), label)
                    for at, label in enumerate(labels, single)
                    if slopes[offset + at] != 0
                ]
        frame = pd.DataFrame(rows, columns=["entry", "bar", "node", "parameter"])
        entries = frame.pop("entry").to_numpy(np.intp)
        p, slope, weight = values[entries], slopes[entries], evidence_slopes[entries]
        step = spread * np.minimum(p, 1 - p)
        # A posterior is a ratio of two functions that are both linear in one parameter.
        down, up = (value + slope * move / (1 + weight * move) for move in (-step, step))
        frame = frame.assign(value=p, slope=slope, down=down, up=up)
        # In single precision, swings that differ only by rounding tie, and the slope decides.
        order = np.lexsort((-slope, -abs(up - down).astype(np.float32)))
        frame = frame.take(order).set_index(["node", "parameter"])
        mirrors = frame.pop("bar").duplicated().to_numpy()
        return cls(event, value, frame, mirrors)

    def plot(self, path: FilePath | None = None, ax: Axes | None = None) -> Figure:
        """A tornado plot. The two entries of a row of two have one bar between them."""
        from tallynet.network.plots._ranking import plot_ranges

        frame = self._frame.loc[~self._mirrors].reset_index()
        return plot_ranges(
            frame["parameter"], frame["down"], frame["up"], self.value, self.event, path, ax
        )


def _labels(
    core: _core.Model, node: int, name: str, parent: int, width: int, size: int, single: bool
) -> list[str]:
    """The name of each entry of a block, or of its one probability."""

    def settings(variable: int) -> list[str]:
        return [f"{core.name(variable)}={state}" for state in core.states(variable)]

    own = core.name(node)
    if name == "table":
        *parents, _ = map(settings, core.scope(node))
        rows = [f" | {', '.join(row)}" if row else "" for row in product(*parents)]
        return [f"P({state}{row})" for row in rows for state in settings(node)]
    if single and parent < 0:
        return [f"{own}: {name}"]
    if single:
        return [f"{own}: {'link from' if name == 'links' else f'{name} for'} {core.name(parent)}"]
    if name == "output":
        totals = range(size // width)
        return [f"P({state} | total no. {total})" for total in totals for state in settings(node)]
    is_graded = core.gate_kind(node) in (_core.GateKind.NoisyMax, _core.GateKind.NoisyMin)
    columns = settings(node) if is_graded else [f"{own}: amount no. {at}" for at in range(width)]
    sources = settings(parent) if parent >= 0 else ["the leak"]
    return [f"{column} from {source}" for source in sources for column in columns]
