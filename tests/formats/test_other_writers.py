"""The UAI and XDSL files of pyAgrum and pgmpy, whose entries are not in the standard order."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

import tallynet as tn
from formats.networks import joint, random_network
from tallynet.formats import dumps, loads

# P(c = 0 | a, b), for two states of a and three of b.
EXPECTED = [[0.1, 0.2, 0.3], [0.4, 0.5, 0.6]]

PYAGRUM = """BAYES
3
2 3 2
3
1 0   # a
1 1   # b
3 0 1 2   # c

2
  0.5 0.5

3
  0.2 0.3 0.5

12
  0.1 0.9 0.4 0.6 0.2 0.8 0.5 0.5 0.3 0.7 0.6 0.4
"""
PYAGRUM_MARKOV = "MARKOV\n2 # nbr Nodes\n2 3\n1\n2 1 0\n\n6 # {0, 1}\n  .1 .4 .2 .5 .3 .6\n"
PGMPY = """BAYES
3
2 2 3
3
1 0
1 2
3 2 0 1

2
0.5 0.5
3
0.2 0.3 0.5
12
0.1 0.2 0.3 0.4 0.5 0.6 0.9 0.8 0.7 0.6 0.5 0.4"""
SHIFT = "BAYES\n2\n3 3\n2\n1 0\n2 0 1\n\n3\n1 0 0\n9\n0 1 0 0 0 1 1 0 0"


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_each_writer_is_recognised(line_end):
    def load(text):
        return loads(text.replace("\n", line_end), "uai")

    assert load(PYAGRUM).table("2")[..., 0].T.tolist() == EXPECTED
    assert joint(load(PYAGRUM_MARKOV)).tolist() == EXPECTED
    for text in (PGMPY, PGMPY + "\n"):
        assert load(text).table("1")[..., 0].T.tolist() == EXPECTED


def test_comments_alone_do_not_change_the_order():
    for text in (PYAGRUM.replace("   #", " #"), PYAGRUM.replace("\n  ", "\n")):
        assert loads(text, "uai").table("2")[0, :, 0].tolist() == [0.1, 0.4, 0.2]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (PYAGRUM_MARKOV.replace(" # {0, 1}", ""), ":7: pyAgrum wrote this file"),
        (PYAGRUM_MARKOV.replace("{0, 1}", "{0, 0}"), ":7: pyAgrum wrote this file"),
        ("BAYES 2 3 2 2 1 0 2 0 1 3 1 0 0 6 .1 .2 .3 .9 .8 .7", "only if each node varies slowest"),
        (SHIFT, "both in pgmpy's order of entries and in the standard one"),
    ],
)
def test_a_file_whose_order_cannot_be_told_is_refused(text, cause):
    with pytest.raises(tn.FormatError, match=cause):
        loads(text, "uai")


def test_tables_that_sum_to_one_both_ways_are_otherwise_standard():
    net = loads(SHIFT + "\n", "uai")
    assert net.table("1")[0].tolist() == [0, 1, 0]
    assert loads(dumps(net, "uai"), "uai").table("1")[0].tolist() == [0, 1, 0]
    mirror = SHIFT.replace("0 1 0 0 0 1 1 0 0", "0 0 1 0 1 0 1 0 0")
    assert loads(mirror, "uai").table("1")[0].tolist() == [0, 0, 1]


def as_markov(net):
    return tn.MarkovNetwork(tn.Potential([*net.parents(v), v], net.table(v)) for v in net)


@pytest.mark.parametrize("seed", range(5))
def test_files_from_pyagrum(tmp_path, seed):
    gum = pytest.importorskip("pyagrum")
    net, uai, xdsl = random_network(seed), str(tmp_path / "a.uai"), str(tmp_path / "a.xdsl")
    gum.saveBN(tn.to_pyagrum(net), xdsl)
    assert_allclose(joint(tn.read(xdsl), net.variables), joint(net), atol=1e-5)
    gum.saveBN(tn.to_pyagrum(net), uai)
    assert_allclose(joint(tn.read(uai)), joint(net), atol=1e-5)
    field = as_markov(net)
    tn.to_pyagrum(field).saveUAI(uai)
    assert_allclose(joint(tn.read(uai)), joint(field), atol=1e-5)


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize("digits", [None, 3])
def test_files_from_pgmpy(seed, digits):
    writer = pytest.importorskip("pgmpy.readwrite").UAIWriter
    net = random_network(seed)
    order = sorted(net, key=lambda name: (len(net.states(name)), name))
    for model in (net, as_markov(net)):
        found = loads(str(writer(tn.to_pgmpy(model), round_values=digits)), "uai")
        assert np.abs(joint(found) - joint(net, order)).max() < (1e-3 if digits else 1e-15)
