import io
import json
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import tallynet as tn
from tallynet.network.cases._encoding import encode_table
from tallynet.network.cases._weights import case_chunks

ROWS = [
    {"storm": "TRUE", "level": "0"},
    {"level": "2", "siren": "1"},
    {},
    {"storm": "FALSE", "siren": "0"},
]


def assert_rows(net, result):
    for row, evidence in enumerate(ROWS):
        expected = net.infer(evidence)
        assert result.log_evidence[row] == pytest.approx(expected.log_evidence, abs=1e-12)
        for name in net:
            assert_allclose(result[name][row], expected[name], rtol=1e-12)


def read_with_pandas():
    return pd.read_csv(io.StringIO("storm,level,siren\nTRUE,0,\n,2,1\n,,\nFALSE,,0\n"))


@pytest.mark.parametrize(
    "cases",
    [
        ROWS,
        iter(ROWS),
        pd.DataFrame(ROWS),
        pd.DataFrame(ROWS).astype("category"),
        pd.DataFrame(ROWS).astype("string"),
        read_with_pandas(),
        pd.DataFrame(ROWS).set_index("level"),
        pd.DataFrame(ROWS).set_index("level", drop=False),
        pd.DataFrame(ROWS).set_index(["storm", "siren", "level"]),
        pd.DataFrame(ROWS).rename(columns={"storm": "STORM", "level": " Level\u00a0"}),
        {
            "storm": pd.Series([True, None, None, False], [*"abcd"]),
            "level": pd.Series([2, 0], [*"ba"]),
            "siren": pd.Series([0, 1], [*"db"]),
        },
        read_with_pandas().convert_dtypes(),
        {
            "storm": (" true", "", "NA", np.False_),
            "level": np.array([0, 2, np.nan, np.nan], dtype=np.float32),
            "siren": [pd.NA, True, None, "0.0"],
        },
    ],
)
def test_every_form_of_table(plant, cases):
    assert_rows(plant, plant.infer_batch(cases))


@pytest.mark.parametrize("library", ["polars", "pyarrow"])
def test_tables_of_other_libraries(plant, library):
    module = pytest.importorskip(library)
    columns = {
        "id": [1, 2, 3, 4],
        "storm": [True, None, None, False],
        "level": [0, 2, None, None],
        "siren": [None, "1", None, "0"],
    }
    result = plant.infer_batch(
        (module.table if library == "pyarrow" else module.DataFrame)(columns)
    )
    assert_rows(plant, result)
    assert list(result.to_frame()["id"]) == columns["id"]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("c.csv", "STORM;level;siren\nTRUE;0;\n;2;1\n;;\nFALSE;;0\n"),
        ("c.txt", "storm level siren\nTRUE 0 \n 2 1\n* * *\nFALSE  0\n"),
        ("c.txt", "storm  level siren\nTRUE   0     *\n*      2     1\n? ? ?\nFALSE\t* 0\n"),
        (
            "c.cas",
            "// ~->[CASE-1]->~\n\nIDnum\tstorm level\tsiren\n1\tTRUE\t#2\t*  // First.\n"
            "/* Second,\nand more. */\n2  *  2  1\n3 * * *\n4 #1 * 0\n",
        ),
        ("c.jsonl", "".join(json.dumps(row) + "\n" for row in ROWS)),
    ],
)
def test_files_of_cases(plant, tmp_path, name, text):
    (tmp_path / name).write_text(text)
    assert_rows(plant, plant.infer_batch(tmp_path / name))


@pytest.fixture
def gauge():
    net = tn.Network()
    net.add("flow", tn.Table([0.2, 0.3, 0.5]), ["(0.0, 2.5]", "(2.5, 1000.0]", "(1000.0, inf]"])
    return net


@pytest.mark.parametrize("rows", [5, 300])
def test_numbers_and_intervals_find_the_state_that_holds_them(gauge, tmp_path, rows):
    flow = pd.Series([2.5, *np.random.default_rng(0).lognormal(3, 3, rows).round(4) + 0.5])
    cut = pd.cut(flow, [0, 2.5, 1000, np.inf])
    flow.to_frame("flow").assign(id=1).to_csv(tmp_path / "c.csv", sep=";", decimal=",")
    for cases in (
        *({"flow": c} for c in (flow, flow.astype(str), cut, cut.astype(str))),
        tmp_path / "c.csv",
    ):
        assert gauge.infer_batch(cases)["flow"].argmax(axis=1).tolist() == cut.cat.codes.tolist()
    with pytest.raises(tn.EvidenceError, match=f"row {rows + 1}: 'flow'"):
        gauge.infer_batch({"flow": [*flow, -1.0]})


def test_a_mark_between_thousands_is_not_taken_for_a_decimal(gauge, tmp_path):
    (tmp_path / "c.csv").write_text("id;flow\na;1.200\nb;1,5\n")
    assert gauge.infer_batch(tmp_path / "c.csv")["flow"].argmax(axis=1).tolist() == [2, 0]
    (tmp_path / "c.csv").write_text("id;flow\na;1\nb;1.200\n")
    with pytest.raises(tn.FormatError, match=r":3: '1\.200' is ambiguous"):
        gauge.infer_batch(tmp_path / "c.csv")


def test_letter_case_decides_between_two_variables():
    net = tn.Network()
    for name in ("ab", "Ab"):
        net.add(name, tn.Bernoulli(0.5))
    assert net.infer_batch({"Ab": [1]})["ab"].tolist() == [[0.5, 0.5]]
    with pytest.raises(tn.EvidenceError, match="did you mean"):
        net.infer_batch({"AB": [1]})


def test_sparse_dicts_agree_with_a_loop_and_stay_sparse():
    rng, net = np.random.default_rng(0), tn.Network()
    net.add("topic", tn.Bernoulli(0.3))
    for word in range(300):
        net.add(f"w{word}", tn.Table(rng.dirichlet([1, 1], 2), ["topic"]))
    rows = [
        {f"w{w}": [0, 1, None][w % 3] for w in rng.choice(300, row % 5).tolist()} | {"id": [row]}
        for row in range(60)
    ]
    assert encode_table(net.core, rows).states.size <= sum(map(len, rows))
    expected = [
        net.infer({k: v for k, v in row.items() if v in (0, 1)}, "topic")["topic"] for row in rows
    ]
    with ThreadPoolExecutor(1) as pool:
        for executor in (None, pool):
            result = net.infer_batch(rows, "topic", executor=executor)
            assert_allclose(result["topic"], expected)
            assert result.extra == {"id": [[row] for row in range(60)]}


def test_chunks_carry_their_weights(plant, tmp_path):
    def weights(cases, given=None):
        (chunk,) = case_chunks(plant.core, cases, given)
        return chunk.weights.tolist()

    frame = pd.DataFrame({"level": [0, 1], "NumCases": [1, 3], "n": [5, 6]}, ["a", "b"])
    frame.to_csv(tmp_path / "c.csv")
    assert weights(frame) == weights(tmp_path / "c.csv") == [1, 3]
    assert (
        weights(frame, "n") == weights(frame, frame["n"][::-1]) == weights(frame, [5, 6]) == [5, 6]
    )
    for wrong in ([1], [1, 2, 3], [1, -1], frame["n"][:1]):
        with pytest.raises(tn.ModelError, match="weight"):
            weights(frame, wrong)


def test_weights_are_not_lost_or_misplaced(plant, tmp_path):
    def weights(cases, *given):
        return next(case_chunks(plant.core, cases, *given)).weights

    grouped = pd.DataFrame({"level": [0, 1], "Freq": [5, 6]})
    with pytest.raises(tn.ModelError, match="'Freq' say how often"):
        weights(grouped)
    assert weights(grouped, None, "Freq") is None
    assert weights(pd.concat([grouped, grouped])) is None
    assert weights(grouped.rename(columns={"Freq": 0}), 0).tolist() == [5, 6]

    grouped.to_csv(path := tmp_path / "c.csv", index=False)
    assert weights(path, grouped["Freq"]).tolist() == [5, 6]
    with pytest.raises(tn.ModelError, match="no index to match"):
        weights(path, grouped["Freq"][::-1])
    path.write_text("id,level,count\na,0,5\nb,1,6\nTotal,1,11\n")
    with pytest.raises(tn.FormatError, match=":4: this row totals"):
        weights(path)


def test_states_named_like_gaps_are_states(plant):
    result = plant.infer_batch({"damage": ["None", "NA", None, "nan"]}, "damage")
    assert result["damage"][:2].tolist() == [[1, 0, 0], [0, 1, 0]]
    assert_allclose(result["damage"][2:], [plant.infer()["damage"]] * 2)


def test_cells_find_their_states_among_like_names():
    net = tn.Network()
    net.add("a", tn.Table([0.2] * 5), ["0.50", "0.5", "1.250", "Low", "LOW"])
    assert net.infer_batch({"a": [0.5, "1,25", "LOW"]})["a"].argmax(axis=1).tolist() == [1, 2, 4]
    with pytest.raises(tn.EvidenceError, match="row 0: 'a' has no state 'low'"):
        net.infer_batch({"a": ["low"]})


def test_impossible_rows_are_marked_and_extra_columns_carried(plant):
    frame = pd.DataFrame(
        {"id": [7, 8, 9], "storm": [True, False, False], "damage": ["Heavy", "Heavy", "NA"]},
        index=["x", "x", "z"],
    )
    result = plant.infer_batch(frame, ["storm"])
    frame["id"] = 0
    table = result.to_frame()
    assert list(table) == ["id", "storm=TRUE", "storm=FALSE", "log_evidence", "impossible"]
    assert (list(table.index), list(table["id"])) == (["x", "x", "z"], [7, 8, 9])
    assert list(table["impossible"]) == [False, True, False]
    assert_allclose(result["storm"], [[1, 0], [np.nan, np.nan], [0, 1]])
    assert_allclose(result.log_evidence, [np.log(0.1), -np.inf, np.log(0.08)])


@pytest.mark.parametrize("column", ["strom", "storm.1", "storms", "STORM_"])
def test_a_column_that_nearly_matches_is_an_error(plant, column):
    with pytest.raises(tn.EvidenceError, match="did you mean 'storm'"):
        plant.infer_batch({column: [True]})
    assert plant.infer_batch({column: [True]}, carry=[column]).extra == {column: [True]}


@pytest.mark.parametrize(
    ("cases", "cause"),
    [
        ({"damage": ["NA", "Heavvy"]}, "row 1: 'damage' has no state 'Heavvy'"),
        ({"storm": [True, 1]}, "row 1: 'storm' has no state '1'"),
        ({"storm": [True], "level": [0, 1]}, "differ in length"),
        ({"storm": "TRUE"}, "must be a list"),
        ({"storm": [[0.5, 0.5]]}, "must hold one state"),
        ([{"damage": {"NA", "Heavy"}}], "call infer"),
        (pd.DataFrame([[0, 1]], columns=["level", "level"]), "two columns"),
        ([["TRUE"]], "list of dicts"),
        ({"patient": [1]}, "no column is a variable"),
        ([{"patient": 1}], "no column is a variable"),
        ([{}, {"damage": "Heavvy"}], "row 1: 'damage' has no state"),
        ({"storm": [True], "STORM": [False]}, "two columns"),
        (pd.DataFrame([[0]], columns=pd.MultiIndex.from_tuples([("level", "x")])), "levels"),
        (pd.DataFrame({"level": [0]}, pd.Index([1], name="level")), "two columns"),
        (pd.DataFrame({"level": [0]}, pd.Index([True], name="strom")), "did you mean 'storm'"),
        ({"level": pd.Series([0], [1]), "siren": pd.Series([0]), "storm": [True]}, "indexes"),
    ],
)
def test_bad_tables(plant, cases, cause):
    with pytest.raises(tn.EvidenceError, match=cause):
        plant.infer_batch(cases)


def test_tables_without_rows_or_columns(plant):
    assert plant.infer_batch([])["damage"].shape == (0, 3)
    assert plant.infer_batch(pd.DataFrame({"storm": []})).to_frame().shape == (0, 12)
    assert_allclose(plant.infer_batch(pd.DataFrame(index=range(2)))["storm"], [[0.2, 0.8]] * 2)


@pytest.mark.parametrize("chunk_cells", [3, 1000])
def test_count_is_the_weights_only_if_no_row_repeats(plant, chunk_cells, monkeypatch):
    monkeypatch.setattr("tallynet.network.cases._weights._CHUNK_CELLS", chunk_cells)
    frame = pd.DataFrame({"id": [*"abc"], "level": [0, 1, 0], "count": [5, 6, 7]})
    assert plant.fit(frame[:2]).rows == 11
    with pytest.raises(tn.ModelError, match="may be a measurement"):
        plant.fit(frame)
    assert plant.fit(frame, weights="count").rows == 18
    assert plant.fit(frame, carry="count").rows == 3


def test_a_float32_on_an_edge_has_one_state_however_it_comes():
    net = tn.Network()
    net.add("x", tn.Table([0.25, 0.75]), ["(0, 0.1]", "(0.1, 1]"])
    net.add("y", tn.Bernoulli(1))
    edge = np.float32([0.1])
    series = pd.Series(edge)
    assert net.infer({"x": edge[0]}).log_evidence == pytest.approx(np.log(0.25))
    columns = [edge, [*edge], series, series.astype("Float32"), series.astype("category")]
    columns += [pytest.importorskip("polars").Series(edge)]
    columns += [pytest.importorskip("pyarrow").array(edge)]
    unpaired = {"x": series, "y": pd.Series([1], [5])}
    for cases in ([{"x": edge[0]}], unpaired, *({"x": column} for column in columns)):
        assert net.infer_batch(cases).log_evidence[0] == pytest.approx(np.log(0.25))
    assert tn.discretise({"x": [*edge]}, {"x": [0.1]})["x"].cat.codes.tolist() == [0]


def test_a_batch_takes_a_files_separator_and_encoding(plant, tmp_path):
    (tmp_path / "c.csv").write_text("café:level\nthé:2\n", "cp1252")
    result = plant.infer_batch(tmp_path / "c.csv", separator=":", encoding="cp1252")
    assert_allclose(result["level"], [plant.infer({"level": "2"})["level"]])


def test_samples_are_cases_by_the_names_of_their_states(plant):
    draws = plant.sample(50, targets=["level", "siren"])  # The states of level are 2, 1 and 0.
    frame = draws.to_frame()
    assert_allclose(plant.infer_batch(draws)["level"], plant.infer_batch(frame)["level"])
    assert plant.fit(draws).log_likelihood == plant.fit(frame).log_likelihood
    learned = [tn.learn_structure(cases).network.infer() for cases in (draws, frame)]
    assert learned[0].to_dict() == learned[1].to_dict()


def test_dummy_columns_are_not_passed_over(plant):
    frame = pd.DataFrame({"level": [0, 1], "damage": ["Heavy", "None"]})
    dummies = pd.get_dummies(frame)
    with pytest.raises(tn.EvidenceError, match="give 'damage' one column"):
        plant.infer_batch(dummies)
    assert len(plant.infer_batch(dummies.assign(damage=frame["damage"])).extra) == 2


@pytest.mark.parametrize("name", ["log_evidence", "impossible", "damage=Heavy"])
def test_an_extra_column_never_hides_one_of_the_result(plant, name):
    result = plant.infer_batch({"level": [0], name: [1]})
    with pytest.raises(tn.EvidenceError, match="so has the result"):
        result.to_frame()
