import pytest

import tallynet as tn
from network.query.grids import Grid

AWKWARD = "<b>$\\é{$\x1b"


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


def test_names_stay_text(tmp_path):
    net = tn.Network()
    net.add(AWKWARD, tn.Bernoulli(0.5), states=[AWKWARD, "=1"], on="=1")
    posterior = net.infer()
    for shown in (net, posterior, net.infer_batch([{}])):
        page = shown._repr_html_()
        assert "&lt;b&gt;<span>$</span>" in page
        assert "<b>" not in page
    assert "\x1b" not in repr(posterior)
    assert "<b>$\\é{$\\x1b" in texts(net.plot(path=tmp_path / "net.png"))
    posterior.plot().savefig(tmp_path / "bars.png")  # Raises if the name is read as mathematics.


def test_large_results_print_briefly():
    net = tn.Network()
    net.add("wide", tn.Table([0.001] * 1000))
    for at in range(1000):
        net.add(f"x{at}", tn.Bernoulli(0.5))
    text = repr(net.infer())
    assert len(text.splitlines()) < 120
    assert "980 less likely" in text
    assert "961 more" in text
    assert repr(net) == "<Network: 1001 variables, 0 arcs>"
