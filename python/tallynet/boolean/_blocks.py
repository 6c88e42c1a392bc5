"""Blocks, and the sparse columns that they and the factors are stored as."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tallynet._support.names import printable
from tallynet.tensor._axes import Axes


class Columns(NamedTuple):
    """Column c holds the ascending indices[starts[c]:starts[c + 1]]."""

    starts: NDArray[np.int64]
    indices: NDArray[np.int32]

    @property
    def sizes(self) -> NDArray[np.int64]:
        return np.diff(self.starts)

    @property
    def owners(self) -> NDArray[np.int64]:
        """The column of each of `indices`."""
        return np.repeat(np.arange(len(self.starts) - 1), self.sizes)

    def column(self, number: int) -> NDArray[np.int32]:
        return self.indices[self.starts[number] : self.starts[number + 1]]

    def split(self) -> list[NDArray[np.int32]]:
        return [self.indices[first:last] for first, last in pairwise(self.starts.tolist())]


def listing(names: Sequence[str], most: int) -> str:
    """The first few names, on one line and with no character that a terminal would act on."""
    shown = " | ".join(map(printable, names[:most]))
    return shown if len(names) <= most else f"{shown} | and {len(names) - most:,} more"


def labelled(axes: Axes, sides: Iterable[NDArray[np.int32]]) -> dict[str, list[str]]:
    """For each mode, the labels of one side's indices."""
    named = zip(axes.modes, axes.labels, sides, strict=True)
    return {mode: [labels[at] for at in side.tolist()] for mode, labels, side in named}


@dataclass(frozen=True, eq=False)
class Block:
    """Every combination of one of `indices` from each mode; `ones` of them are in the tensor."""

    indices: tuple[NDArray[np.int32], ...]
    ones: int
    axes: Axes = field(repr=False)

    @property
    def shape(self) -> tuple[int, ...]:
        return tuple(map(len, self.indices))

    @property
    def density(self) -> float:
        return self.ones / math.prod(self.shape)

    @property
    def labels(self) -> dict[str, list[str]]:
        """For each mode, the labels of `indices`."""
        return labelled(self.axes, self.indices)

    def __repr__(self) -> str:
        return f"<Block {' x '.join(map(str, self.shape))}, {self.ones:,} ones>"
