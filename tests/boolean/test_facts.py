import pandas as pd
import pytest

import tallynet as tn
from suites._planted import pairwise, synonyms

TRIPLES = [
    ("JFK", "was shot in", "Dallas"),
    ("John F. Kennedy", "is shot in", "Dallas, TX"),
    ("JFK", "was born in", "Brookline"),
]


def same_entity(one, other):
    found = tn.discover_facts([(one, "is near", "here"), (other, "is like", "there")])
    return {one, other} in map(set, found.entities)


def test_phrases_become_entities_relations_and_facts():
    found = tn.discover_facts(TRIPLES)
    assert found.entities == [["JFK", "John F. Kennedy"], ["Dallas", "Dallas, TX"], ["Brookline"]]
    assert found.relations == [["is shot in", "was shot in"], ["was born in"]]
    assert found.facts == [(0, 0, 1), (0, 1, 2)]
    assert found.to_frame().values.tolist()[0] == ["JFK", "is shot in", "Dallas", 2]
    assert found.merges == {"spelling": 3, "structure": 0}


@pytest.mark.parametrize(
    "options",
    [{}, {"stated": 0.5, "noise": 0.1}, {"names": (1, 3)}, {"entities": 30, "relations": 5}],
)
@pytest.mark.parametrize("evidence", ["structure", "both"])
def test_unrelated_spellings_are_joined_by_structure(options, evidence):
    triples, entities, relations = synonyms(1, **options)
    found = tn.discover_facts(triples, evidence=evidence)
    assert pairwise(found.entities, entities)[2] > 0.9
    assert pairwise(found.relations, relations)[2] > 0.9
    assert found.support.sum() == len(triples)


def test_one_shared_fact_makes_no_synonyms():
    triples = [(f"person {n}", "was born in", "oslo") for n in range(50)]
    assert len(tn.discover_facts(triples).entities) == 51


@pytest.mark.parametrize(
    "pair",
    [
        "The Beatles/beatle", "São Paulo/SAO PAULO", "wal-mart/Walmart", "Acme Inc./Acme Corp",
        "St. Louis/saint louis", "U.S./United States", "Marie Curie/Curie", "M. Curie/Marie Curie",
        "Dr. Ada King/Ada Byron King", "massachusetts/massachusets", "cities/city",
    ],
)  # fmt: skip
def test_variants_are_joined(pair):
    assert same_entity(*pair.split("/"))


@pytest.mark.parametrize(
    "pair",
    [
        "North Korea/Korea", "Apollo 11/Apollo 12", "Apollo 11/Apollo", "Henry VII/Henry VIII",
        "Iran/Iraq", "C++/C", "1.5/15", "-5/5", "vitamin A/vitamin B", "Mr Li/Mrs Li", "?/!",
        "किला/केला",
    ],
)  # fmt: skip
def test_lookalikes_stay_apart(pair):
    assert not same_entity(*pair.split("/"))


@pytest.mark.parametrize(
    ("one", "other", "same"),
    [
        ("lives in", "has also lived in", True),
        ("is making", "made", True),
        ("doesn't own", "never owned", True),
        ("owns", "does not own", False),
        ("sold to", "was sold to", False),
        ("flew to", "flew from", False),
    ],
)
def test_relations_lose_tense_but_not_meaning(one, other, same):
    found = tn.discover_facts([("a", one, "b"), ("c", other, "d")])
    assert (len(found.relations) == 1) == same


def test_company_settles_an_ambiguous_short_form():
    triples = [
        (name, "played", what) for name in ("Bach", "Carl Bach") for what in ("organ", "viol")
    ]
    triples.append(("Anna Bach", "sang", "arias"))
    assert ["Bach", "Carl Bach"] in tn.discover_facts(triples).entities
    assert ["Bach"] in tn.discover_facts([triples[0], triples[3], triples[4]]).entities


def test_a_rule_that_the_triples_contradict_is_dropped():
    names = [f"item{n}x" for n in range(40)]
    triples = [(name, "is in", f"box {n}") for n, name in enumerate(names)]
    triples += [(f"{name} valve", "is in", f"bag {n}") for n, name in enumerate(names)]
    assert max(map(len, tn.discover_facts(triples).entities)) == 2
    triples += [(name.upper(), "was in", f"box {n}") for n, name in enumerate(names)]
    assert ["item0x valve"] in tn.discover_facts(triples).entities


def test_the_order_of_triples_does_not_matter():
    triples = synonyms(2, facts=80)[0]
    assert tn.discover_facts(triples).named() == tn.discover_facts(triples[::-1]).named()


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
        ([("a", "b", "c"), ("a", None, "c")], "row 1: a phrase must be text"),
        ([("a", " ", "c")], "row 0: a phrase is empty"),
        (pd.DataFrame(columns=list("abcd")), "name the subject"),
        (5, "list of triples"),
    ],
)
def test_bad_triples_are_named(triples, cause):
    with pytest.raises(tn.ModelError, match=cause):
        tn.discover_facts(triples)


@pytest.mark.parametrize("name", ["evidence", "columns", "progress", "starts"])
def test_bad_options_are_named(name):
    with pytest.raises(tn.ModelError, match=name):
        tn.discover_facts(pd.DataFrame(TRIPLES), **{name: 1.5})


@pytest.mark.parametrize("triples", [TRIPLES, []])
def test_facts_survive_saving(tmp_path, triples):
    found = tn.discover_facts(triples)
    found.save(tmp_path / "facts.npz")
    loaded = tn.load_facts(tmp_path / "facts.npz")
    assert (loaded.entities, loaded.facts) == (found.entities, found.facts)
    assert loaded.support.sum() == len(triples)


def test_reverb45k_entities(data):
    table = data / "tensors" / "reverb45k.clusters.tsv.gz"
    gold = pd.read_csv(table, sep="\t", keep_default_na=False).groupby("gold_cluster").noun_phrase
    found = tn.discover_facts(data / "tensors" / "reverb45k.tsv.gz")
    assert pairwise(found.entities, gold.agg(list).tolist())[2] >= 0.43
