from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import tallynet as tn
from tallynet import experiments
from tallynet.cli import main
from tallynet.experiments import Protocol, figures, graphs, tables

SMALL = Protocol(size=7, mines=6, games=2)


@pytest.fixture
def no_figures(monkeypatch):
    for module, name in [
        (graphs, "draw_graphs"),
        (figures, "draw_fit_errors"),
        (figures, "draw_measures"),
    ]:
        monkeypatch.setattr(module, name, lambda *_: None)


def test_the_command_writes_every_table_and_figure(tmp_path, capsys):
    words = ["experiment", "--out", str(tmp_path), "--size", "7", "--mines", "6", "--games", "2"]
    assert main(words) == 0
    assert "tally" in capsys.readouterr().out
    for number in 1, 4, 5, 7, 8, 9:
        assert (tmp_path / f"figure-{number}.png").stat().st_size > 10_000
    steps = pd.read_csv(tmp_path / "steps.csv")
    assert len(steps) == 2 * 43 * 3
    assert len(pd.read_csv(tmp_path / "summary.csv")) == 43 * 3
    assert (steps.seconds > 0).all()
    assert (steps[steps.method == "tally"].max_error < 1e-10).all()
    assert steps[steps.method == "rank-one"].max_error.max() > 1e-10
    fits = pd.read_csv(tmp_path / "fits.csv")
    assert len(fits) == 25
    assert fits.tally_error.max() < 1e-14 < fits.error.min()


def test_the_default_protocol_is_the_papers():
    protocol = Protocol()
    assert (protocol.size, protocol.mines, protocol.games, protocol.steps) == (20, 50, 10, 350)
    assert protocol.model == {"density": 0.125, "sensitivity": 0.9, "specificity": 0.9}


def test_games_are_combined_as_in_figure_9():
    def row(game, method, size, error):
        sizes = dict.fromkeys(tables.SIZES, size)
        measures = {"seconds": 1.5, "median_error": error, "max_error": error, **sizes}
        return {"game": game, "step": 1, "method": method, "status": "ok", **measures}

    rows = [row(0, "moral", 1e3, 0), row(1, "moral", 1e5, 0)]
    table = tables.steps([*rows, row(0, "tally", 10, 0.1), row(1, "tally", 10, 0.3)])
    summary = tables.summary(table).set_index("method")
    assert summary.log10_largest_table.tolist() == [4, 1]
    assert summary.loc["tally", ["seconds", "median_error", "max_error"]].tolist() == [3, 0.2, 0.3]
    assert tables.totals(table).mean_clique_gain.tolist() == [0, 3]


@pytest.mark.usefixtures("no_figures")
def test_an_interrupted_run_resumes_on_other_processes(tmp_path):
    def interrupt(stage, done, total):
        if done >= 43:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        experiments.run(tmp_path / "a", SMALL, threads=2, progress=interrupt)
    reports = []
    with ProcessPoolExecutor(1) as pool:
        resumed = experiments.run(
            tmp_path / "a", SMALL, executor=pool, progress=lambda *report: reports.append(report)
        )
    assert reports[0] == ("steps", 43, 86)
    whole = experiments.run(tmp_path / "b", SMALL, threads=1)
    pd.testing.assert_frame_equal(*(run.steps.drop(columns="seconds") for run in (resumed, whole)))
    longer = experiments.run(tmp_path / "b", replace(SMALL, games=3))
    pd.testing.assert_frame_equal(longer.steps[longer.steps.game < 2], whole.steps)


@pytest.mark.usefixtures("no_figures")
def test_a_step_over_the_budget_is_recorded_as_such(tmp_path):
    protocol = Protocol(size=12, mines=18, games=1, memory=100_000)
    results = experiments.run(tmp_path, protocol)
    moral = results.steps[results.steps.method == "moral"]
    over = moral.status == "over budget"
    assert 0 < over.sum() < len(moral)
    assert np.array_equal(moral.seconds.isna(), over)
    assert results.totals.over_budget["moral"] == over.sum()


@pytest.mark.usefixtures("no_figures")
def test_other_work_in_the_folder_is_left_alone(tmp_path):
    tiny = Protocol(size=2, mines=1, games=1)
    experiments.run(tmp_path / "ours", tiny)
    with pytest.raises(tn.ModelError, match="seed 0, not 1"):
        experiments.run(tmp_path / "ours", replace(tiny, seed=1))
    (tmp_path / "steps.csv").write_text("mine")
    with pytest.raises(tn.ModelError, match="overwritten"):
        experiments.run(tmp_path, tiny)
    assert (tmp_path / "steps.csv").read_text() == "mine"


@pytest.mark.parametrize(
    "options", [{"size": 0}, {"mines": 400}, {"games": 0}, {"sensitivity": 2}, {"seed": -1}]
)
def test_bad_protocols(options):
    with pytest.raises(tn.ModelError):
        Protocol(**options)


@pytest.mark.parametrize("name", ["protocol", "progress"])
def test_a_wrong_argument_leaves_no_files(tmp_path, name):
    with pytest.raises(tn.ModelError, match=name):
        experiments.run(tmp_path, **{name: 3})
    assert not any(tmp_path.iterdir())
