"""The Boolean factorisations, the ones that they suggest, and fact discovery.

No package fits Boolean tensor models. The peers fit real ones, to be rounded at one half: TensorLy
where the tensor fits in memory densely, and otherwise pyttb.
"""

import math
from functools import partial

import numpy as np
import pandas as pd

import tallynet as tn
from harness import Baseline, Peer, Settings, Size, best_time, report, summarise
from suites._peers import best_within, in_child
from suites._planted import average_precision, cell_f1, noisy_blocks, pairwise, skewed, synonyms
from tallynet.boolean._fit import STARTS

_MOST_DENSE_CELLS = 2e7


def _tensorly(tensor, fit, rank, started):
    from tensorly import decomposition

    dense = np.sign(tensor.to_dense())
    if fit is tn.boolean_cp:
        solve = partial(decomposition.non_negative_parafac, dense, rank)
    else:  # With CP's stopping rule: under its own, it stops before it has found any ones.
        rule = {"n_iter_max": 100, "tol": 1e-6}
        solve = partial(decomposition.non_negative_tucker, dense, [rank] * 3, **rule)
    seconds, fits = best_within(
        started(), lambda: [solve(init="random", random_state=n) for n in range(STARTS)]
    )
    wrong = min(((found.to_tensor() > 0.5) != dense).sum() for found in fits)
    return seconds, f"against {wrong:,}"


def _pyttb(tensor, rank, started):
    import pyttb

    ones = pyttb.sptensor(tensor.indices.astype(int), np.ones((tensor.nnz, 1)), tensor.shape)
    starts = np.random.default_rng(0)
    first = pyttb.ktensor([starts.random((size, rank)) for size in tensor.shape])
    seconds, (found, *_) = best_within(
        started(), lambda: pyttb.cp_als(ones, rank, init=first, printitn=0)
    )
    rows = map(np.take, found.factor_matrices, tensor.indices.T, [0] * 3)
    return seconds, f"against {(math.prod(rows) @ found.weights <= 0.5).sum():,} missed ones alone"


def _peer(settings, tensor, fit, rank):
    """The peer at a given rank, and a note on its wrong cells."""
    if math.prod(tensor.shape) <= _MOST_DENSE_CELLS:
        name, job = f"TensorLy, {STARTS} starts", partial(_tensorly, tensor, fit, rank)
    else:
        name, job = "pyttb CP-ALS, 1 start", partial(_pyttb, tensor, rank)
    run = in_child(job, settings.peer_limit)
    return run.as_peer(name), run.answer or f"({run.note})"


def _wrong_cells(model, tensor):
    assert model.count_errors(tensor) == (model.missed_ones, model.false_ones)
    assert tensor.nnz - model.predict(tensor.indices, positions=True).sum() == model.missed_ones
    return f"{model.errors:,} wrong"


def _at_rank(settings, name, tensor, fit, rank):
    seconds, model = best_time(lambda: fit(tensor, rank, threads=1))
    peer, theirs = _peer(settings, tensor, fit, rank)
    what, note = f"{fit.__name__} {name}, rank {rank}", f"{_wrong_cells(model, tensor)} {theirs}"
    return report(what, seconds, peer, Size(tensor.nnz, "ones"), note), seconds


def _relations(settings):
    inputs = {"generated": noisy_blocks(settings.seed, 100, 10 * settings.scale)[0]}
    for name in ("kinship", "umls", "wn18rr"):
        for path in settings.data(f"tensors/{name}.tsv.gz"):
            inputs[name] = tn.read_tensor(path)
    ratios = []
    for name, tensor in inputs.items():
        if settings.wants(f"relations {name}"):
            ratios += [_at_rank(settings, name, tensor, tn.boolean_cp, r)[0] for r in (10, 20)]
            if math.prod(tensor.shape) <= _MOST_DENSE_CELLS:
                ratios.append(_at_rank(settings, name, tensor, tn.boolean_tucker, 10)[0])
    summarise("relations beside the peers", ratios)


def _choosing_the_rank(name, tensor, baseline, truth):
    """No peer chooses a rank."""
    for fit in tn.boolean_cp, tn.boolean_tucker:
        seconds, model = best_time(partial(fit, tensor, threads=1))
        note = _wrong_cells(model, tensor) + (
            f", F1 {cell_f1(model, truth):.3f}" if truth is not None else ""
        )
        report(f"{fit.__name__} {name}", seconds, baseline, Size(tensor.nnz, "ones"), note)


def _held_out(name, ones, seed):
    """A tenth of the ones is hidden, and every zero is then scored."""
    from tensorly.decomposition import parafac

    seen = ones & (np.random.default_rng(seed).random(ones.shape) > 0.1)
    zeros, options = np.argwhere(~seen), {"positions": True, "threads": 1}
    seconds, ours = best_time(lambda: tn.boolean_cp(seen, 50, threads=1).score(zeros, **options))
    fit = partial(parafac, seen.astype(float), 50, init="random", random_state=seed)
    peer_seconds, theirs = best_time(lambda: fit().to_tensor()[~seen])
    precisions = [average_precision(ones[~seen], scores) for scores in (ours, theirs)]
    assert precisions[0] > 10 * ones[~seen].mean()
    note = "average precision {:.3f} against {:.3f}".format(*precisions)
    peer, size = Peer("TensorLy CP", peer_seconds), Size(len(zeros), "zeros")
    report(f"links of {name}, rank 50", seconds, peer, size, note)


def _facts(name, table, entities):
    """No package does this job, so the baseline only counts the triples."""
    baseline = Baseline("pandas counts the rows", best_time(table.value_counts)[0])
    same = ()
    for what in (f"facts {name}", f"facts {name}, suggestions accepted"):
        seconds, found = best_time(partial(tn.discover_facts, table, same=same, threads=1))
        assert found.support.sum() == len(table)
        note = "precision {:.3f}, recall {:.3f}".format(*pairwise(found.entities, entities))
        report(what, seconds, baseline, Size(len(table), "triples"), note)
        same = found.suggestions


def run(settings: Settings) -> None:
    _relations(settings)
    seed, scale = settings.seed, settings.scale
    for name, make in {
        "planted": lambda: noisy_blocks(seed, 500 * scale, 10 * scale),
        "skewed": lambda: (skewed(seed, 80_400 * scale), None),
    }.items():
        if settings.wants(name):
            tensor, truth = make()
            _, seconds = _at_rank(settings, name, tensor, tn.boolean_cp, 10)
            _choosing_the_rank(name, tensor, Baseline("boolean_cp, rank 10", seconds), truth)
    for name in ("kinship", "umls"):
        for path in settings.data(f"tensors/{name}.tsv.gz") if settings.wants("links") else ():
            _held_out(name, tn.read_tensor(path).to_dense() > 0, seed)
    if settings.wants("facts"):
        triples, entities, _ = synonyms(seed, 1000 * scale, 30, 3000 * scale)
        _facts("generated", pd.DataFrame(triples, columns=["subject", "verb", "object"]), entities)
        read = partial(pd.read_csv, sep="\t", keep_default_na=False)
        for path in settings.data("tensors/reverb45k.clusters.tsv.gz"):
            gold = read(path).groupby("gold_cluster").noun_phrase.agg(list).tolist()
            _facts("reverb45k", read(path.with_name("reverb45k.tsv.gz")), gold)
