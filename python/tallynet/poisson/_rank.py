"""Choosing the rank by the likelihood of held-out events."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import partial
from itertools import islice
from typing import TYPE_CHECKING, Any

import numpy as np

from tallynet import _core
from tallynet._support.arguments import real, whole
from tallynet._support.executors import Executor, is_dask
from tallynet._support.files import FilePath
from tallynet._support.progress import Progress
from tallynet.errors import ModelError
from tallynet.poisson._components import Floats
from tallynet.poisson._fit import cp_apr, fit_each
from tallynet.poisson._parts import parts_of, whole_tensor
from tallynet.tensor import SparseTensor

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

MOST_RANKS = 1000


@dataclass(frozen=True, eq=False)
class RankChoice:
    ranks: list[int]
    """Those tried, rising."""
    scores: Floats
    """For each, the mean log probability of a held-out event."""

    @property
    def rank(self) -> int:
        """The one that scored best; the lowest at a tie."""
        return self.ranks[int(np.argmax(self.scores >= self.scores.max() - 1e-9))]

    def to_frame(self) -> "pd.DataFrame":
        import pandas as pd

        return pd.DataFrame({"rank": self.ranks, "score": self.scores})

    def plot(self, path: FilePath | None = None, ax: "Axes | None" = None) -> "Figure":
        """Draws score against rank, and saves the figure to `path` if given."""
        from tallynet.poisson._plots import plot_ranks

        return plot_ranks(self.ranks, self.scores, self.rank, path, ax)


def split_counts(
    tensor: Any,
    held_out: float = 0.2,
    *,
    seed: int = 0,
    threads: int | None = None,
    progress: Progress | None = None,
) -> tuple[SparseTensor, SparseTensor]:
    """Sends each event to the second tensor with probability `held_out`, else to the first."""
    counts = whole_tensor(tensor)
    share = real("held_out", held_out)
    kept, held = _core.split_counts(counts.core, share, whole("seed", seed, 64), threads, progress)
    return SparseTensor._from_core(kept, counts.axes), SparseTensor._from_core(held, counts.axes)


def _score(kept: SparseTensor, held: SparseTensor, rank: int, **options: Any) -> float:
    model = cp_apr(kept, rank, **options)
    return _core.held_out_likelihood((model.weights, model.factors), held.core, options["threads"])


def choose_rank(
    tensor: Any,
    ranks: Iterable[int] = range(1, 13),
    *,
    held_out: float = 0.2,
    seed: int = 0,
    starts: int = 1,
    time_limit: float | None = None,
    threads: int | None = None,
    progress: Progress | None = None,
    executor: Executor | None = None,
) -> RankChoice:
    """Fits each rank to some of the events and scores it on the rest.

    The ranks share `time_limit` equally, and are what `executor` spreads.
    """
    listed = list(islice(ranks, MOST_RANKS + 1)) if isinstance(ranks, Iterable) else []
    if not 1 <= len(listed) <= MOST_RANKS:
        raise ModelError(f"ranks must list from 1 to {MOST_RANKS} ranks, such as range(1, 13)")
    tried = sorted({whole("a rank", rank, least=1) for rank in listed})
    if is_dask(executor) and parts_of(tensor):
        raise ModelError(
            "a rank cannot be chosen while the parts stay on workers; choose it on one part"
        )
    kept, held = split_counts(tensor, held_out, seed=seed, threads=threads)
    if kept.nnz == 0 or held.nnz == 0:
        raise ModelError("the tensor has too few events to hold some out")
    # A fit to a closer tolerance predicts no better.
    score = partial(_score, kept, held, seed=seed, starts=starts, tolerance=1e-2)
    scores = fit_each(score, tried, "choosing the rank", time_limit, threads, progress, executor)
    return RankChoice(tried, np.array(scores))
