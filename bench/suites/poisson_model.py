"""What can be asked of a fitted count model: predictions, tables, files and figures."""

import math
import tempfile
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import polars as pl

import tallynet as tn
from harness import Baseline, Settings, Size, best_time, report
from suites._events import MODES, RANK, durably, objective, planted, race, values_at


def predictions(name, log, tensor, model):
    size, frame = Size(len(log.events), "events"), pd.DataFrame(log.columns())
    slices = list(map(pd.Index, model.labels))

    def pandas():
        cells = [known.get_indexer(frame[mode]) for mode, known in zip(MODES, slices, strict=True)]
        return values_at(np.array(cells).T, model)

    for what, cells, peer, theirs in (
        ("indices", log.events, "NumPy", lambda: values_at(log.events, model)),
        ("a DataFrame", frame, "pandas, NumPy", pandas),
    ):
        race(
            f"{name}: predict at {what}",
            size,
            lambda cells=cells: model.predict(cells, threads=1),
            lambda found: np.allclose(found, values_at(log.events, model), atol=0),
            peer,
            theirs,
        )
    race(
        f"{name}: objective on a tensor",
        size,
        lambda: model.objective_on(tensor, threads=1),
        lambda found: math.isclose(found, model.objective, rel_tol=1e-9),
        "NumPy",
        lambda: objective(tensor, model),
    )


def views(name, model, size, folder):
    frames = model.to_frames().values()
    race(
        f"{name}: summary of top labels",
        size,
        model.summary,
        lambda text: all(frame[0].idxmax() in text for frame in frames),
        "pandas",
        lambda: [frame[column].nlargest(5) for frame in frames for column in frame],
    )
    model.to_pyttb(), model.to_tensorly()  # Their imports stay off the clock.
    copying, _ = best_time(lambda: [factor.copy() for factor in model.factors])
    for library, convert, factors_of in (
        ("pandas", model.to_frames, dict.values),
        ("pyttb", model.to_pyttb, lambda found: found.factor_matrices),
        ("TensorLy", model.to_tensorly, lambda found: found.factors),
    ):
        seconds, found = best_time(convert)
        assert all(map(np.array_equal, factors_of(found), model.factors))
        report(f"{name}: model to {library}", seconds, Baseline("a copy", copying), size)

    def pyttb():
        figure, _ = model.to_pyttb().viz(show_figure=False)
        figure.savefig(folder / "pyttb.png")
        plt.close(figure)

    race(
        f"{name}: plot",
        size,
        lambda: model.plot(folder / "components.png"),
        lambda _: plt.imread(folder / "components.png").std() > 0,
        "pyttb",
        pyttb,
    )


def files(name, model, size, folder):
    def polars():
        for mode, labels, factor in zip(MODES, model.labels, model.factors, strict=True):
            table = pl.DataFrame(factor, orient="row").insert_column(0, pl.Series(mode, labels))
            durably(folder / mode, table.write_csv)
        durably(folder / "weights", pl.DataFrame(model.weights).write_csv)

    race(
        f"{name}: write the factors",
        size,
        lambda: model.write_tables(folder),
        lambda _: np.array_equal(pl.read_csv(folder / "factor0.csv")[:, 1:], model.factors[0]),
        "Polars",
        polars,
    )

    def save_in_numpy(stream):
        np.savez(
            stream,
            model.weights,
            model.history,
            model.seconds,
            model.start_objectives,
            *model.factors,
            *map(np.array, model.labels),
        )

    def load_in_numpy():
        with np.load(folder / "numpy.npz") as saved:
            return [x.tolist() if x.dtype.kind == "U" else x for x in saved.values()]

    def is_the_model(found):
        return found.labels == model.labels and np.array_equal(found.factors[0], model.factors[0])

    path = folder / "model.npz"
    race(
        f"{name}: save the model",
        size,
        lambda: model.save(path),
        lambda _: is_the_model(tn.load_poisson(path)),
        "NumPy",
        lambda: durably(folder / "numpy.npz", save_in_numpy),
    )
    race(
        f"{name}: load the model",
        size,
        lambda: tn.load_poisson(path),
        is_the_model,
        "NumPy",
        load_in_numpy,
    )


def run(settings: Settings) -> None:
    for name, users, items, events in (
        ("small", 200, 150, 10_000),
        ("large", 50_000, 3000, 300_000),
    ):
        if settings.only not in name:
            continue
        log = planted((users * settings.scale, items, 365), events * settings.scale, settings.seed)
        tensor = tn.SparseTensor(log.events, modes=MODES, labels=log.labels())
        model = tn.cp_apr(tensor, RANK, init=log.factors, max_iterations=1)
        predictions(name, log, tensor, model)
        size = Size(sum(model.shape), "labels")
        with tempfile.TemporaryDirectory() as folder:
            views(name, model, size, Path(folder))
            files(name, model, size, Path(folder))
