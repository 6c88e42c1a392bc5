"""What the suites on count tensors share: generated logs of events, and checks."""

import os
from functools import reduce
from typing import NamedTuple

import numpy as np

from harness import Peer, Settings, best_time, report

RANK = 8
MODES = ("user", "item", "day")


class Log(NamedTuple):
    name: str
    shape: tuple[int, ...]
    events: np.ndarray  # A row of indices for each.
    factors: list[np.ndarray]  # Those that the events were drawn from.

    def labels(self) -> list[list[str]]:
        sizes = zip(MODES, self.shape, strict=True)
        return [[f"{mode} {at}" for at in range(size)] for mode, size in sizes]

    def columns(self) -> dict[str, np.ndarray]:
        """The events as labels."""
        modes = zip(MODES, self.labels(), self.events.T, strict=True)
        return {mode: np.array(labels, object)[indices] for mode, labels, indices in modes}


def planted(name: str, shape: tuple[int, ...], events: int, settings: Settings) -> Log:
    """Events drawn from sparse random factors; the scale multiplies their number."""
    rng = np.random.default_rng(settings.seed)
    factors = [rng.dirichlet(np.full(size, 0.1), RANK).T for size in shape]
    sizes = rng.multinomial(events * settings.scale, rng.dirichlet(np.full(RANK, 5)))
    columns = [
        np.concatenate(
            [
                rng.permutation(np.repeat(np.arange(len(factor)), rng.multinomial(size, shares)))
                for size, shares in zip(sizes, factor.T, strict=True)
            ]
        )
        for factor in factors
    ]
    order = rng.permutation(sizes.sum())
    return Log(name, shape, np.column_stack([column[order] for column in columns]), factors)


def values_at(indices, model):
    rows = (factor[at] for factor, at in zip(model.factors, indices.T, strict=True))
    return reduce(np.multiply, rows) @ model.weights


def objective(tensor, model):
    return model.weights.sum() - tensor.values @ np.log(values_at(tensor.indices, model))


def durably(path, write):
    """Lets a peer write a file as we do: to the disk, not just its cache."""
    with open(path, "wb") as stream:
        write(stream)
        stream.flush()
        os.fsync(stream.fileno())


def race(what, size, ours, check, peer, theirs):
    seconds, found = best_time(ours)
    assert check(found), what
    report(what, seconds, Peer(peer, best_time(theirs)[0]), size)
