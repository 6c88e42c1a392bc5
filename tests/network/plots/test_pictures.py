"""What the pictures of networks and posteriors show."""

import pytest
from matplotlib.figure import Figure

import tallynet as tn
from network.query.grids import Grid


@pytest.fixture
def net():
    net = tn.Network()
    parts = [net.add(name, tn.Bernoulli(2e-11)) for name in "abc"]
    net.add("vote", tn.AtLeast(2, parts))
    net.add("siren", tn.NoisyMax({"vote": [[1, 0], [0.1, 0.9]]}))
    net.add("act", tn.Decision(["siren"]))
    net.add("gain", tn.Utility([0, 1], ["act"]))
    return net


def places(figure):
    return {text.get_text(): text.get_position() for text in figure.axes[0].texts}


def test_gates_are_named_in_full_and_rare_states_are_legible(net):
    net.notes["vote"]["label"] = "Majority"
    expected = {"Majority", "2 of 3", "noisy-OR", "2e-11", "decision", "utility"}
    assert expected <= places(net.plot()).keys()


def test_a_path_through_hidden_nodes_is_dashed(net):
    def dashed(variables):
        edges = net.plot(variables=variables).axes[0].collections[0]
        return [dashes is not None for _, dashes in edges.get_linestyles()]

    assert dashed(["a", "siren", "act"]) == [True, False]
    assert dashed(["a", "gain"]) == [True]


@pytest.mark.parametrize("down", [1, -1])
def test_nodes_stand_at_their_positions(net, down):
    for name, (x, y) in {"c": (0, 0), "b": (90, 0), "a": (180, 0), "vote": (180, 70)}.items():
        net.notes[name]["position"] = (x, down * y)
    found = places(net.plot())
    assert found["c"][0] < found["b"][0] < found["a"][0] == found["vote"][0]
    assert found["a"][1] < found["vote"][1] < found["siren"][1]


def test_positions_that_coincide_are_passed_over(net):
    expected = places(net.plot())
    for name in net:
        net.notes[name]["position"] = (0, 0)
    assert places(net.plot()) == expected


def test_plots_go_into_given_axes(net):
    figure = Figure()
    left, right = figure.subplots(1, 2)
    assert net.plot(ax=left) is net.infer().plot("a", ax=right) is figure
    assert (len(left.collections), len(right.patches)) == (4, 2)


def texts(figure):
    return [text.get_text() for axes in figure.axes for text in axes.texts]


def test_a_network_is_drawn_with_its_posteriors(plant, tmp_path):
    figure = plant.plot({"level": 0}, tmp_path / "plant.svg")
    shown = texts(figure)
    assert {*plant.variables, "noisy-OR", "Heavy", "46.7%", "100%"} <= set(shown)
    heights = {text.get_text(): text.get_position()[1] for text in figure.axes[0].texts}
    assert heights["storm"] < heights["damage"] < heights["siren"]
    assert "<svg" in (tmp_path / "plant.svg").read_text()
    assert texts(plant.plot(plant.infer({"level": 0}))) == shown
    assert texts(plant.plot(variables=["level", "storm"], bars=False)) == ["level", "storm"]


def test_a_markov_network_is_drawn_unless_it_is_too_large():
    assert len(texts(Grid(3, 3, 2).net.plot())) == 9 * 5
    with pytest.raises(tn.TooLarge, match="variables="):
        Grid(2, 300, 2).net.plot()


def test_a_bar_chart_has_a_bar_for_each_state(plant):
    (axes,) = plant.infer().plot(["storm", "damage"]).axes
    widths = [bar.get_width() for bar in axes.patches]
    assert widths == pytest.approx([0.2, 0.8, 0.76, 0.14, 0.1])
