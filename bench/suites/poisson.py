"""Fitting count tensors: CP-APR beside pyttb's three solvers."""

import io
import math
import tempfile
import warnings
from concurrent.futures import ThreadPoolExecutor
from contextlib import redirect_stdout, suppress
from pathlib import Path

import numpy as np
import pyttb

import tallynet as tn
from harness import Baseline, Peer, Settings, Size, best_time, command, report
from suites._events import RANK, factor_match, objective, planted, race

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
    two, again = best_time(lambda: tn.cp_apr(tensor, rank, threads=2, **plain))
    assert again.objective == model.objective
    report(f"{name}: the same on two threads", two, Baseline("one thread", one), size)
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
    return seconds, model


def around_the_fit(name, tensor, one_fit, settings):
    size, rng = Size(tensor.nnz, "nonzeros"), np.random.default_rng(settings.seed)

    def split_in_numpy():
        held = rng.binomial(tensor.values.astype(int), 0.2)
        parts = (tensor.values - held, held)
        return [(tensor.indices.compress(part > 0, axis=0), part[part > 0]) for part in parts]

    def is_split(parts):
        kept, held = (part.values.sum() for part in parts)
        return kept + held == tensor.values.sum() and abs(held / (kept + held) - 0.2) < 0.02

    race(
        f"{name}: split the counts",
        size,
        lambda: tn.split_counts(tensor, threads=1),
        is_split,
        "NumPy",
        split_in_numpy,
    )
    ranks = range(RANK - 1, RANK + 2)
    seconds, choice = best_time(lambda: tn.choose_rank(tensor, ranks, threads=1))
    assert choice.rank == RANK
    report(f"{name}: choose among three ranks", seconds, one_fit, size)

    options = {"starts": 2, "regroupings": 0, "max_iterations": 30, "threads": 1}
    local, expected = best_time(lambda: tn.cp_apr(tensor, RANK, **options))
    with ThreadPoolExecutor(1) as pool:
        seconds, model = best_time(lambda: tn.cp_apr(tensor, RANK, executor=pool, **options))
    assert model.objective == expected.objective
    report(f"{name}: two starts on an executor", seconds, Baseline("no executor", local), size)

    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "x.npz")
        tensor.save(path)
        words = ("factorize", path, "--rank", RANK, "--out", folder, "--threads", 1)
        seconds, printed = best_time(lambda: command(*words))
    assert printed.count("component ") == RANK
    report(f"{name}: tallynet factorize --out", seconds, one_fit, size)


def run(settings: Settings) -> None:
    for name, shape, events in (
        ("small", (200, 150, 100), 20_000),
        ("large", (5000, 3000, 400), 300_000),
    ):
        if settings.only in name:
            log = planted(shape, events * settings.scale, settings.seed)
            tensor = log.tensor()
            seconds, model = whole_fit(name, tensor, random_start(tensor, RANK, settings), settings)
            assert factor_match(model, log.factors).mean() > 0.95
            around_the_fit(name, tensor, Baseline("one whole fit", seconds), settings)
    for path in settings.data("tensors/*.tns.gz"):
        if settings.only in (name := path.name.removesuffix(".tns.gz")):
            tensor = tn.read_tensor(path)
            whole_fit(name, tensor, random_start(tensor, 10, settings), settings)
