import json
import pickle
import re

import numpy as np
import pytest

from tallynet import minesweeper
from tallynet.cli import main

BOARD = "4x3x3\n01HH\n02HH\n01HF\n"


@pytest.fixture
def board(tmp_path):
    path = tmp_path / "game.mine"
    path.write_text(BOARD)
    return str(path)


def test_solve_prints_a_grid_and_draws_a_map(board, tmp_path, capsys):
    assert main(["minesweeper", "solve", board, "--plot", str(tmp_path / "map.png")]) == 0
    lines = capsys.readouterr().out.splitlines()
    assert [line.split() for line in lines[1:4]] == [
        ["0", ".", "1", "X", "33%"],
        ["1", ".", "2", "*0%", "33%"],
        ["2", ".", "1", "X", "F33%"],
    ]
    assert "row 1, column 2" in lines[6]
    assert (tmp_path / "map.png").read_bytes().startswith(b"\x89PNG")


def test_colour_changes_no_text():
    solution = minesweeper.solve(BOARD)
    coloured = solution.grid(colour=True)
    assert coloured != str(solution) == re.sub(r"\x1b\[[\d;]*m", "", coloured)


def test_solve_prints_json(board, capsys):
    assert main(["minesweeper", "solve", board, "--json", "--trust-flags"]) == 0
    answer = json.loads(capsys.readouterr().out)
    np.testing.assert_allclose(answer["probabilities"], [[0, 0, 1, 0], [0, 0, 0, 0], [0, 0, 1, 1]])
    assert answer["safest"] == [0, 3]
    assert answer["log_evidence"] == pytest.approx(np.log(1 / 10))


def test_an_impossible_total_is_one_line(board, capsys):
    assert main(["minesweeper", "solve", board, "--mines", "1"]) == 1
    printed = capsys.readouterr()
    assert not printed.out
    assert printed.err.count("\n") == 1
    assert "total of 1" in printed.err


def test_play(capsys):
    words = ["minesweeper", "play", "--level", "beginner", "--mines", "12", "--games", "10"]
    score = minesweeper.play(10, rows=9, columns=9, mines=12)
    assert main(words) == 0
    assert f"Won {score.wins} of 10 games of 9x9 with 12 mines" in capsys.readouterr().out
    assert main([*words, "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["interval"] == list(score.interval)


def test_demo(capsys):
    assert main(["demo"]) == 0
    assert "Safest cell" in capsys.readouterr().out


def test_a_solution_pickled_without_errors_still_prints():
    solution = minesweeper.solve(BOARD)
    expected = str(solution)
    del solution.error, solution.log_evidence_error, solution.converged
    assert str(pickle.loads(pickle.dumps(solution))) == expected
