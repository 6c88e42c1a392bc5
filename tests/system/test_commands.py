"""What the commands share: no output replaces an input, and no option is dropped unseen."""

import shlex

import pytest

import tallynet as tn
from tallynet.cli import main

TRIPLES = "subject,relation,object\nann,buys,tea\nbob,sells,figs\n"


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    net = tn.Network()
    net.add("was", tn.Bernoulli(0.3))
    net.add("rain", tn.Table([[0.9, 0.1], [0.2, 0.8]], ["was"]), ["no", "yes"])
    net.add("wet", tn.Table([[0.9, 0.1], [0.2, 0.8]], ["rain"]))
    net.write("net.tnet")
    (tmp_path / "steps.csv").write_text("wet\n0\n1\n")
    for name in "triples.csv", "facts.csv", "factor0.csv", "factors.csv", "factory.csv":
        (tmp_path / name).write_text(TRIPLES)
    (tmp_path / "suggestions.csv").write_text("phrase,other\nann,bob\n")


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("facts facts.csv --out .", "facts.csv is an input"),
        ("facts triples.csv --same suggestions.csv --out .", "suggestions.csv is an input"),
        ("factorize factor0.csv --rank 1 --out .", "factor0.csv is an input"),
        ("factorize factors.csv --model boolean-cp --out .", "factors.csv is an input"),
        ("track net.tnet steps.csv --previous was=rain --out ./steps.csv", "is an input"),
        ("track net.tnet steps.csv --previous was=rain --fit no/fit.tnet", "no folder no"),
        ("diagnose net.tnet rain --out a.png --plot ./a.png", "two outputs"),
        ("diagnose net.tnet rain --cost wet=1 --cost wet=2", "both '1' and '2'"),
        ("diagnose net.tnet rain --cost wet", "expected NAME=COST"),
        ("diagnose net.tnet rain=snow", "no state 'snow'"),
        ("track net.tnet steps.csv --previous was=rain --previous was=wet", "both 'rain' and"),
        ("decide net.tnet --before rain", "--before goes with --observe"),
        ("learn steps.csv --out new.bif --decimal ,", "--decimal goes with --bins"),
    ],
)
def test_a_refusal_names_its_cause_and_changes_no_file(line, cause, tmp_path, capsys):
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    assert main(shlex.split(line)) == 1
    assert cause in capsys.readouterr().err
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


def test_results_may_go_beside_their_input(tmp_path):
    assert main(["factorize", "factory.csv", "--rank", "1", "--out", "."]) == 0
    assert (tmp_path / "factory.csv").read_text() == TRIPLES
    assert (tmp_path / "weights.csv").exists()


def test_a_target_is_spelt_as_evidence_is(capsys):
    assert main(["diagnose", "net.tnet", "rain=YES", "-e", "wet=true", "--explain"]) == 0
    assert capsys.readouterr().out.startswith("P(rain=yes) = ")


def test_a_markov_network_is_diagnosed_but_not_tracked(capsys):
    tn.MarkovNetwork([tn.Potential(["a", "b"], [[3, 1], [1, 3]])]).write("pair.tnet")
    assert main(["diagnose", "pair.tnet", "a", "-e", "b=1", "--explain"]) == 0
    assert capsys.readouterr().out.startswith("P(a=1) = 0.75")
    assert main(["track", "pair.tnet", "steps.csv"]) == 1
    assert "needs a Bayesian one" in capsys.readouterr().err


def test_times_are_binned_in_the_zone_that_is_named(tmp_path, capsys):
    rows = "who,time\nann,2024-03-01T23:30+01:00\nann,2024-03-02T00:30+02:00\n"
    (tmp_path / "log.csv").write_text(rows)
    assert main(shlex.split("factorize log.csv --rank 1 --bin time=day --timezone UTC")) == 0
    assert "2024-03-01 100" in capsys.readouterr().out
