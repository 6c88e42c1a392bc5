"""Using a fitted Boolean model, and the two matrix products, beside NumPy and SciPy."""

import math
import pickle
import tempfile
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from scipy import sparse

import tallynet as tn
from harness import Baseline, Peer, Settings, Size, best_time, report
from suites._planted import noisy_blocks, skewed


def _beside(what, ours, name, theirs, size, same=np.array_equal):
    seconds, answer = best_time(ours)
    peer_seconds, expected = best_time(theirs)
    assert same(answer, expected)
    report(what, seconds, Peer(name, peer_seconds), size)


def _evaluate(name, model, tensor):
    sides = [model.columns(mode) for mode in range(3)]
    factors = [
        sparse.csc_array(
            (
                np.ones(sum(map(len, side)), bool),
                np.concatenate(side),
                np.cumsum([0, *map(len, side)]),
            ),
            shape=(size, model.rank),
        ).tocsr()
        for side, size in zip(sides, model.shape, strict=True)
    ]
    cells, size = tensor.indices, Size(tensor.nnz, "ones")
    some = cells[:: 1 + len(cells) // 20_000]  # SciPy copies a hub's long row for each cell.

    def by_scipy():
        return math.prod(map(sparse.csr_array.__getitem__, factors, some.T)).sum(axis=1) > 0

    def by_numpy():
        blocks = (np.ravel_multi_index(np.ix_(*b), model.shape) for b in zip(*sides, strict=True))
        covered = np.sort(np.concatenate([block.ravel() for block in blocks]))
        ones = np.ravel_multi_index(cells.T, model.shape)
        hits = (covered.take(covered.searchsorted(ones), mode="clip") == ones).sum()
        return len(ones) - hits, np.count_nonzero(np.diff(covered)) + 1 - hits

    seconds, values = best_time(lambda: model.predict(cells, threads=1))
    part, expected = best_time(by_scipy)
    assert np.array_equal(values[:: 1 + len(cells) // 20_000], expected)
    peer = Peer("SciPy, sparse rows", part * len(cells) / len(some))
    report(f"predict {name}", seconds, peer, size, f"peer scaled from {len(some):,} cells")
    count = partial(model.count_errors, tensor, threads=1)
    _beside(f"count_errors {name}", count, "NumPy, sorted cells", by_numpy, size)


def _blank_figure(path):
    figure = Figure(figsize=(13, 7), layout="constrained")
    figure.subplots(1, 3)
    figure.savefig(path, dpi=130)


def _present(name, model, folder):
    components = model.components()
    rows = [(m, n, x) for n, found in enumerate(components) for m in found for x in found[m]]
    size = Size(len(rows), "labels")
    pickled = pickle.dumps(components)
    unpickling = Baseline("unpickling the lists", best_time(lambda: pickle.loads(pickled))[0])
    report(f"components {name}", best_time(model.components)[0], unpickling, size)
    seconds, frame = best_time(model.to_frame)
    assert sorted(frame[["mode", "column", "label"]].itertuples(index=False)) == sorted(rows)
    baseline = Baseline("a frame of ready rows", best_time(lambda: pd.DataFrame(rows))[0])
    report(f"to_frame {name}", seconds, baseline, size)
    pickling, _ = best_time(lambda: (folder / "lists").write_bytes(pickle.dumps(components)))
    seconds, _ = best_time(lambda: model.save(folder / "model.npz"))
    report(f"save {name}", seconds, Baseline("pickling the lists", pickling), size)
    seconds, loaded = best_time(lambda: tn.load_boolean(folder / "model.npz"))
    assert loaded.components() == components
    report(f"load_boolean {name}", seconds, unpickling, size)
    blank, _ = best_time(lambda: _blank_figure(folder / "blank.png"))
    seconds, figure = best_time(lambda: model.plot(folder / "model.png"))
    assert [panel.get_title() for panel in figure.axes] == model.modes
    report(f"plot {name}", seconds, Baseline("three empty panels", blank), size)


def _dense(settings):
    side = round(150 * settings.scale ** (1 / 3))
    model = tn.boolean_cp(noisy_blocks(settings.seed, side)[0], 10)
    a, b, c = (factor.astype("f") for factor in model.factors)

    def by_numpy():
        return (a[:, None] * b) @ c.T > 0

    _beside("to_dense", model.to_dense, "NumPy, float32", by_numpy, Size(side**3, "cells"))


def _products(settings, name, rows, inner, share):
    rng = np.random.default_rng(settings.seed)
    a, b = rng.random((rows * settings.scale, inner)) < share, rng.random((inner, rows)) < share
    _beside(
        f"boolean_product {name}",
        lambda: tn.boolean_product(a, b),
        "NumPy, float32",
        lambda: a.astype("f") @ b.astype("f") > 0,
        Size(len(a), "rows"),
    )
    few = b.T[: 10_000 // inner]
    _beside(
        f"boolean_khatri_rao {name}",
        lambda: tn.boolean_khatri_rao(a, few),
        "NumPy, broadcast",
        lambda: (a[:, None] & few).reshape(-1, inner),
        Size(len(a), "rows"),
    )


def run(settings: Settings) -> None:
    seed, scale = settings.seed, settings.scale
    for name, make in {
        "planted": lambda: noisy_blocks(seed, 500 * scale, 10 * scale)[0],
        "skewed": lambda: skewed(seed, 80_400 * scale),
    }.items():
        if settings.only in name:
            tensor = make()
            model = tn.boolean_cp(tensor, effort=0, starts=1)
            _evaluate(name, model, tensor)
            with tempfile.TemporaryDirectory() as folder:
                _present(name, model, Path(folder))
    if settings.only in "dense":
        _dense(settings)
    for name, *case in (
        ("thin", 300, 10, 0.2),
        ("sparse", 1000, 100, 0.1),
        ("full", 500, 500, 0.5),
    ):
        if settings.only in f"products {name}":
            _products(settings, name, *case)
