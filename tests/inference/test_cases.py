import io

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import tallynet as tn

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


@pytest.mark.parametrize("column", ["Storm", "strom", "storm ", "storm.1", "storms", "STORM_"])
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
        ({"storm": [[0.5, 0.5]]}, "must hold states"),
        (pd.DataFrame([[0, 1]], columns=["level", "level"]), "two columns"),
        ([["TRUE"]], "list of dicts"),
        ("cases.csv", "list of dicts"),
    ],
)
def test_bad_tables(plant, cases, cause):
    with pytest.raises(tn.EvidenceError, match=cause):
        plant.infer_batch(cases)


def test_tables_without_rows_or_columns(plant):
    assert plant.infer_batch([])["damage"].shape == (0, 3)
    assert plant.infer_batch(pd.DataFrame({"storm": []})).to_frame().shape == (0, 12)
    assert_allclose(plant.infer_batch(pd.DataFrame(index=range(2)))["storm"], [[0.2, 0.8]] * 2)
