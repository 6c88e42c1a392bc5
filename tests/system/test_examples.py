"""The programs and the notebook in examples/."""

import os
import runpy
import sys
from pathlib import Path

import pytest
from scipy.stats import binom

EXAMPLES = Path(__file__).parents[2] / "examples"


def test_diagnosis(capsys):
    runpy.run_path(EXAMPLES / "diagnosis.py")
    lines = capsys.readouterr().out.splitlines()
    assert lines[0].startswith("weak fuel pump")
    assert lines[-1].endswith("['weak fuel pump']")


def test_k_out_of_n():
    names = runpy.run_path(EXAMPLES / "k_out_of_n.py")
    calm, stormy = binom.sf(9, 200, [0.005, 0.04])
    assert names["risk"] == pytest.approx(0.98 * calm + 0.02 * stormy, rel=1e-9)
    assert names["sheltered"] == pytest.approx(calm, rel=1e-9)


def test_pooled_tests():
    names = runpy.run_path(EXAMPLES / "pooled_tests.py")
    assert names["retest"] == ["sample 1,2", "sample 4,2", "sample 4,5"]


def test_the_tour_runs_and_shows_its_pictures(monkeypatch):
    nbclient, nbformat = pytest.importorskip("nbclient"), pytest.importorskip("nbformat")
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
    notebook = nbformat.read(EXAMPLES / "tour.ipynb", as_version=4)
    # A figure must show itself both before pyplot has drawn anything, as in the tour, and after.
    further = ["net.infer().plot()", "from matplotlib import pyplot; pyplot.close(pyplot.figure())"]
    notebook.cells += map(nbformat.v4.new_code_cell, [*further, "net.plot()"])
    nbclient.NotebookClient(notebook, timeout=120).execute()
    for cell in notebook.cells:
        pictures = sum("image/png" in out.get("data", {}) for out in cell.get("outputs", []))
        assert pictures == (".plot(" in cell.source), cell.source
