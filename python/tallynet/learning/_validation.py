"""Cross-validation: fit on some rows, and predict one variable on the others."""

import warnings
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from tallynet._support.arguments import check_progress, whole
from tallynet._support.progress import Progress
from tallynet.errors import EvidenceError, ImpossibleEvidence, ModelError
from tallynet.learning._scores import CrossValidation
from tallynet.learning._structure import learn_structure
from tallynet.network import Network
from tallynet.network.cases._rows import Cases
from tallynet.network.cases._weights import case_chunks


def cross_validate(
    net: Network,
    cases: Any,
    target: str,
    folds: int = 5,
    seed: int = 0,
    *,
    learn: bool | Mapping[str, Any] = False,
    weights: Any = None,
    carry: str | Iterable[str] = (),
    separator: str | None = None,
    encoding: str = "utf-8",
    threads: int | None = None,
    memory: float | None = None,
    progress: Progress | None = None,
    **fitting: Any,
) -> CrossValidation:
    """Predicts `target` in each row from its other cells, with `net` fitted to the other folds.

    Each state of the target is shared evenly among the folds. A row without the target only trains.
    `fitting` takes the options of `Network.fit`.

    learn: True, or options of `learn_structure`, to learn the arcs anew in each fold. Arcs that
        were learned from all the rows make a network look better than it is.
    """
    if not isinstance(net, Network):
        raise ModelError(f"expected a Network, such as found.network, not a {type(net).__name__}")
    if not isinstance(learn, bool | Mapping):
        raise ModelError(f"learn must be True, False or a dict of options, not {learn!r}")
    check_progress(progress)
    report = progress or (lambda *_: None)
    target, states = net.core.name(net.core.index(target)), net.states(target)
    table = _joined(list(case_chunks(net.core, cases, weights, carry, separator, encoding)))
    frame = _frame_of(net, table)
    if target not in frame:
        raise EvidenceError(f"the cases have no column for the target {target!r}")
    actual = np.asarray(frame[target].cat.codes, np.intp)
    row_weights = np.ones(table.rows) if table.weights is None else table.weights
    held_out = _held_out(actual, row_weights, whole("folds", folds, least=2), seed)

    scored = []
    for fold, held in enumerate(held_out):
        common: dict[str, Any] = {"threads": threads, "memory": memory}
        training: dict[str, Any] = common | {"weights": row_weights - held, "seed": seed}
        training["progress"] = lambda *_, done=fold: report("folds", done, folds)
        model = net
        if learn is not False:
            options = {"prior": fitting.get("prior", 1)} | ({} if learn is True else dict(learn))
            with warnings.catch_warnings(action="ignore", category=UserWarning):
                model = learn_structure(frame, **training | options).network
        known = frame[[name for name in frame if name in model]]  # `learn` may ignore some.
        if learn is False or set(fitting) - {"prior"}:
            model = model.fit(known, **training, **fitting).network
        rows = np.flatnonzero(held)
        found = model.infer_batch(known.iloc[rows].drop(columns=target), target, **common)
        if found.impossible.any():
            raise ImpossibleEvidence(
                f"{table.place(rows[found.impossible][0])}: this case is impossible under the "
                "network fitted to the other folds; with a prior above 0 only the network's own "
                "zeros rule a case out"
            )
        probabilities = found[target][:, [*map(model.states(target).index, states)]]
        scored.append((rows, np.full(len(rows), fold), held[rows], actual[rows], probabilities))
        report("folds", fold + 1, folds)
    columns = [np.concatenate(parts) for parts in zip(*scored, strict=True)]
    order = np.argsort(columns[0], kind="stable")
    return CrossValidation(target, states, *(column[order] for column in columns))


def _joined(chunks: list[Cases]) -> Cases:
    if not chunks:
        raise EvidenceError("there are no cases")
    weights = [chunk.weights for chunk in chunks if chunk.weights is not None]
    return chunks[0]._replace(
        states=np.hstack([chunk.states for chunk in chunks]),
        row_labels=chunks[0].row_labels.append([chunk.row_labels for chunk in chunks[1:]]),
        weights=np.concatenate(weights) if weights else None,
    )


def _frame_of(net: Network, table: Cases) -> pd.DataFrame:
    """The columns are categorical, so that a fold's network has the states that it never saw."""
    core = net.core
    columns = {
        core.name(variable): pd.Categorical.from_codes(rows, pd.Index(core.states(variable)))
        for variable, rows in zip(table.variables, table.states, strict=True)
    }
    # A named index would be read as a further column.
    return pd.DataFrame(columns, table.row_labels.set_names([None] * table.row_labels.nlevels))


def _held_out(
    actual: NDArray[np.intp], weights: NDArray[np.float64], folds: int, seed: int
) -> Iterator[NDArray[np.float64]]:
    """For each fold, how much of each row's weight it holds.

    A row that stands for several cases is split, and each case falls into a random fold. Kept
    whole, it would be tested on a network that never saw a case like it.
    """
    rng = np.random.default_rng(whole("seed", seed, 64))
    is_scored = (actual >= 0) & (weights > 0)
    are_counts = (weights % 1 == 0).all() and weights.sum() < 2**53
    to_split = np.where(is_scored & (weights > 1) & are_counts, weights, 0).astype(np.int64)
    single = rng.permutation(np.flatnonzero(is_scored & (to_split == 0)))
    if (count := len(single) + to_split.sum()) < folds:
        raise EvidenceError(f"{folds} folds need as many rows with the target, not {count}")
    single = single[np.argsort(actual[single], kind="stable")]
    for fold in range(folds):
        drawn = rng.binomial(to_split, 1 / (folds - fold))
        to_split -= drawn
        held = drawn.astype(float)
        held[single[fold::folds]] = weights[single[fold::folds]]
        yield held
