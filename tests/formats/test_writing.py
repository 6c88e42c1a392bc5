import gzip
import os
import pickle
import re
from pathlib import Path

import numpy as np
import pytest

import tallynet as tn
from formats.networks import (
    BAYESIAN_FORMATS,
    assert_same,
    gate_network,
    markov_network,
    random_network,
)
from system.inputs import on_unix
from tallynet.formats import FORMATS, dumps, loads

NAMES = [
    *["température", "two words", 'say "hi"', "it's", "$x$", "=1+1", "漢字 🙂", "a\\", "a\\nb"],
    *["a b", "a_b", "a-b", "0", "x0", "1.5", "<&>]]>", "50%", "#1", "(0,5]", "[2]", "a|b;{}"],
    *["a//b", "/*", "a/", "line\nbreak", "tab\tand\rreturn", "table", "default", "node", " end "],
]


@pytest.mark.parametrize("format", BAYESIAN_FORMATS)
@pytest.mark.parametrize("seed", range(10))
def test_every_bit_of_a_table_comes_back(format, seed):
    net = random_network(seed)
    assert_same(loads(dumps(net, format), format), net)


def test_uai_keeps_tables_and_numbers_the_names():
    net = gate_network()
    again = loads(dumps(net, "uai"), "uai")
    for number, name in enumerate(net):
        assert again.table(str(number)).tolist() == net.table(name).tolist()
        assert [net.variables[int(p)] for p in again.parents(str(number))] == net.parents(name)


@pytest.mark.parametrize("format", BAYESIAN_FORMATS)
def test_gates_keep_their_numbers(format):
    assert_same(loads(dumps(gate_network(), format), format), gate_network(), 1e-14)


@pytest.mark.parametrize("format", BAYESIAN_FORMATS)
def test_names_of_any_kind_come_back(format):
    net = tn.Network()
    table = np.random.default_rng(0).dirichlet(np.ones(len(NAMES)), len(NAMES))
    for number, name in enumerate(NAMES):
        net.add(name, tn.Table(table, [NAMES[number - 1]]) if number else tn.Table(table[0]), NAMES)
    net.add("only one state", tn.Table([1]), ["the one"])
    assert_same(loads(dumps(net, format), format), net)


@pytest.mark.parametrize("format", BAYESIAN_FORMATS)
def test_only_xml_refuses_control_characters(format):
    net = tn.Network()
    net.add("bell\a", tn.Table([0.5, 0.5]), ["nul\0", "other"])
    if format in ("xmlbif", "xdsl"):
        with pytest.raises(tn.ModelError, match="cannot hold"):
            dumps(net, format)
    else:
        assert_same(loads(dumps(net, format), format), net)


def test_tnet_keeps_gates_and_pickling_uses_it():
    net = gate_network()
    again = pickle.loads(pickle.dumps(net))
    assert_same(again, net)
    assert [*map(again.kind, again)] == [*map(net.kind, net)]
    assert dumps(again) == dumps(net)
    assert len(pickle.loads(pickle.dumps(tn.Network()))) == 0


def test_a_version_1_file_is_read_and_only_its_version_changes():
    path = Path(__file__).with_name("version_1.tnet")
    net = tn.read(path)
    assert net.states("pump 2") == ["broken", "sound"]
    assert (net.kind("both"), net.kind("siren")) == ("AtLeast", "NoisyOr")
    np.testing.assert_allclose(net.table("both")[..., 1], [[0, 0], [0, 0.81]])
    np.testing.assert_allclose(net.table("siren")[..., 1], [0.125, 0.78125])
    np.testing.assert_allclose(net.table("reading")[..., 1], [0.25, 0.5])
    # Two nodes share its first gate, whose two inputs are one.
    assert dumps(net) == path.read_bytes().replace(b"tnet 1", b"tnet 2")


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        (b"tnet 1", b"tnet 3", ":1: the file has format version 3"),
        (b"uses 1", b"uses 7", "a gate's number must be below 2"),
        (b"sum (0 0)", b"sum (0 1)", "an input's number must be below 1"),
        (b"states (0 0 1)", b"states (0 0 2)", "names a state that does not exist"),
        (b"factor (1)", b"factor (0)", "must end with that variable"),
        (b"bayesian", b"markov", "only tables"),
    ],
)
def test_a_damaged_tnet_file_is_refused(old, new, cause):
    with pytest.raises(tn.FormatError, match=cause):
        loads(Path(__file__).with_name("version_1.tnet").read_bytes().replace(old, new))


@pytest.mark.parametrize("format", ["tnet", "uai"])
def test_markov_networks_come_back(format):
    net = markov_network()
    again = loads(dumps(net, format), format)
    assert [p.values.tolist() for p in again.potentials] == [
        p.values.tolist() for p in net.potentials
    ]
    assert format == "uai" or again.states("b") == ["x", "y", "z"]


@pytest.mark.parametrize("format", ["bif", "net", "xmlbif", "xdsl"])
def test_what_would_not_be_read_back_is_not_written(format):
    unnormalised = loads("BAYES 1 2 1 1 0 2 3 4", "uai")
    assert loads(dumps(unnormalised)).table("0").tolist() == [3, 4]
    for net, cause in (
        (markov_network(), "Markov"),
        (unnormalised, "sums to 7"),
        (tn.Network(), "without variables"),
    ):
        with pytest.raises(tn.ModelError, match=cause):
            dumps(net, format)


@pytest.mark.parametrize("format", FORMATS)
def test_a_huge_gate_stays_a_gate_or_is_refused_with_its_size(tmp_path, format):
    net = tn.Network()
    parents = [net.add(f"cause{number}", tn.Bernoulli(0.1)) for number in range(99)]
    net.add("effect", tn.NoisyOr(dict.fromkeys(parents, 0.5)))
    path = tmp_path / f"old.{format}"
    path.write_text("old")
    if format in ("tnet", "xdsl"):
        net.write(path)
        assert tn.read(path).parents("effect") == parents
    else:
        with pytest.raises(tn.TooLarge, match=r"'effect', with 99 parents.*1\.2676\d*e\+30"):
            net.write(path)
        assert path.read_text() == "old"
    assert list(tmp_path.iterdir()) == [path]


@pytest.mark.parametrize("format", FORMATS)
def test_a_file_cut_anywhere_is_refused(format):
    text = dumps(random_network(3, size=3), format).rstrip()
    # UAI has no closing mark, so a cut inside its very last number cannot be seen.
    whole = text.rindex(b" ") + 1 if format == "uai" else len(text)
    for length in range(whole):
        with pytest.raises(tn.FormatError):
            loads(text[:length], format)


def test_xdsl_ids_are_identifiers_and_noisy_max_ends_with_the_idle_state():
    text = dumps(gate_network(), "xdsl").decode()
    assert all(re.fullmatch(r"[A-Za-z]\w*", id, re.ASCII) for id in re.findall('id="(.*?)"', text))
    assert re.findall('noisymax id="(.*?)"', text) == [
        *["and", "or", "not", "noisy_or", "noisy_and", "noisy_max", "noisy_min"]
    ]
    node = text[text.index('<noisymax id="noisy_max"') :]
    assert re.search("<strengths>(.*?)<", node)[1] == "1 2 0 0 1"
    assert re.search("<parameters>(.*?)<", node)[1].startswith("0.2 0.3 0.5 0.6 0.3 0.1 0 0 1 ")


@on_unix
def test_a_write_follows_a_link_keeps_the_mode_and_spares_a_pipe(tmp_path):
    net, (file, link, pipe) = random_network(0), (tmp_path / f"{name}.bif" for name in "abc")
    file.touch(0o600)
    link.symlink_to(file)
    net.write(link)
    assert (file.read_bytes(), file.stat().st_mode & 0o777) == (dumps(net, "bif"), 0o600)
    os.mkfifo(pipe)
    with pytest.raises(OSError, match="not a regular file"):
        net.write(pipe)
    assert (link.is_symlink(), pipe.is_fifo()) == (True, True)


@on_unix
def test_a_write_follows_a_dangling_link_and_names_the_file_in_its_errors(tmp_path):
    net, link = random_network(0), tmp_path / "link.bif"
    link.symlink_to("new.bif")
    net.write(link)
    assert (tmp_path / "new.bif").read_bytes() == dumps(net, "bif")
    (tmp_path / "folder.bif").mkdir()
    for name, error in (("no/a.bif", FileNotFoundError), ("folder.bif", IsADirectoryError)):
        with pytest.raises(error) as caught:
            net.write(tmp_path / name)
        assert caught.value.filename == str(tmp_path / name)
    assert len(list(tmp_path.iterdir())) == 3


def test_an_error_names_a_file_in_any_script(tmp_path):
    with pytest.raises(FileNotFoundError) as caught:
        random_network(0).write(tmp_path / "нет" / "雨.bif")
    assert caught.value.filename == str(tmp_path / "нет" / "雨.bif")


def test_the_suffix_or_the_argument_names_the_format(tmp_path):
    net = random_network(0)
    net.write(tmp_path / "Net.BIF.GZ")
    assert gzip.decompress((tmp_path / "Net.BIF.GZ").read_bytes()) == dumps(net, "bif")
    assert_same(tn.read(tmp_path / "Net.BIF.GZ"), net)
    tn.formats.write(net, tmp_path / "net.txt", "xdsl")
    assert_same(tn.read(tmp_path / "net.txt", "xdsl"), net)
    with pytest.raises(tn.FormatError, match=r"should end in \.bif"):
        tn.read(tmp_path / "net.txt")
    with pytest.raises(tn.ModelError, match="one of bif"):
        tn.read(tmp_path / "net.txt", "csv")
    with pytest.raises(tn.FormatError, match="gzipped"):
        tn.read((tmp_path / "Net.BIF.GZ").rename(tmp_path / "net.bif"))
