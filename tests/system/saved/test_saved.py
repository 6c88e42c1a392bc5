"""What a release saved opens whole. Each folder here holds one release's files, never rewritten."""

import json
import pickle
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import tallynet as tn

FOLDER = Path(__file__).with_name("0.1.0")
EXPECTED = json.loads((FOLDER / "expected.json").read_text(encoding="utf-8"))
OBJECTS = json.loads((FOLDER / "objects.json").read_text(encoding="utf-8"))
LOADERS = {
    "tensor.npz": tn.read_tensor,
    "poisson.npz": tn.load_poisson,
    "boolean_cp.npz": tn.load_boolean,
    "boolean_tucker.npz": tn.load_boolean,
    "facts.npz": tn.load_facts,
}


def unpickle(path):
    return pickle.loads(path.read_bytes())


def as_lists(value):
    if isinstance(value, pd.DataFrame):
        value = value.to_dict("list")
    if isinstance(value, dict):
        return {key: as_lists(item) for key, item in value.items()}
    if isinstance(value, np.ndarray):
        return value.tolist()
    return [*map(as_lists, value)] if isinstance(value, list | tuple) else value


def check_posterior(posterior):
    assert list(posterior) == list(EXPECTED["states"])
    assert posterior.log_evidence == pytest.approx(EXPECTED["log_evidence"], rel=1e-12)
    for name, states in EXPECTED["states"].items():
        assert posterior.states(name) == states
        assert posterior[name] == pytest.approx(EXPECTED["posterior"][name], abs=1e-12)


@pytest.mark.parametrize(
    ("name", "load"), [("network.tnet", tn.read), ("network.pickle", unpickle)]
)
def test_a_network_with_every_kind_of_node(name, load):
    net = load(FOLDER / name)
    assert len({net.kind(variable) for variable in net}) == 12
    check_posterior(net.infer({"siren": "1"}))


def test_a_pickled_posterior():
    posterior = unpickle(FOLDER / "posterior.pickle")
    check_posterior(posterior)
    assert posterior.stats.multiply_adds > 0
    assert "siren" in str(posterior)


def test_a_markov_network():
    assert tn.read(FOLDER / "markov.tnet").infer()["a"] == pytest.approx([6 / 23, 17 / 23])


@pytest.mark.parametrize("name", LOADERS)
def test_an_archive_has_every_member(name):
    loaded = LOADERS[name](FOLDER / name)
    expected = EXPECTED["members"][name]
    assert {member: as_lists(getattr(loaded, member)) for member in expected} == expected


@pytest.mark.parametrize("suffix", ["bif", "net", "xmlbif", "xdsl", "uai"])
def test_a_network_in_the_format_of_another_program(suffix):
    net = tn.read(FOLDER / f"grid.{suffix}")
    assert [net.table(name).tolist() for name in net] == [
        [0.75, 0.25],
        [[0.875, 0.125], [0.4375, 0.5625]],
    ]
    if suffix != "uai":
        states = {name: net.states(name) for name in net}
        assert states == {"storm": ["no", "yes"], "power cut": ["off", "on"]}


def test_a_pickled_node_of_every_kind():
    for node, table in unpickle(FOLDER / "nodes.pickle"):
        net = tn.Network()
        net.add("a", tn.Bernoulli(0.5))
        net.add("b", tn.Bernoulli(0.5))
        assert net.table(net.add("x", node)).tolist() == table, node


@pytest.mark.parametrize("name", OBJECTS)
def test_a_pickled_object_has_its_old_members_and_every_new_one(name, tmp_path):
    loaded = unpickle(FOLDER / "objects.pickle")[name]
    for copy in (loaded, pickle.loads(pickle.dumps(loaded))):
        for member, expected in OBJECTS[name].items():
            value = getattr(copy, member)
            assert as_lists(value() if callable(value) else value) == expected, member
    assert [member for member in dir(loaded) if not hasattr(loaded, member)] == []
    assert repr(loaded)
    if hasattr(loaded, "plot"):
        assert loaded.plot().axes
    if hasattr(loaded, "save"):
        loaded.save(tmp_path / "again.npz")
        assert repr(LOADERS[f"{name}.npz"](tmp_path / "again.npz")) == repr(loaded)


def test_an_experiment_opens_and_is_never_mixed_with_new_steps(tmp_path, monkeypatch):
    monkeypatch.setattr(tn.experiments.runner, "_draw", lambda *arguments: None)
    folder = shutil.copytree(FOLDER / "experiment", tmp_path / "experiment")
    (part,) = (folder / "parts").iterdir()
    seconds = [row["seconds"] for row in json.loads(part.read_bytes())]

    def seconds_of(games):
        protocol = tn.experiments.Protocol(size=3, mines=2, games=games)
        return tn.experiments.run(folder, protocol, threads=1).steps.seconds.tolist()

    assert seconds_of(games=1) == seconds
    extended = seconds_of(games=2)
    assert len(extended) == 2 * len(seconds)
    assert extended[: len(seconds)] != seconds
    assert seconds_of(games=1) == seconds
