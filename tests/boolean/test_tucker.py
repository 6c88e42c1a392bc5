import numpy as np
import pytest

import tallynet as tn
from suites._planted import cell_f1


def planted_core(seed, sides, noise):
    rng = np.random.default_rng(seed)
    core = rng.random(sides) < 0.25
    groups = [rng.permutation(np.arange(8 * side) % side) for side in sides]
    clean = core[np.ix_(*groups)]
    return clean ^ (rng.random(clean.shape) < noise), tn.as_tensor(clean)


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("rank", [None, (5, 4, 6)])
def test_a_planted_core_is_recovered(seed, rank):
    noisy, clean = planted_core(seed, (5, 4, 6), 0.03)
    model = tn.boolean_tucker(noisy, rank)
    assert cell_f1(model, clean) > 0.98
    assert (np.array(model.core_shape) <= (6, 5, 7)).all()


def test_merging_columns_ors_their_core_slices():
    ones = np.zeros((20, 20, 20), bool)
    ones[:8, :6, :6] = ones[:8, 10:16, 10:16] = True
    model = tn.boolean_tucker(ones)
    assert model.errors == 0
    assert model.core.tolist() == [[[True, False], [False, True]]]
    assert model.description_length < tn.boolean_cp(ones).description_length


def test_tucker_improves_on_cp(data):
    umls = tn.read_tensor(data / "tensors" / "umls.tsv.gz")
    assert tn.boolean_tucker(umls, 10).errors < tn.boolean_cp(umls, 10).errors
    assert tn.boolean_tucker(umls).description_length < tn.boolean_cp(umls).description_length
