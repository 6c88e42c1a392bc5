"""Cross-validation: fit on some rows, and predict one variable on the others."""

import warnings
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from tallynet import _core
from tallynet._support.arguments import check_progress, whole
from tallynet._support.progress import Progress
from tallynet.errors import EvidenceError, ImpossibleEvidence, ModelError
from tallynet.learning._scores import CrossValidation
from tallynet.learning._structure import learn_structure
from tallynet.network import Network
from tallynet.network.cases._rows import Cases
from tallynet.network.cases._tables import case_chunks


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
    variable = net.core.index(target)
    reading = {"weights": weights, "carry": carry, "separator": separator, "encoding": encoding}
    table = _joined(list(case_chunks(net.core, cases, **reading)))
    if variable not in table.variables:
        raise EvidenceError(f"the cases have no column for the target {target!r}")
    actual = table.states[table.variables.index(variable)].astype(np.intp)
    row_weights = np.ones(len(actual)) if table.weights is None else table.weights
    fold_of = _folds(np.where(row_weights > 0, actual, -1), whole("folds", folds, least=2), seed)

    probabilities = np.zeros((len(actual), net.core.size(variable)))
    for fold in range(folds):
        common: dict[str, Any] = {"seed": seed, "threads": threads, "memory": memory}
        common["progress"] = lambda *_, done=fold: report("folds", done, folds)
        training = table._replace(weights=np.where(fold_of == fold, 0, row_weights))
        model = net
        if learn is not False:
            options = {"prior": fitting.get("prior", 1)} | ({} if learn is True else dict(learn))
            model = _learned(net, training, common | options)
        if learn is False or set(fitting) - {"prior"}:
            model = model._fit_chunks([training], **common, **fitting).network
        rows = np.flatnonzero(fold_of == fold)
        probabilities[rows] = _predict(model, net, table, rows, variable, threads, memory)
        report("folds", fold + 1, folds)
    rows = np.flatnonzero(fold_of >= 0)
    scored = fold_of[rows], row_weights[rows], actual[rows], probabilities[rows]
    return CrossValidation(net.core.name(variable), net.states(target), rows, *scored)


def _joined(chunks: list[Cases]) -> Cases:
    if not chunks:
        raise EvidenceError("there are no cases")
    starts = np.cumsum([0, *(chunk.states.shape[1] for chunk in chunks)])
    weights = [chunk.weights for chunk in chunks if chunk.weights is not None]
    return chunks[0]._replace(
        states=np.hstack([chunk.states for chunk in chunks]),
        weights=np.concatenate(weights) if weights else None,
        place=_Places(starts, [chunk.place for chunk in chunks]),
    )


class _Places:
    """Names a row of several chunks."""

    def __init__(self, starts: NDArray[np.intp], places: list[Any]) -> None:
        self._starts, self._places = starts, places

    def __call__(self, row: int) -> str:
        chunk = int(np.searchsorted(self._starts, row, side="right")) - 1
        return str(self._places[chunk](row - int(self._starts[chunk])))


def _folds(actual: NDArray[np.intp], folds: int, seed: int) -> NDArray[np.intp]:
    """Each row's fold, or -1 if it lacks the target."""
    rows = np.random.default_rng(whole("seed", seed, 64)).permutation(np.flatnonzero(actual >= 0))
    if len(rows) < folds:
        raise EvidenceError(f"{folds} folds need as many rows with the target, not {len(rows)}")
    fold_of = np.full(len(actual), -1)
    fold_of[rows[np.argsort(actual[rows], kind="stable")]] = np.arange(len(rows)) % folds
    return fold_of


def _learned(net: Network, training: Cases, options: dict[str, Any]) -> Network:
    """Categorical columns keep the states that occur only in the fold left out."""
    core = net.core
    columns = {
        core.name(variable): pd.Categorical.from_codes(rows, pd.Index(core.states(variable)))
        for variable, rows in zip(training.variables, training.states, strict=True)
    }
    with warnings.catch_warnings(action="ignore", category=UserWarning):
        return learn_structure(columns, weights=training.weights, **options).network


def _predict(
    model: Network,
    net: Network,
    table: Cases,
    rows: NDArray[np.intp],
    target: int,
    threads: int | None,
    memory: float | None,
) -> NDArray[np.float64]:
    """`table` and `target` number the variables as `net` does."""
    names = [net.core.name(variable) for variable in table.variables]
    given = [at for at, name in enumerate(names) if name in model and table.variables[at] != target]
    variables = [model.core.index(names[at]) for at in given]
    query = _core.Query(model.core, None, [net.core.name(target)], "tally", memory, threads, None)
    _, (probabilities,), log_evidence, _ = query.infer_batch(
        variables, table.states[:, rows][given]
    )
    if len(impossible := rows[np.isneginf(log_evidence)]):
        raise ImpossibleEvidence(
            f"{table.place(int(impossible[0]))}: this case is impossible under the network fitted "
            "to the other folds; with a prior above 0 only the network's own zeros rule a case out"
        )
    return probabilities
