"""Sparse tensors: building, reading, converting and saving them."""

import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pyttb
from scipy import sparse

import tallynet as tn
from harness import Settings, Size
from suites._events import durably, planted, race


def equals(tensor):
    return lambda found: (
        np.array_equal(found.indices, tensor.indices)
        and np.array_equal(found.values, tensor.values)
    )


def count_cells(events, shape):
    cells, counts = np.unique(np.ravel_multi_index(events.T, shape), return_counts=True)
    return np.unravel_index(cells, shape), counts


def from_events(name, log, folder):
    size, columns, path = Size(len(log.events), "events"), log.columns(), folder / "events.csv"
    frame = pd.DataFrame(columns)
    pl.DataFrame(columns).write_csv(path)
    cells, counts = count_cells(log.events, log.shape)

    def holds_the_events(found):
        numbers = [np.array([int(x.split()[1]) for x in labels]) for labels in found.labels]
        ours = [slices[at] for slices, at in zip(numbers, found.indices.T, strict=True)]
        return np.array_equal(ours, cells) and np.array_equal(found.values, counts)

    def polars():
        table = pl.read_csv(path, schema=dict.fromkeys(columns, pl.Categorical))
        return table.group_by(list(columns)).len()

    race(
        f"{name}: read a CSV of events",
        size,
        lambda: tn.read_tensor(path),
        holds_the_events,
        "Polars",
        polars,
    )
    race(
        f"{name}: from a DataFrame",
        size,
        lambda: tn.as_tensor(frame),
        holds_the_events,
        "pandas",
        lambda: frame.value_counts(sort=False),
    )
    race(
        f"{name}: from coordinates",
        size,
        log.tensor,
        lambda found: np.array_equal(found.indices.T, cells) and (found.values == counts).all(),
        "NumPy",
        lambda: count_cells(log.events, log.shape),
    )


def weighted_log(name, log, folder):
    """Two modes and real weights, beside a column that is not wanted."""
    weights, path = np.random.default_rng(0).random(len(log.events)), folder / "weighted.csv"
    pl.DataFrame(log.columns() | {"weight": weights}).write_csv(path)
    modes = ["item", "day"]

    def polars():
        kinds = dict.fromkeys(modes, pl.Categorical)
        table = pl.read_csv(path, columns=[*modes, "weight"], schema_overrides=kinds)
        return table.group_by(modes).sum()

    race(
        f"{name}: read a CSV with weights",
        Size(len(weights), "events"),
        lambda: tn.read_tensor(path, modes, "weight"),
        lambda found: np.allclose(np.sort(found.values), polars()["weight"].sort()),
        "Polars",
        polars,
    )


def files(name, tensor, folder):
    size, text, saved = Size(tensor.nnz, "nonzeros"), folder / "x.tns", folder / "x.npz"
    table = np.column_stack([tensor.indices + 1, tensor.values.astype(int)])
    pl.DataFrame(table, orient="row").write_csv(text, include_header=False, separator=" ")
    race(
        f"{name}: read .tns",
        size,
        lambda: tn.read_tensor(text),
        equals(tensor),
        "Polars",
        lambda: pl.read_csv(text, has_header=False, separator=" "),
    )
    coo = sparse.coo_array((tensor.values, tuple(tensor.indices.T)), tensor.shape)

    race(
        f"{name}: save",
        size,
        lambda: tensor.save(saved),
        lambda _: equals(tensor)(tn.read_tensor(saved)),
        "SciPy",
        lambda: durably(
            folder / "scipy.npz", lambda to: sparse.save_npz(to, coo, compressed=False)
        ),
    )
    race(
        f"{name}: load",
        size,
        lambda: tn.read_tensor(saved),
        equals(tensor),
        "SciPy",
        lambda: sparse.load_npz(folder / "scipy.npz"),
    )


def conversions(name, tensor):
    size = Size(tensor.nnz, "nonzeros")
    coo = sparse.coo_array((tensor.values, tuple(tensor.indices.T)), tensor.shape)
    theirs = tensor.to_pyttb()

    def through_scipy():
        array = sparse.coo_array((theirs.vals.ravel(), tuple(theirs.subs.T)), theirs.shape)
        return array.sum_duplicates()

    def to_pyttb():
        return pyttb.sptensor(np.column_stack(coo.coords).astype(int), coo.data[:, None], coo.shape)

    def pandas():
        index = pd.MultiIndex(labels, tensor.indices.T, names=tensor.modes, verify_integrity=False)
        return pd.Series(tensor.values, index, name="count").reset_index()

    labels = list(map(list, tensor.labels))
    same = equals(tensor)
    race(f"{name}: from SciPy", size, lambda: tn.as_tensor(coo), same, "pyttb", to_pyttb)
    race(f"{name}: from pyttb", size, lambda: tn.as_tensor(theirs), same, "SciPy", through_scipy)
    race(
        f"{name}: to pyttb",
        size,
        tensor.to_pyttb,
        lambda found: np.array_equal(found.subs, tensor.indices),
        "pyttb from SciPy",
        to_pyttb,
    )
    race(
        f"{name}: to a DataFrame",
        size,
        tensor.to_frame,
        lambda found: np.array_equal(found[::97].to_numpy(), pandas()[::97].to_numpy()),
        "pandas",
        pandas,
    )


def dense_arrays(name, shape, settings):
    shape = (shape[0] * settings.scale, *shape[1:])
    tensor = planted(shape, np.prod(shape) // 30, settings.seed).tensor()
    coo = sparse.coo_array((tensor.values, tuple(tensor.indices.T)), tensor.shape)
    dense = coo.toarray()
    size = Size(dense.size, "cells")
    race(
        f"{name}: from a dense array",
        size,
        lambda: tn.as_tensor(dense),
        equals(tensor),
        "SciPy",
        lambda: sparse.coo_array(dense),
    )
    race(
        f"{name}: to a dense array",
        size,
        tensor.to_dense,
        lambda found: np.array_equal(found, dense),
        "SciPy",
        coo.toarray,
    )


def run(settings: Settings) -> None:
    for name, shape, events, dense_shape in (
        ("small", (200, 150, 100), 10_000, (20, 50, 40)),
        ("large", (5000, 3000, 400), 1_000_000, (100, 200, 200)),
        ("many labels", (100_000 * settings.scale, 20_000, 365), 200_000, None),
    ):
        if settings.only not in name:
            continue
        log = planted(shape, events * settings.scale, settings.seed)
        with tempfile.TemporaryDirectory() as folder:
            from_events(name, log, Path(folder))
            if dense_shape:
                tensor = log.tensor()
                files(name, tensor, Path(folder))
                conversions(name, tensor)
                dense_arrays(name, dense_shape, settings)
            else:
                weighted_log(name, log, Path(folder))
