"""What a fitted model says about events, above all new ones."""

from collections.abc import Iterable, Mapping
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np

from tallynet import _core
from tallynet._support.arguments import whole
from tallynet._support.progress import Progress
from tallynet.errors import ModelError
from tallynet.poisson._components import Components, Floats
from tallynet.poisson._mask import Mask, mask_of
from tallynet.poisson._parts import parts_of
from tallynet.tensor import SparseTensor
from tallynet.tensor._alignment import Indices, extended
from tallynet.tensor._convert import tensor_like
from tallynet.tensor._locate import records_of

if TYPE_CHECKING:
    import pandas as pd


def counts_for(model: Components, events: Any) -> SparseTensor:
    """The events in the model's modes and bins, under labels of their own."""
    if parts := parts_of(events):
        if parts is not events:  # A plain list of parts is read as the model's events were.
            parts.read = partial(tensor_like, model.axes)
        return parts.to_tensor()
    if isinstance(events, list) and all(isinstance(event, tuple | Mapping) for event in events):
        import pandas as pd

        if records := records_of(model.axes, events):
            events = pd.DataFrame(records)
        elif all(len(event) == len(model.modes) for event in events):
            events = pd.DataFrame(events, columns=model.modes)
        else:
            raise ModelError(f"an event has one label for each of {model.modes}")
    return tensor_like(model.axes, events)


def mask_for(model: Components, tensor: SparseTensor, missing: Any) -> Mask:
    """What the fit left out stays out, unless `missing` says otherwise."""
    return model._mask if missing is None else mask_of(tensor.axes, missing)


def _padded(model: Components, tensor: SparseTensor) -> list[Floats]:
    """Copies of the factors, with rows of zeros for the tensor's new labels."""
    sizes = zip(model.factors, tensor.shape, strict=True)
    return [np.pad(factor, ((0, size - len(factor)), (0, 0))) for factor, size in sizes]


def transform(
    model: Components,
    events: Any,
    mode: str | int,
    missing: Any,
    threads: int | None,
    progress: Progress | None,
) -> "pd.DataFrame":
    import pandas as pd

    along = model.axes.position(mode)
    tensor, moved = extended(model.axes, counts_for(model, events), along)
    parts, mask = (model.weights, _padded(model, tensor)), mask_for(model, tensor, missing)
    fitted = _core.fit_slices(parts, tensor.core, along, mask, threads, progress)
    labels = [tensor.labels[along][at] for at in moved[along].tolist()]
    return pd.DataFrame(
        fitted[moved[along]], pd.Index(labels, name=model.modes[along]), model.names
    )


def _mode_of_periods(model: Components, moved: list[Indices], by: list[int]) -> int | None:
    """The mode in which the events cover another stretch than the model, such as next week."""
    from tallynet.tensor._labels import is_series

    signs = {}  # For each mode that may hold periods: the reasons to think so, strongest first.
    for mode, (slices, size) in enumerate(zip(moved, model.shape, strict=True)):
        new = slices >= size
        if new.any() or len(slices) < size:
            dated = model.axes.times(mode) is not None
            numbered = by == [mode] and is_series(model.labels[mode])
            signs[mode] = (dated and new.any(), new.all(), numbered and new.any(), dated)
    likeliest = [mode for mode, own in signs.items() if any(own) and own == max(signs.values())]
    if len(likeliest) > 1:
        names = " and ".join(f"'{model.modes[mode]}'" for mode in likeliest)
        raise ModelError(f"the events have other slices in {names}; name one to fit with mode=")
    return likeliest[0] if likeliest else None


def anomalies(
    model: Components,
    events: Any,
    by: Any,
    top: int,
    mode: str | int | None,
    missing: Any,
    threads: int | None,
    progress: Progress | None,
) -> "pd.DataFrame":
    import pandas as pd

    several = isinstance(by, Iterable) and not isinstance(by, str)
    listed = list(by) if several else [] if by is None else [by]
    groups = list(map(model.axes.position, listed or model.modes))
    refit = None if mode is None else model.axes.position(mode)
    tensor, moved = extended(model.axes, counts_for(model, events), refit)
    factors, mask = _padded(model, tensor), mask_for(model, tensor, missing)
    along = _mode_of_periods(model, moved, groups) if refit is None else refit
    if along is not None:
        is_fresh = (moved[along] >= model.shape[along]) | (refit is not None)
        fresh, known = moved[along][is_fresh], moved[along][~is_fresh]
        # Nothing is expected before the events begin or after they end.
        factor = factors[along]
        factor[: known.min(initial=len(factor))] = factor[known.max(initial=0) + 1 :] = 0
        if len(fresh):
            values = tensor.values * np.isin(tensor.indices[:, along], fresh)
            part = SparseTensor._on(tensor.axes, tensor.indices, values).core
            fitted = _core.fit_slices(
                (model.weights, factors), part, along, mask, threads, progress
            )
            factor[fresh] = fitted[fresh] / model.weights
    slices, figures = _core.find_anomalies(
        (model.weights, factors),
        tensor.core,
        groups,
        whole("top", top, least=1),
        mask,
        threads,
        progress,
    )
    columns = zip(groups, slices.reshape(-1, len(groups)).T.tolist(), strict=True)
    labels = {model.modes[n]: [tensor.labels[n][at] for at in column] for n, column in columns}
    numbers = pd.DataFrame(figures.reshape(-1, 3), columns=["observed", "expected", "deviance"])
    return pd.concat([pd.DataFrame(labels), numbers], axis=1)
