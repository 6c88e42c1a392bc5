"""What a release saved opens whole. Each folder here holds one release's files, never rewritten."""

import json
import pickle
from pathlib import Path

import numpy as np
import pytest

import tallynet as tn

FOLDER = Path(__file__).with_name("0.1.0")
EXPECTED = json.loads((FOLDER / "expected.json").read_text(encoding="utf-8"))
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
