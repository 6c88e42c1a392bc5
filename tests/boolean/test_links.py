"""Scores and suggestions for missing ones."""

import itertools
import pickle
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import tallynet as tn
from suites._planted import average_precision, noisy_blocks

GRANTS = [
    *itertools.product(["ann", "bo", "cy", "di"], ["read", "write"], ["wiki", "blog", "mail"]),
    *itertools.product(["di", "ed", "flo"], ["read", "deploy", "halt"], ["db", "web", "queue"]),
]


@pytest.fixture(params=[tn.boolean_cp, tn.boolean_tucker])
def roles(request):
    return request.param(pd.DataFrame(GRANTS[1:], columns=["user", "action", "system"]), 2)


def test_the_hole_in_a_block_is_suggested_first(roles):
    best = roles.suggest(5)
    assert list(best.columns) == ["user", "action", "system", "score"]
    assert tuple(best.iloc[0, :3]) == GRANTS[0]
    assert best.score[0] > 0.5 > best.score[1]
    assert roles.score(best) == pytest.approx(best.score)
    assert len(roles.suggest(10**9)) == np.prod(roles.shape) - len(GRANTS[1:])
    assert roles.suggest(0).empty


def test_saved_models_score_alike(roles, tmp_path):
    expected = roles.suggest()
    roles.save(tmp_path / "roles.npz")
    for copy in tn.load_boolean(tmp_path / "roles.npz"), pickle.loads(pickle.dumps(roles)):
        assert copy.suggest().equals(expected)


def test_a_model_saved_without_its_ones_says_so():
    old = tn.load_boolean(Path(__file__).parents[1] / "system/saved/0.1.0/boolean_cp.npz")
    assert "component 0" in old.summary()
    with pytest.raises(tn.ModelError, match="fit it again"):
        old.suggest()


@pytest.mark.parametrize("shape", [(700, 400), (70, 60, 70), (25, 20, 30, 20), (9, 8, 7)])
def test_suggestions_are_the_best_of_all_zeros(shape):
    rng = np.random.default_rng(0)
    clean = np.zeros(shape, bool)
    for _ in range(4):
        clean[np.ix_(*(rng.random(size) < 0.1 * len(shape) for size in shape))] = True
    seen = clean & (rng.random(shape) > 0.1)
    model = tn.boolean_cp(seen, 4, effort=0.1)
    scores = model.score(np.argwhere(~seen), threads=1)
    assert average_precision(clean[~seen], scores) > 0.9
    assert model.suggest(50, threads=2).score.tolist() == pytest.approx(np.sort(scores)[:-51:-1])


def test_blocks_past_those_that_are_graded_still_suggest():
    noisy, clean = noisy_blocks(0, size=3000, count=150, sides=(4, 6), noise=0.05)
    holes = set(map(tuple, clean.indices.tolist())) - set(map(tuple, noisy.indices.tolist()))
    best = tn.boolean_cp(noisy, effort=0).suggest(len(holes))
    assert len(holes & set(map(tuple, best.iloc[:, :3].astype(int).values))) > 0.9 * len(holes)


@pytest.mark.parametrize("cells", [[], [(0, 0, 0)], [(0, 5, 7), (2**31 - 2, 5, 7)]])
def test_next_to_no_ones_in_a_vast_shape(cells):
    model = tn.boolean_cp(tn.SparseTensor(cells, shape=(2**31 - 1,) * 3), 1)
    assert 0 <= model.score([(1, 2, 3)])[0] <= 0.5
    assert model.suggest(3).score.between(0, 0.5).all()


@pytest.mark.parametrize(("name", "least"), [("umls", 0.82), ("kinship", 0.75)])
def test_a_held_out_tenth_of_public_relations(data, name, least):
    ones = tn.read_tensor(data / "tensors" / f"{name}.tsv.gz").to_dense() > 0
    seen = ones & (np.random.default_rng(0).random(ones.shape) > 0.1)
    scores = tn.boolean_cp(seen, 50).score(np.argwhere(~seen))
    assert average_precision(ones[~seen], scores) > least
