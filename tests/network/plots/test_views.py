"""Networks and results as text and as HTML."""

import tallynet as tn

AWKWARD = "<b>$\\é{$\x1b"


def test_names_stay_text(tmp_path):
    net = tn.Network()
    net.add(AWKWARD, tn.Bernoulli(0.5), states=[AWKWARD, "=1"], on="=1")
    posterior = net.infer()
    for shown in (net, posterior, net.infer_batch([{}])):
        page = shown._repr_html_()
        assert "&lt;b&gt;<span>$</span>" in page
        assert "<b>" not in page
    assert "\x1b" not in repr(posterior)
    (axes,) = net.plot(path=tmp_path / "net.png").axes
    assert "<b>$\\é{$\\x1b" in [text.get_text() for text in axes.texts]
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
