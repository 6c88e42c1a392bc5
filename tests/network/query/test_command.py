import csv
import json

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import tallynet as tn
from tallynet.cli import main


@pytest.fixture
def infer(plant, tmp_path, capfd, monkeypatch):
    """Runs `tallynet infer` on the plant; gives its output, or its complaint if `status` is 1."""
    monkeypatch.chdir(tmp_path)
    plant.add("a=b", tn.Table([0.5, 0.5]), states=["<7", ">=7"])
    plant.write("plant.tnet")

    def run(*words, status=0):
        assert main(["infer", "plant.tnet", *words]) == status
        out, error = capfd.readouterr()
        assert len(error.splitlines()) == status
        return error if status else out

    return run


def test_one_case(plant, infer, tmp_path):
    (tmp_path / "case.evid").write_text("1 2 2")
    words = ["-e", "siren=true", "-e", "a=b=>=7", "--likelihood", "damage=1,2,3"]
    answer = json.loads(infer(*words, "--evidence-file", "case.evid", "--json"))
    expected = plant.infer(
        {"siren": 1, "a=b": ">=7", "damage": tn.Likelihood([1, 2, 3]), "level": 0}
    )
    assert answer["log_evidence"] == pytest.approx(expected.log_evidence)
    assert answer["posteriors"]["storm"] == pytest.approx(expected.to_dict()["storm"])
    lines = infer("-t", "storm").splitlines()
    assert [line.split()[:3] for line in lines[:2]] == [
        ["variable", "state", "probability"],
        ["storm", "TRUE", "0.2"],
    ]


def test_explanations_plans_and_plots(plant, infer, tmp_path):
    best = json.loads(infer("-e", "siren=1", "--mpe", "-t", "damage", "--json"))
    assert best["assignment"] == plant.marginal_map("damage", {"siren": 1}).assignment
    assert "FALSE" in infer("--mpe")
    assert "peak bytes" in infer("--plan")
    infer("--plot", "plant.png")
    assert (tmp_path / "plant.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("-e strom=TRUE", "did you mean 'storm'"),
        ("-e damage=Havy", "did you mean 'Heavy'"),
        ("-e storm", "NAME=STATE"),
        ("-e storm=", "no state"),
        ("-e level=1 -e level=2", "both"),
        ("-e storm=FALSE -e damage=Heavy", "evidence"),
        ("--likelihood storm=1,x", "numbers"),
        ("--cases missing.csv", "missing.csv"),
        ("--out result.csv", "--cases"),
    ],
)
def test_a_fault_is_one_clear_line(infer, words, cause):
    assert cause in infer(*words.split(), status=1)


CLEAN = "id,storm,damage,level\n=1+1,TRUE,None,0\nb,,NA,\nc,FALSE,Heavy,2\nd,,,\n"


def test_a_table_of_cases(plant, infer, tmp_path):
    (tmp_path / "cases.csv").write_text(CLEAN)
    assert "4 rows" in infer("--cases", "cases.csv", "--out", "out.csv", "-t", "siren")
    header, *rows = csv.reader((tmp_path / "out.csv").read_text().splitlines())
    assert header == ["id", "siren=0", "siren=1", "log_evidence", "impossible"]
    assert [(row[0], row[-1]) for row in rows] == [
        ("'=1+1", "false"),
        ("b", "false"),
        ("c", "true"),
        ("d", "false"),
    ]
    assert rows[2][1:3] == ["", ""]
    for row, case in ((0, {"storm": True, "damage": "None"}), (1, {"damage": "NA"}), (3, {})):
        assert_allclose([*map(float, rows[row][1:3])], plant.infer(case)["siren"])


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff" + CLEAN.replace(",", ";").replace("\n", "\r\n"),
        "Cases of May,,,\n\n" + CLEAN + ",,,\n,,,\n",
        CLEAN.replace("TRUE", "True").replace("Heavy", " HEAVY ").replace(",2\n", ",2.0\n"),
        CLEAN.replace("d,,,", "d,NA,NaN,#N/A"),
    ],
)
def test_files_as_people_save_them(infer, tmp_path, text):
    (tmp_path / "clean.csv").write_text(CLEAN)
    (tmp_path / "saved.csv").write_bytes(text.encode())
    assert infer("--cases", "saved.csv") == infer("--cases", "clean.csv")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (CLEAN.replace("Heavy", "Light"), "cases.csv:4: 'damage' has no state 'Light'"),
        (CLEAN.replace("level", "levl"), "did you mean 'level'"),
        ("x,y\n1,2\n", "no column is a variable"),
    ],
)
def test_a_bad_table_leaves_the_old_output(infer, tmp_path, text, cause):
    (tmp_path / "cases.csv").write_text(text)
    (tmp_path / "out.csv").write_text("old")
    assert cause in infer("--cases", "cases.csv", "--out", "out.csv", status=1)
    assert "would be replaced" in infer("--cases", "cases.csv", "--out", "cases.csv", status=1)
    assert (tmp_path / "out.csv").read_text() == "old"


@pytest.mark.parametrize(
    ("suffix", "package", "kind"),
    [("xlsx", "openpyxl", "excel"), ("parquet", "pyarrow", "parquet"), ("jsonl", "json", "json")],
)
def test_the_suffix_names_the_kind_of_table(plant, infer, suffix, package, kind):
    pytest.importorskip(package)
    lines = {"lines": True, "orient": "records"} if kind == "json" else {}
    cases = pd.DataFrame({"id": ["a", "b"], "storm": [True, None], "level": [np.nan, 2]})
    getattr(cases, f"to_{kind}")(f"cases.{suffix}", index=False, **lines)
    infer("--cases", f"cases.{suffix}", "--out", f"out.{suffix}")
    found = getattr(pd, f"read_{kind}")(f"out.{suffix}", **lines)
    pd.testing.assert_frame_equal(found, plant.infer_batch(cases).to_frame(), check_dtype=False)


def test_a_separator_and_an_encoding_can_be_named(infer, tmp_path):
    (tmp_path / "clean.csv").write_text(CLEAN)
    (tmp_path / "saved.csv").write_text(CLEAN.replace(",", "\t"), "utf-16")
    assert "--encoding" in infer("--cases", "saved.csv", status=1)
    options = ["--separator", "tab", "--encoding", "utf-16"]
    assert infer("--cases", "saved.csv", *options) == infer("--cases", "clean.csv")


def test_a_long_file_keeps_its_rows_in_step(plant, infer, tmp_path):
    levels = np.random.default_rng(0).integers(3, size=110_000)
    lines = (f"{'x' * 40}{row},{level}\n" for row, level in enumerate(levels.tolist()))
    (tmp_path / "cases.csv").write_text("id,level\n" + "".join(lines))
    _, *rows = csv.reader(infer("--cases", "cases.csv", "-t", "storm").splitlines())
    assert [int(row[0][40:]) for row in rows] == list(range(len(levels)))
    expected = np.array([plant.infer({"level": level})["storm"][0] for level in range(3)])
    assert_allclose([float(row[1]) for row in rows], expected[levels])


def test_a_scheduler_gives_the_same_answers(infer, tmp_path):
    distributed = pytest.importorskip("distributed")
    (tmp_path / "cases.csv").write_text(CLEAN)
    with distributed.LocalCluster(
        n_workers=1,
        processes=False,
        protocol="tcp",
        host="127.0.0.1",
        dashboard_address="127.0.0.1:0",
    ) as cluster:
        for words in (["--cases", "cases.csv"], ["-e", "siren=1"]):
            assert infer(*words, "--scheduler", cluster.scheduler_address) == infer(*words)
