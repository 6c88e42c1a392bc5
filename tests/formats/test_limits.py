import gzip

import pytest

import tallynet as tn
from tallynet._support import files, xml
from tallynet.formats import FORMATS, dumps, loads


def wide_bif(parents, children=1):
    causes = [f"p{number}" for number in range(parents)]
    effects = [f"c{number}" for number in range(children)]
    return "".join(
        [f"variable {name} {{ type discrete [2] {{a b}}; }}" for name in causes + effects]
        + [f"probability ({name}) {{ table 1 0; }}" for name in causes]
        + [f"probability ({name} | {' '.join(causes)}) {{ default 1 0; }}" for name in effects]
    )


def test_tables_past_the_limit_are_refused_before_they_are_made():
    with pytest.raises(tn.TooLarge, match=r"'c0' has 1\.1529\d*e\+18 entries"):
        loads(wide_bif(59), "bif")
    with pytest.raises(tn.TooLarge, match="not written out"):
        loads(wide_bif(28), "bif")
    scope = " ".join(map(str, range(60)))
    with pytest.raises(tn.TooLarge, match="table 0 has"):
        loads(f"MARKOV 60 {'2 ' * 60} 1 60 {scope} {2**60} 1 1", "uai")


@pytest.mark.parametrize("kind", ["NATURE", "DECISION"])
def test_states_that_netica_only_counts_share_that_limit(kind):
    nodes = "".join(f"node a{n} {{ kind = {kind}; numstates = 12000000; }};" for n in range(1000))
    with pytest.raises(tn.TooLarge, match="not written out"):
        loads(f"bnet n {{ {nodes} }};", "dne")


def test_default_rows_share_one_limit():
    with pytest.raises(tn.TooLarge, match="not written out"):
        loads(wide_bif(20, children=1000), "bif")


@pytest.mark.parametrize(
    "text",
    [f"MARKOV {2**60} 2", f"MARKOV 1 2 {2**60} 1", f"MARKOV 1 2 1 {2**60} 0", f"BAYES {2**70}"],
)
def test_counts_that_the_file_cannot_hold_are_refused(text):
    with pytest.raises(tn.FormatError, match=r"the (number|size) of"):
        loads(text, "uai")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('<!DOCTYPE BIF [<!ENTITY a "ha"><!ENTITY b "&a;&a;">]><BIF>&b;</BIF>', "entities"),
        ('<!DOCTYPE BIF [<!ENTITY a SYSTEM "other.txt">]><BIF>&a;</BIF>', "entities"),
        ('<!DOCTYPE BIF SYSTEM "other.dtd"><BIF>&a;</BIF>', "entities"),
        ("<!DOCTYPE BIF [" + '<!ATTLIST a b CDATA "c">' * 101 + "]><BIF/>", "attributes"),
        ("<BIF>" * 1_000_000, "nested over 1000"),
    ],
    ids=["entity", "external entity", "external DTD", "attributes", "nesting"],
)
def test_xml_bombs_are_refused(text, cause):
    with pytest.raises(tn.FormatError, match=cause):
        loads(text, "xmlbif")


def test_oversized_xml_is_refused(monkeypatch):
    monkeypatch.setattr(xml, "SPARE_TAGS", 1000)
    monkeypatch.setattr(xml, "MOST_TAG_BYTES", 1000)
    with pytest.raises(tn.TooLarge, match="over 1000 tags"):
        loads("<BIF><VARIABLE>" + "<a/>" * 1_000_000, "xmlbif")
    with pytest.raises(tn.TooLarge, match="tag or comment"):
        loads("<BIF><!--" + " " * 1_000_000, "xmlbif")


def test_a_gzip_bomb_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(files, "MOST_UNPACKED_BYTES", 1 << 25)
    (tmp_path / "bomb.bif.gz").write_bytes(gzip.compress(b" " * (1 << 20)) * 33)
    with pytest.raises(tn.TooLarge, match="unpacks"):
        tn.read(tmp_path / "bomb.bif.gz")


def test_nesting_needs_no_stack():
    depth = 1_000_000
    text = f'node a {{ states = ("x"); }} potential (a) {{ data = {"(" * depth}1{")" * depth}; }}'
    assert loads(text, "net").table("a").tolist() == [1]


@pytest.fixture(scope="module")
def long_chain():
    """Each node's parent is declared after it."""
    size = 30_000
    scopes = "".join(f"2 {node + 1} {node} " for node in range(size - 1))
    tables = "4 .9 .1 .2 .8 " * (size - 1)
    return loads(f"BAYES {size} {'2 ' * size} {size} {scopes} 1 {size - 1} {tables} 2 1 0", "uai")


@pytest.mark.parametrize("format", FORMATS)
def test_a_long_chain_needs_no_stack(long_chain, format):
    assert dumps(loads(dumps(long_chain, format), format), "uai") == dumps(long_chain, "uai")


@pytest.mark.parametrize(("format", "start"), [("bif", ""), ("xmlbif", "<BIF>")])
def test_progress_can_stop_a_long_read(tmp_path, format, start):
    def stop(stage, done, total):
        raise KeyboardInterrupt(stage, done < total)

    path = tmp_path / f"long.{format}"
    path.write_text(start + "; " * 40_000_000)
    with pytest.raises(KeyboardInterrupt, match=r"'reading', True"):
        tn.read(path, progress=stop)
