"""The ways to give phrase triples."""

from itertools import permutations

import pandas as pd
import pytest

import tallynet as tn

TRIPLES = [
    ("JFK", "was shot in", "Dallas"),
    ("John F. Kennedy", "is shot in", "Dallas, TX"),
    ("JFK", "was born in", "Brookline"),
]


@pytest.mark.parametrize(
    "text",
    [
        "{0}\t{1}\t{2}\n",
        "\ufeffSubject;Relation;Object\r\n|{0};{1};{2}\r\n;;\r\n",
        'My triples\n\nobject,id,predicate,subject\n|"{2}",7,{1},{0}\n',
    ],
)
def test_files_give_the_result_of_a_list(tmp_path, text):
    head, _, row = text.rpartition("|")
    path = tmp_path / "triples.txt"
    path.write_bytes((head + "".join(row.format(*triple) for triple in TRIPLES)).encode())
    assert tn.discover_facts(path).named() == tn.discover_facts(TRIPLES).named()


@pytest.mark.parametrize(
    "header", ["", "entity1,relation,entity2", "e1,Relation,e2", "From,Relationship,To"]
)
@pytest.mark.parametrize("rows", [TRIPLES[1:], [("e5", "likes", "e6"), ("e6", "likes", "e7")]])
def test_a_header_is_no_fact_and_a_fact_no_header(tmp_path, header, rows):
    (path := tmp_path / "triples.csv").write_text(
        "\n".join([header, *('"{}","{}","{}"'.format(*row) for row in rows)])
    )
    assert tn.discover_facts(path).named() == tn.discover_facts(rows).named()


def test_an_unclear_first_row_is_asked_about(tmp_path):
    (path := tmp_path / "triples.csv").write_text("who,link,what\nZoë,likes,tea\n", "cp1252")
    with pytest.raises(tn.FormatError, match="header=True or False"):
        tn.discover_facts(path, encoding="cp1252")
    for header, count in (True, 1), (False, 2):
        assert len(tn.discover_facts(path, header=header, encoding="cp1252").facts) == count


def test_json_lines_go_by_their_keys(tmp_path):
    frame = pd.DataFrame(TRIPLES, columns=["subject", "relation", "object"]).iloc[:, ::-1]
    frame.to_json(path := tmp_path / "triples.jsonl", orient="records", lines=True)
    assert tn.discover_facts(path).named() == tn.discover_facts(TRIPLES).named()


@pytest.mark.parametrize("name", ["triples.jsonl", "triples_header_as_fact.csv"])
def test_reported_files_hold_two_triples(data, name):
    assert sorted(tn.discover_facts(data / "reported" / name).named()) == [
        ("Marie Curie", "was born in", "Warsaw", 1),
        ("Niels Bohr", "lived in", "Copenhagen", 1),
    ]


def test_a_category_without_rows_is_no_phrase():
    frame = pd.DataFrame(TRIPLES, dtype="category")
    assert tn.discover_facts(frame[2:]).entities == [["Brookline"], ["JFK"]]


def test_frames_and_tensors_give_the_result_of_a_list():
    frame = pd.DataFrame(TRIPLES, columns=["a", "b", "c"])
    expected = tn.discover_facts(TRIPLES).named()
    assert tn.discover_facts(frame).named() == expected
    assert tn.discover_facts(tn.as_tensor(frame)).named() == expected
    assert tn.discover_facts(frame.assign(d=1), columns=frame.columns).named() == expected


@pytest.mark.parametrize(
    ("triples", "cause"),
    [
        ([("a", "b")], "row 0: a triple has three"),
        (["abc"], "row 0: a triple has three"),
        ([b"abc"], "row 0: a triple has three"),
        ([("a", "b", "c"), ("a", None, "c")], "row 1: column 'relation' is empty"),
        ([("a", " ", "c")], "row 0: column 'relation' is empty"),
        (pd.DataFrame(columns=list("abcd")), "name the subject"),
        (pd.DataFrame(columns=["relation", "a", "b"]), "which of .* is the subject"),
        (5, "list of triples"),
    ],
)
def test_bad_triples_are_named(triples, cause):
    with pytest.raises(tn.ModelError, match=cause):
        tn.discover_facts(triples)


@pytest.mark.parametrize(
    "names", [["subject", "action", "object"], ["source", "type", "target"], ["head", "verb", "to"]]
)
def test_two_named_columns_settle_the_third(names):
    frame, expected = pd.DataFrame(TRIPLES, columns=names), tn.discover_facts(TRIPLES).named()
    for order in permutations(names):
        table = frame[list(order)]
        for given in (table, list(table.itertuples(index=False))):
            assert tn.discover_facts(given).named() == expected


def test_one_named_column_out_of_its_place_is_refused():
    with pytest.raises(tn.ModelError, match="columns="):
        tn.discover_facts(pd.DataFrame(TRIPLES, columns=["object", "does", "who"]))


def test_a_repeated_first_triple_is_no_header(tmp_path):
    rows = [TRIPLES[1], TRIPLES[2], TRIPLES[1]]
    (tmp_path / "t.tsv").write_text("".join("\t".join(row) + "\n" for row in rows))
    assert tn.discover_facts(tmp_path / "t.tsv").named() == tn.discover_facts(rows).named()
