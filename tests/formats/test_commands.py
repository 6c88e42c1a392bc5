import json
import subprocess
import sys

import tallynet as tn
from formats.networks import assert_same, gate_network, markov_network, random_network
from tallynet.cli import main


def test_convert_goes_by_suffix_or_option(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    random_network(0).write("a.bif.gz")
    assert main(["convert", "a.bif.gz", "b.txt", "--to", "net"]) == 0
    assert main(["convert", "b.txt", "c.xdsl", "--from", "net"]) == 0
    assert_same(tn.read("c.xdsl"), random_network(0))


def test_a_refused_conversion_prints_one_line_and_writes_nothing(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    markov_network().write("a.uai")
    assert main(["convert", "a.uai", "b.bif"]) == 1
    message = "tallynet: BIF cannot hold a Markov network; write .tnet or .uai\n"
    assert capsys.readouterr().err == message
    assert [path.name for path in tmp_path.iterdir()] == ["a.uai"]


def test_info_describes_a_bayesian_network(tmp_path, capsys):
    net = gate_network()
    net.add("\x1b[2J", tn.Bernoulli(0.5))
    net.write(tmp_path / "a.tnet")
    assert main(["info", str(tmp_path / "a.tnet"), "--variables"]) == 0
    lines = capsys.readouterr().out.splitlines()
    assert {"variables      17", "most parents   3", "table entries  33"} < set(lines)
    assert {"c: low, mid, high", "not: 0, 1  <- Not(or)", r"\x1b[2J: 0, 1"} < set(lines)


def test_the_commands_on_one_network_do_not_load_numpy(tmp_path):
    gate_network().write(path := tmp_path / "a.xdsl")
    lines = [["info"], ["convert", str(tmp_path / "b.bif")], ["infer", "-e", "a=1", "-t", "b"]]
    script = f"""import sys, tallynet.cli
for name, *words in {lines}:
    assert tallynet.cli.main([name, {str(path)!r}, *words]) == 0
assert "numpy" not in sys.modules"""
    subprocess.run([sys.executable, "-c", script], check=True, capture_output=True)


def test_info_prints_json(tmp_path, capsys):
    markov_network().write(tmp_path / "a.uai")
    assert main(["info", str(tmp_path / "a.uai"), "--json"]) == 0
    assert json.loads(capsys.readouterr().out) == {
        "network": "Markov",
        "variables": 3,
        "most_states": 4,
        "widest_table": 3,
        "tables": 4,
        "table_entries": 37,
        "largest_table": 24,
    }
