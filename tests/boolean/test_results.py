import itertools
import pickle

import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure

import tallynet as tn

PEOPLE = ["=ann", "$bo$", 'Zoë "Z"']


@pytest.fixture(scope="module")
def events():
    rows = [
        *itertools.product(PEOPLE, ["buys", "eats"], ["figs", "nuts"]),
        *itertools.product(["cy", "di"], ["sells"], ["figs", "tea"]),
    ]
    return pd.DataFrame(rows, columns=["who", "does", "what"])


@pytest.fixture(scope="module", params=[tn.boolean_cp, tn.boolean_tucker])
def model(request, events):
    return request.param(events, 2)


def test_components_are_listed_by_label_largest_first(model):
    assert model.components() == [
        {"who": sorted(PEOPLE), "does": ["buys", "eats"], "what": ["figs", "nuts"]},
        {"who": ["cy", "di"], "does": ["sells"], "what": ["figs", "tea"]},
    ]
    assert model.to_frame().query("column == 1").label.tolist() == [
        "cy",
        "di",
        "sells",
        "figs",
        "tea",
    ]


@pytest.mark.parametrize("most", [-1, 1.5, "2"])
def test_a_bad_limit_is_named(model, events, most):
    for call in model.components, model.plot, tn.discover_facts(events).named:
        with pytest.raises(tn.ModelError, match="most must be"):
            call(most=most)


def test_cells_are_predicted_by_label(model, events):
    assert model.predict(events).all()
    assert model.predict([("cy", "sells", "tea"), ("cy", "eats", "tea")]).tolist() == [True, False]
    with pytest.raises(tn.ModelError, match="'eve'"):
        model.predict([("eve", "sells", "tea")])


@pytest.mark.parametrize("kind", [int, np.int32, np.uint8])
def test_an_integer_is_a_label_unless_positions_are_asked_for(kind):
    model = tn.boolean_cp(pd.DataFrame({"who": [2, 2, 1, 0], "hour": [1, 9, 0, 0]}), 2)
    cells = np.array([(2, 1), (0, 0), (2, 9)], kind)
    assert model.predict(cells).all()
    assert model.predict([tuple(cell) for cell in cells]).all()
    assert model.predict([(2, 2), (2, 0)], positions=True).tolist() == [True, False]
    assert model.score([(2, 2)], positions=True) == model.score([(2, 9)])
    with pytest.raises(tn.ModelError, match="positions=True"):
        model.predict([(2, 2)])


def test_errors_against_other_data_are_matched_by_label(model, events):
    other = events[events.who != "=ann"].copy()
    other.loc[99] = ["al", "buys", "figs"]
    assert model.count_errors(other) == (1, 4)
    assert model.count_errors(other[["what", "who", "does"]]) == (1, 4)
    with pytest.raises(tn.ModelError, match="5 slices in the model, not 2"):
        model.count_errors(np.ones((2, 2, 2)))
    with pytest.raises(tn.ModelError, match="the model's modes are"):
        model.count_errors(other.set_axis(["c", "b", "a"], axis=1))


def test_models_survive_saving_and_pickling(model, tmp_path):
    model.save(tmp_path / "model.npz")
    for copy in tn.load_boolean(tmp_path / "model.npz"), pickle.loads(pickle.dumps(model)):
        assert (repr(copy), copy.components()) == (repr(model), model.components())
        assert copy.description_length == model.description_length


@pytest.mark.parametrize("part", ["core", "indices", "starts"])
def test_a_damaged_model_is_refused(model, tmp_path, part):
    broken = pickle.loads(pickle.dumps(model))
    (broken.core_cells if part == "core" else getattr(broken._columns[0], part))[1] = 99
    broken.save(tmp_path / "model.npz")
    with pytest.raises(tn.FormatError, match="damaged"):
        tn.load_boolean(tmp_path / "model.npz")


def test_the_summary_lists_each_block(model):
    assert model.summary(2, most=1).splitlines()[3:] == [
        "component 0: 3 x 2 x 2, 12 ones (100% full)",
        "  who: $bo$ | =ann | and 1 more",
        "  does: buys | eats",
        "  what: figs | nuts",
        "",
        "and 1 smaller components",
    ]


def test_plots_write_out_the_members_as_text(model, tmp_path):
    model.plot(tmp_path / "model.svg")
    assert "$bo$ · =ann · Zoë" in (tmp_path / "model.svg").read_text("utf-8")


def test_plots_draw_on_given_axes(model):
    figure = Figure()
    assert model.plot(ax=(panel := figure.add_subplot())) is figure
    assert figure.axes == [panel]
    assert panel.texts


def test_the_picture_of_a_core_names_the_groups_between(events):
    panel = tn.boolean_tucker(events, 2).plot().axes[0]
    squares = {text.get_position(): text.get_text() for text in panel.texts}
    assert squares == {(0.5, 0.5): "B0", (1.5, 1.5): "B1"}
    assert [label.get_text() for label in panel.get_yticklabels()] == ["A0: $bo$ +2", "A1: cy +1"]


@pytest.mark.parametrize("fit", [tn.boolean_cp, tn.boolean_tucker])
@pytest.mark.parametrize("ones", [np.zeros((2, 2, 2)), np.ones((3, 400)), np.ones((2, 2, 3, 2))])
def test_any_model_saves_and_plots(fit, ones, tmp_path):
    fit(ones).save(tmp_path / "model.npz")
    loaded = tn.load_boolean(tmp_path / "model.npz")
    assert np.array_equal(loaded.to_dense(), ones)
    assert loaded.plot().axes[0].get_title() in loaded.summary()


@pytest.mark.parametrize(
    "sizes", [(0, 3, 2), (3, 0, 2), (3, 2, 0), (9, 5, 64), (40, 7, 131), (9, 700, 900)]
)
def test_the_products_match_the_integer_ones(sizes):
    rng = np.random.default_rng(0)
    a, b = (rng.random(shape) ** 2 < 1 / (1 + sizes[1]) for shape in (sizes[:2], sizes[1:]))
    assert np.array_equal(tn.boolean_product(a, b), a.astype(int) @ b > 0)
    expected = np.einsum("ir,rj->ijr", a, b).reshape(sizes[0] * sizes[2], sizes[1])
    assert np.array_equal(tn.boolean_khatri_rao(a, b.T), expected)


def test_products_check_their_shapes():
    for product in tn.boolean_product, tn.boolean_khatri_rao:
        with pytest.raises(tn.ModelError):
            product(np.ones((2, 3)), np.ones((2, 2)))
    with pytest.raises(tn.TooLarge):
        tn.boolean_khatri_rao(np.ones((10**5, 1)), np.ones((10**5, 1)))
