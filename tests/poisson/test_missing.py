"""Fits that leave cells out, against dense arithmetic."""

from functools import reduce

import numpy as np
import pandas as pd
import pytest

import tallynet as tn


def dense(weights, factors):
    return reduce(lambda a, b: a[..., None, :] * b, factors) @ weights


def random_mask(shape, rng):
    """A few overlapping blocks and cells, as a `missing=` and as an array."""
    hidden = rng.random(shape) < 0.1
    missing = list(map(tuple, np.argwhere(hidden).tolist()))
    for _ in range(4):
        modes = rng.choice(len(shape), rng.integers(2, len(shape) + 1), replace=False)
        block = {int(mode): rng.choice(shape[mode], 2).tolist() for mode in modes}
        hidden[np.ix_(*(block.get(mode, range(size)) for mode, size in enumerate(shape)))] = True
        missing.append(block)
    return missing, hidden


@pytest.mark.parametrize("shape", [(12, 13), (9, 8, 10), (7, 8, 7, 6), (6, 6, 6, 6, 6)])
@pytest.mark.parametrize("rank", [2, 9, 17])
def test_an_iteration_matches_the_masked_update(shape, rank):
    rng = np.random.default_rng(rank)
    counts, (missing, hidden) = rng.poisson(2, shape), random_mask(shape, rng)
    factors = [rng.uniform(0.5, 1, (size, rank)) for size in shape]
    options = {"method": "multiplicative", "inner_iterations": 1, "max_iterations": 1}
    model = tn.cp_apr(counts, rank, init=factors, missing=missing, **options)
    ones = np.ones(rank)
    for mode in range(len(shape)):
        others = reduce(lambda a, b: a[..., None, :] * b, factors[:mode] + factors[mode + 1 :])
        above, below = (
            np.moveaxis(values, mode, 0).reshape(shape[mode], -1) @ others.reshape(-1, rank)
            for values in (~hidden * counts / dense(ones, factors), ~hidden)
        )
        factors[mode] = factors[mode] * above / below
    expected = dense(ones, factors)
    np.testing.assert_allclose(dense(model.weights, model.factors), expected, rtol=1e-9)
    objective = (expected - counts * np.log(expected))[~hidden].sum()
    assert model.objective == pytest.approx(objective)
    assert model.objective_on(counts) == pytest.approx(objective)
    assert model.objective_on(counts, missing=hidden) == pytest.approx(objective)
    assert model.objective_on(counts, missing=[]) != pytest.approx(objective)


@pytest.mark.parametrize("options", [{}, {"starts": 3}, {"method": "multiplicative"}])
def test_exact_counts_are_completed_when_most_are_missing(options):
    rng = np.random.default_rng(0)
    truth = dense([900, 500], [rng.dirichlet(np.ones(12), 2).T for _ in range(3)])
    hidden = rng.random(truth.shape) < 0.6
    model = tn.cp_apr(np.where(hidden, 99, truth), 2, missing=hidden, tolerance=1e-7, **options)
    assert np.abs(dense(model.weights, model.factors) - truth).sum() < 0.02 * truth.sum()


@pytest.fixture(scope="module")
def shops():
    """Two shops that share no product, so that neither says anything about the other."""
    counts = np.zeros((2, 2, 6))
    counts[0, 0], counts[1, 1] = [10, 20, 30, 40, 50, 60], [8, 8, 8, 8, 2, 2]
    labels = [["north", "south"], ["tea", "rice"], range(1, 7)]
    cells = np.argwhere(counts)
    modes = ["shop", "product", "month"]
    return tn.SparseTensor(cells, counts[counts > 0], modes=modes, labels=labels)


@pytest.mark.parametrize(
    "missing",
    [
        {"shop": "north", "month": [5, "6"]},
        [{"shop": "north", "month": slice(5, None)}, {"month": []}],
        [{"shop": ["north"], "month": 5}, ("north", "tea", 6), ("north", "rice", "6")],
        pd.DataFrame({"month": [5, 6], "shop": "north"}),
        pd.DataFrame({"month": [5, 6] * 2, "shop": "north", "product": ["tea"] * 2 + ["rice"] * 2}),
        {"month": {5, 6}},
    ],
)
def test_an_entry_that_nothing_informs_takes_its_components_average(shops, missing):
    model = tn.cp_apr(shops, 2, missing=missing)
    found = model.predict([("north", "tea", month) for month in range(1, 7)])
    assert found == pytest.approx([10, 20, 30, 40, 25, 25], rel=0.01)


def test_a_saved_model_remembers_what_was_missing(shops, tmp_path):
    model = tn.cp_apr(shops, 2, missing=[{"month": 6}, ("north", "tea", 1)])
    model.save(tmp_path / "m.npz")
    assert tn.load_poisson(tmp_path / "m.npz").objective_on(shops) == pytest.approx(model.objective)


@pytest.mark.parametrize(
    ("missing", "message"),
    [
        ({"month": 0}, "'month' has no slice labelled 0"),
        ({"week": 1}, "no mode 'week'"),
        ({"month": slice(4, 2)}, "forwards"),
        (np.ones((2, 2), bool), "shape"),
        ({"shop": ["north", "south"]}, "no events outside its missing cells"),
    ],
)
def test_bad_missing_cells_are_refused(shops, missing, message):
    with pytest.raises(tn.ModelError, match=message):
        tn.cp_apr(shops, 2, missing=missing)


def test_an_airports_hidden_july_is_predicted(data):
    flights = tn.read_tensor(data / "tensors/flights4.tns.gz")
    july = {"origin": "JFK", "date": slice("2013-07-01", "2013-07-31")}
    model = tn.cp_apr(flights, 10, missing=july, threads=1)
    block = np.s_[1, :, :, 181:212]
    predicted = dense(model.weights, model.factors)[block].sum()
    assert predicted == pytest.approx(flights.to_dense()[block].sum(), rel=0.1)


def test_booleans_in_the_shape_of_a_cross_table_mark_its_own_cells():
    rows, columns = pd.Index(["z", "a", "m"], name="who"), pd.Index(["y", "b"], name="what")
    table = pd.DataFrame([[99, 1], [4, 2], [6, 3]], rows, columns)
    gaps = table == 99
    for missing in (gaps, gaps.T, gaps.iloc[::-1], gaps.stack(), gaps.to_numpy()):
        model = tn.cp_apr(table, 1, missing=missing)
        assert model.objective == pytest.approx(tn.cp_apr(table, 1, missing=[("z", "y")]).objective)
    assert tn.cp_apr(table, 1, missing=table < 0).weights == pytest.approx([115])
    with pytest.raises(tn.ModelError, match="select them by 'down'"):
        tn.cp_apr(table, 1, missing=gaps.stack().reset_index(name="down"))
