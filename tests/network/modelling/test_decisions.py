import pytest

import tallynet as tn
from suites._diagrams import as_pyagrum, random_diagram, solve_by_pyagrum
from tallynet.cli import main


@pytest.mark.parametrize("seed", range(8))
def test_the_expected_utility_is_pyagrums(seed):
    pytest.importorskip("pyagrum")
    net = random_diagram(seed)
    assert net.decide().expected_utility == pytest.approx(solve_by_pyagrum(*as_pyagrum(net)))


@pytest.mark.parametrize("seed", range(4))
def test_the_tables_agree_with_deciding_again_on_what_was_seen(seed):
    net = random_diagram(seed)
    choice = net.decide()
    assert list(choice.policies) == ["d0", "d1", "d2"]
    assert choice.policies["d1"].index.names == ["o0", "d0", "o1"]
    for sign in "01":
        values = choice.utilities["d0"].loc[sign]
        assert values.idxmax() == choice.policies["d0"].loc[sign, "d0"]
        for made in "ab":
            assert net.decide({"o0": sign, "d0": made}).expected_utility == pytest.approx(
                values[made]
            )
    knowing = sum(p * net.decide({"s0": s}).expected_utility for s, p in enumerate(net.table("s0")))
    assert choice.value_of_observing("s0") == pytest.approx(
        knowing - choice.expected_utility, abs=1e-9
    )
    assert choice.value_of_observing("o0") == 0
    assert choice.network.infer({"o0": 0})["d0"].max() == 1


def test_what_cannot_be_decided_is_named():
    net = random_diagram(0)
    with pytest.raises(tn.EvidenceError, match="'o1' comes after the decision 'd0'"):
        net.decide({"o1": 0})
    with pytest.raises(tn.EvidenceError, match="'s1' depends on the decision 'd0'"):
        net.decide().value_of_observing("s1")
    net.add("aside", tn.Decision(), ["x", "y"])
    with pytest.raises(tn.ModelError, match="have no order"):
        net.decide()
    with pytest.raises(tn.ModelError, match="no Utility"):
        tn.Network().decide()


def test_a_rare_great_loss_counts_in_full():
    net = tn.Network()
    parts = [net.add(f"x{at}", tn.Bernoulli(1e-3)) for at in range(200)]
    net.add("guard", tn.Decision(), ["no", "yes"])
    net.add("all of eight", tn.And(parts[:8]))
    net.add("any", tn.Or(parts))
    net.add("loss", tn.Utility([[0, -0.5], [-1e24, -0.5]], ["all of eight", "guard"]))
    assert net.decide().utilities["guard"].iloc[0].tolist() == pytest.approx([-1, -0.5])


def test_real_files_solve(data):
    assert tn.read(data / "reported/with_utility.xdsl").decide().expected_utility == pytest.approx(
        4
    )
    pytest.importorskip("pyagrum")
    for name in ("Umbrella", "car_buyer", "CostOfTesting"):
        (path,) = (data / "networks/formats").rglob(f"*{name}*")
        net = tn.read(path)
        assert net.decide().expected_utility == pytest.approx(solve_by_pyagrum(*as_pyagrum(net)))


def test_the_command(tmp_path, capsys):
    net, model = random_diagram(1, stages=1), tmp_path / "pump.xdsl"
    net.write(model)
    assert main(["decide", str(model), "--observe", "s0", "--plot", str(tmp_path / "c.png")]) == 0
    lines = capsys.readouterr().out.splitlines()
    assert float(lines[0].split()[-1]) == pytest.approx(net.decide().expected_utility)
    assert lines[1].startswith("observing s0 is worth")
    assert len(lines) == 7
