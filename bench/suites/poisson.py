"""Count tensors: loading beside pandas, CP-APR beside pyttb, and using a model beside NumPy."""

import io
import math
import tempfile
import warnings
from contextlib import redirect_stdout, suppress
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import pyttb

import tallynet as tn
from harness import Baseline, Peer, Settings, Size, best_time, race, report
from suites._events import MODES, RANK, factor_match, objective, planted, values_at

PASSES = 3
# pyttb's update takes time in proportion to the nonzeros, so it is timed on about this many.
PART = 100_000


def check(tensor, model):
    assert math.isclose(model.objective, objective(tensor, model), rel_tol=1e-9)


def random_start(tensor, rank, settings):
    rng = np.random.default_rng(settings.seed)
    return [rng.random((size, rank)) for size in tensor.shape]


def fit_pyttb(tensor, start, **options):
    # Its objective may take the logarithm of 0.
    with warnings.catch_warnings(action="ignore"), redirect_stdout(io.StringIO()):
        rank, init = start[0].shape[1], pyttb.ktensor(start)
        return pyttb.cp_apr(tensor.to_pyttb(), rank, init=init, printitn=0, **options)[-1]


def multiplicative(name, tensor, start):
    """The same algorithm on both sides. Returns its objective and pyttb's time."""
    step = math.ceil(tensor.nnz / PART)
    part = tn.SparseTensor(tensor.indices[::step], tensor.values[::step], tensor.shape)
    spent = fit_pyttb(part, start, maxiters=PASSES, stoptol=0)["totalTime"]
    theirs = Peer("pyttb", spent * tensor.nnz / part.nnz)
    plain = {"method": "multiplicative", "max_iterations": PASSES, "tolerance": 0, "init": start}
    size, rank = Size(tensor.nnz, "nonzeros"), start[0].shape[1]
    one, model = best_time(lambda: tn.cp_apr(tensor, rank, threads=1, **plain))
    check(tensor, model)
    note = f"{one / model.updates / tensor.nnz * 1e9:.1f} ns a nonzero and update"
    note += "; pyttb scaled from a part" * (step > 1)
    report(f"{name}: {PASSES} multiplicative passes", one, theirs, size, note)
    return model.objective, theirs


def whole_fit(name, tensor, start, settings):
    goal, theirs = multiplicative(name, tensor, start)
    rank = start[0].shape[1]
    seconds, model = best_time(lambda: tn.cp_apr(tensor, rank, init=start, threads=1))
    check(tensor, model)
    assert model.converged
    # pyttb looks at the clock only between passes, which on a large tensor take too long.
    limit, note = settings.peer_limit / 5, f"pyttb's first {PASSES} passes"
    for solver in ("mu", "pdnr", "pqnr") if theirs.seconds < PASSES * limit / 2 else ():
        with suppress(AssertionError):  # pqnr often gives up with one.
            found = fit_pyttb(tensor, start, algorithm=solver, stoptime=limit, maxiters=10**5)
            if -found["obj"] < goal:
                goal, theirs = -found["obj"], Peer(f"pyttb {solver}", found["totalTime"])
                note = f"pyttb's best in {limit:.2g} s"
    reached = model.seconds[model.history <= goal + 1e-9 * abs(goal)][0]
    report(f"{name}: reach pyttb's objective", reached, theirs, note=f"{goal:,.0f}, {note}")
    note = f"{model.objective:,.0f}, {model.stop_reason} after {model.iterations} iterations"
    beside = Baseline("pyttb's unfinished fit", theirs.seconds)
    report(f"{name}: whole default fit", seconds, beside, Size(tensor.nnz, "nonzeros"), note)
    return model


def loading(name, frame, path):
    """The log as it is, and then with an instant of one year in the place of each day."""
    size = Size(len(frame), "events")

    def by_week():
        table = pd.read_csv(path, parse_dates=["day"])
        return table.assign(day=table["day"].dt.to_period("W"))

    seconds = np.random.default_rng(0).integers(365 * 86_400, size=len(frame))
    timed = frame.assign(day=pd.to_datetime(seconds, unit="s", origin="2024-01-01"))
    for what, table, bins, read in (
        ("a CSV file", frame, None, lambda: pd.read_csv(path)),
        ("timestamps, by week", timed, {"day": "week"}, by_week),
    ):
        table.to_csv(path, index=False)
        ours, found = best_time(partial(tn.read_tensor, path, bins=bins))
        theirs, counts = best_time(lambda read=read: read().value_counts(sort=False))
        assert np.array_equal(np.sort(found.values), np.sort(counts))
        report(f"{name}: load {what}", ours, Peer("pandas", theirs), size)


def using(name, log, frame):
    tensor = tn.SparseTensor(log.events, modes=MODES, labels=log.labels())
    model = tn.cp_apr(tensor, RANK, init=log.factors, regroupings=0, max_iterations=30, threads=1)
    slices, fitted = list(map(pd.Index, model.labels)), model.factors[2] * model.weights
    size, days = Size(len(frame), "events"), tensor.indices[:, 2]

    def scores():
        cells = [known.get_indexer(frame[mode]) for mode, known in zip(MODES, slices, strict=True)]
        return np.log(values_at(np.array(cells).T, model) / model.weights.sum())

    def plain_updates():
        """Only 20, which leave the days far less converged than ours."""
        others = math.prod(model.factors[n][tensor.indices[:, n]] for n in (0, 1))
        rows = np.ones_like(fitted)
        for _ in range(20):
            ratios = tensor.values / np.einsum("ij,ij->i", others, rows[days])
            rows *= np.array([np.bincount(days, ratios * each, len(rows)) for each in others.T]).T

    def deviances():
        """Of the nonzeros alone; ours ranks the empty cells too."""
        means = values_at(tensor.indices, model)
        each = 2 * (tensor.values * np.log(tensor.values / means) - tensor.values + means)
        return np.sort(np.partition(each, -100)[-100:])

    for what, ours, is_right, theirs in (
        (
            "score a DataFrame",
            lambda: model.score(frame, smoothing=1e-9, threads=1),
            lambda found: np.allclose(np.exp(found), np.exp(scores()), atol=1e-9),
            scores,
        ),
        (
            "transform every day",
            lambda: model.transform(tensor, "day", threads=1),
            lambda found: np.abs(found.to_numpy() - fitted).sum() < 0.05 * fitted.sum(),
            plain_updates,
        ),
        (
            "100 anomalies",
            lambda: model.anomalies(tensor, threads=1),
            lambda found: found["deviance"].iloc[0] > deviances()[-1] - 1e-6,
            deviances,
        ),
    ):
        race(f"{name}: {what}", size, ours, is_right, "NumPy", theirs)


def missing_cells(name, tensor):
    def one_pass(missing):
        options = {"regroupings": 0, "max_iterations": 10, "tolerance": 0, "threads": 1}
        _, fit = best_time(lambda: tn.cp_apr(tensor, RANK, missing=missing, **options))
        assert fit.history[-1] < fit.history[0]
        return np.median(np.diff(fit.seconds)) * fit.iterations / fit.updates

    cells = np.random.default_rng(0).integers(tensor.shape, size=(tensor.nnz, 3))
    seconds = one_pass(tn.SparseTensor(cells, shape=tensor.shape))
    plain, size = Baseline("nothing missing", one_pass(None)), Size(tensor.nnz, "nonzeros")
    report(f"{name}: a pass, a cell missing a nonzero", seconds, plain, size)


def run(settings: Settings) -> None:
    for name, shape, events in (
        ("small", (200, 150, 100), 20_000),
        ("large", (5000, 3000, 400), 300_000),
    ):
        if settings.wants(name):
            log = planted(shape, events * settings.scale, settings.seed)
            tensor, frame = log.tensor(), pd.DataFrame(log.columns())
            with tempfile.TemporaryDirectory() as folder:
                loading(name, frame, Path(folder, "events.csv"))
            model = whole_fit(name, tensor, random_start(tensor, RANK, settings), settings)
            assert factor_match(model, log.factors).mean() > 0.95
            missing_cells(name, tensor)
            using(name, log, frame)
    for path in settings.data("tensors/*.tns.gz"):
        if settings.wants(name := path.name.removesuffix(".tns.gz")):
            tensor = tn.read_tensor(path)
            whole_fit(name, tensor, random_start(tensor, 10, settings), settings)
