import itertools
import re

import numpy as np
import pytest

import tallynet as tn
from formats.networks import assert_same
from tallynet._support import xml
from tallynet.formats import dumps, loads

XMLBIF = """<?xml version="1.0" encoding="UTF-8"?>
<BIF VERSION="0.3"><NETWORK><NAME>n</NAME>
<VARIABLE TYPE="nature"><NAME>é</NAME><OUTCOME>p</OUTCOME><OUTCOME>q</OUTCOME></VARIABLE>
<VARIABLE><NAME> b </NAME><OUTCOME>x</OUTCOME><OUTCOME>y</OUTCOME><OUTCOME>z</OUTCOME></VARIABLE>
<DEFINITION><FOR>b</FOR><GIVEN>é</GIVEN><TABLE>.1 .2 .7 <!-- q --> .5 .3 .2</TABLE></DEFINITION>
<DEFINITION><FOR>é</FOR><TABLE>0.25 0.75</TABLE></DEFINITION>
</NETWORK></BIF>"""

XDSL = """<smile version="1.0" id="n"><nodes>
<cpt id="a"><state id="p"/><state id="q"/><state id="r"/>
  <probabilities>.2 .3 .5</probabilities></cpt>
<cpt id="b"><state id="t"/><state id="f"/><probabilities>.4 .6</probabilities></cpt>
<deterministic id="d"><state id="u"/><state id="v"/><state id="w"/><parents>a b</parents>
  <resultingstates>u w v v w u</resultingstates></deterministic>
<noisymax id="m"><state id="high"/><state id="low"/><state id="none"/><parents>a b</parents>
  <strengths>1 2 0 1 0</strengths>
  <parameters>.5 .3 .2  .1 .3 .6  0 0 1  .25 .25 .5  0 0 1  .01 .04 .95</parameters></noisymax>
</nodes></smile>"""


def test_xmlbif_has_the_node_fastest():
    net = loads(XMLBIF, "xmlbif")
    assert net.variables == ["é", "b"]
    assert net.table("b").tolist() == [[0.1, 0.2, 0.7], [0.5, 0.3, 0.2]]


@pytest.mark.parametrize(
    "data",
    [
        XMLBIF.replace("UTF-8", "ISO-8859-1").encode("latin-1"),
        XMLBIF.replace("UTF-8", "UTF-16").encode("utf-16"),
        XMLBIF.replace("\n", "\r\n").encode("utf-8-sig"),
        XMLBIF.lower(),
        XMLBIF.replace("<BIF", '<!DOCTYPE BIF [<!ELEMENT BIF (NETWORK)*>]><BIF xmlns="urn:x"'),
        re.sub("</?BIF.*?>", "", XMLBIF),
    ],
)
def test_other_spellings_give_the_same_network(data):
    assert_same(loads(data, "xmlbif"), loads(XMLBIF, "xmlbif"))


@pytest.mark.parametrize("piece", [1, 7, 100])
def test_it_does_not_matter_where_the_pieces_end(monkeypatch, piece):
    whole = [loads(text, "xmlbif") for text in (XMLBIF, XDSL)]
    monkeypatch.setattr(xml, "_PIECE", piece)
    for text, expected in zip((XMLBIF, XDSL), whole, strict=True):
        assert_same(loads(text, "xmlbif"), expected)


def test_a_table_may_come_before_its_variables():
    lines = XMLBIF.splitlines()
    lines.insert(2, lines.pop(4))
    assert_same(loads("\n".join(lines), "xmlbif"), loads(XMLBIF, "xmlbif"))


def test_a_deterministic_node_is_a_gate():
    net = loads(XDSL, "xdsl")
    assert net.kind("d") != "Table"
    assert net.table("d").tolist() == np.eye(3)[[[0, 2], [1, 1], [2, 0]]].tolist()
    assert b"<resultingstates>u w v v w u<" in dumps(net, "xdsl")


def test_a_noisy_max_takes_the_strongest_proposal():
    from_a = [[0, 0, 1], [0.5, 0.3, 0.2], [0.1, 0.3, 0.6]]
    from_b = [[0, 0, 1], [0.25, 0.25, 0.5]]
    leak = [0.01, 0.04, 0.95]
    expected = np.zeros((3, 2, 3))
    for a, b, x, y, z in itertools.product(*map(range, (3, 2, 3, 3, 3))):
        expected[a, b, min(x, y, z)] += from_a[a][x] * from_b[b][y] * leak[z]
    net = loads(XDSL, "xdsl")
    assert net.kind("m") == "NoisyMin"
    np.testing.assert_allclose(net.table("m"), expected, rtol=1e-14)


def test_a_deterministic_node_of_many_rows_is_a_table():
    states = "".join(f'<state id="s{state}"/>' for state in range(1000))
    net = loads(
        f"""<smile><nodes><cpt id="a">{states}<probabilities>{".001 " * 1000}</probabilities></cpt>
        <deterministic id="odd"><state id="n"/><state id="y"/><parents>a</parents>
        <resultingstates>{"n y " * 500}</resultingstates></deterministic></nodes></smile>""",
        "xdsl",
    )
    assert net.kind("odd") == "Table"
    assert net.table("odd")[:, 1].tolist() == [0, 1] * 500


def test_xdsl_puts_parents_first_and_the_declared_order_comes_back():
    lines = XMLBIF.splitlines()
    lines[2:4] = lines[3], lines[2]
    net = loads("\n".join(lines), "xmlbif")
    text = dumps(net, "xdsl")
    assert re.findall(rb'<cpt id="(\w+)"', text) == [b"x_", b"b"]
    assert_same(loads(text, "xdsl"), net)


@pytest.mark.parametrize(
    ("text", "old", "new", "cause"),
    [
        (XMLBIF, "nature", "continuous", ":3: 'é' is a continuous node"),
        (XMLBIF, "<GIVEN>é", "<GIVEN>éé", ":5: unknown name 'éé'; did you mean 'é'"),
        (XMLBIF, ".3 .2<", ".3<", ":5: the table of 'b' has 5 entries but needs 6"),
        (XMLBIF, "0.25", "-1", ":6: the table of 'é': the entry '-1' is negative"),
        (XMLBIF, "0.25", "0.5", "'é'.*sums to 1.25"),
        (XMLBIF, "<FOR>é", "<FOR>b", ":6: 'b' has two tables"),
        (XMLBIF, "<FOR>é</FOR>", "", ":6: <DEFINITION> needs one <FOR>"),
        (XMLBIF, " b </NAME>", "é</NAME>", ":4: 'é' is declared twice"),
        (XMLBIF, "DEFINITION", "PROBABILITY", ":5: .*XMLBIF 0.2"),
        (XMLBIF, "<NAME>n</NAME>", "<NODE/>", ":2: <NODE> has no meaning"),
        (XMLBIF, "</NETWORK>", "</NETWORK><NETWORK><NAME/></NETWORK>", "more than one network"),
        (XMLBIF, "<!-- q -->", "<!- q ->", ":5: malformed XML"),
        (XMLBIF, "BIF", "html", "found <html>"),
        (XMLBIF, "BIF", "opsa-mef", "Open-PSA file; read it with tn.reliability.read"),
        (XDSL, "deterministic", "equation", ":5: 'd' is a continuous"),
        (XDSL, "u w v v", "u w v x", ":5: unknown name 'x'"),
        (XDSL, "u w v v", "u w v", ":5: .* 5 resulting states but needs 6"),
        (XDSL, "1 2 0 1 0", "1 1 0 1 0", ":7: the strengths of 'm' must list each state"),
        (XDSL, ".04 .95", ".04", ":7: .* 17 parameters but needs 18"),
        (XDSL, ".04 .95", ".04 .5", ":7: the parameters of 'm': row 6 sums to 0.55"),
    ],
    ids=lambda value: value[:20],
)
def test_faults_name_their_cause(text, old, new, cause):
    with pytest.raises(tn.FormatError, match=cause):
        loads(text.replace(old, new), "xmlbif")


def test_queries_on_genie_gates_match_their_tables():
    net = loads(XDSL, "xdsl")
    gates, tables = (
        n.infer({"d": "w", "m": "low"}) for n in (net, loads(dumps(net, "net"), "net"))
    )
    np.testing.assert_allclose(gates["a"], tables["a"], rtol=1e-13)
    assert gates.log_evidence == pytest.approx(tables.log_evidence, rel=1e-13)


@pytest.mark.parametrize(
    ("numbers", "states"),
    [
        ("<intervals>-inf 0 2.5 inf</intervals>", ["(-inf, 0)", "[0, 2.5)", "[2.5, inf)"]),
        ("<intervals>0 0 5 9</intervals>", ["[0, 0]", "(0, 5)", "[5, 9]"]),
        ("<pointvalues>1 2 4</pointvalues>", ["1", "2", "4"]),
    ],
)
def test_states_without_ids_are_named_by_their_numbers(numbers, states):
    named = '<state id="p"/><state id="q"/><state id="r"/>'
    for blank in ("<state/>" * 3, '<state id=""/>' * 3, ""):
        assert loads(XDSL.replace(named, blank + numbers), "xdsl").states("a") == states
    with pytest.raises(tn.FormatError, match="2 states but 3 intervals"):
        loads(XDSL.replace(named, "<state/>" * 2 + numbers), "xdsl")


def test_an_encoding_that_cannot_be_read_names_the_option():
    with pytest.raises(tn.FormatError, match="encoding="):
        loads(XMLBIF.replace("UTF-8", "no-such-code").encode(), "xmlbif")


def test_a_whole_tree_knows_its_lines():
    root = xml.Document(XDSL.encode(), "file").root()
    assert [*map(xml.line_of, root[0])] == [2, 4, 5, 7]
    assert xml.attributes_of(root) == {"version": "1.0", "id": "n"}
