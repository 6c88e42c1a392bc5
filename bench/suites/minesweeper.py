"""Noiseless Minesweeper beside ms_toollib, and the commands that are built on boards."""

import json
import tempfile
import time
from functools import partial
from itertools import takewhile
from pathlib import Path

import ms_toollib
import numpy as np
import pandas as pd

from harness import Baseline, Peer, Settings, Size, best_time, command, python, report
from suites import _peers
from tallynet import minesweeper

LEVELS = {"beginner": (9, 9, 10), "intermediate": (16, 16, 40), "expert": (16, 30, 99)}
PEER_COVERED = 10
PEER_GAMES = 50


def _listed(cells: np.ndarray) -> list[list[int]]:
    return np.where(cells < 0, PEER_COVERED, cells).tolist()


def _games(level: str, count: int, seed: int) -> list[minesweeper.Game]:
    deal = partial(minesweeper.deal, *LEVELS[level], seed=seed, safe_corner=True)
    return [deal(game=number) for number in range(count)]


def _compare(what: str, boards: list[np.ndarray], mines: int, settings: Settings) -> None:
    """Each side solves the boards in turn, as far as the peer gets within its limit."""
    listed = list(map(_listed, boards))

    def peer() -> list[list[list[float]]]:
        end = time.perf_counter() + settings.peer_limit
        in_time = takewhile(lambda _: time.perf_counter() < end, listed)
        return [ms_toollib.cal_probability_onboard(board, mines)[0] for board in in_time]

    theirs, expected = best_time(peer, budget=1)
    boards = boards[: len(expected)]
    solve = partial(minesweeper.solve, mines=mines, threads=1)
    ours, solutions = best_time(lambda: list(map(solve, boards)))
    for cells, solution, chances in zip(boards, solutions, expected, strict=True):
        assert np.abs(solution.probabilities - chances)[cells < 0].max() < 1e-9
    report(what, ours, Peer("ms_toollib", theirs), Size(len(boards), "positions"))


def _played(settings: Settings) -> None:
    for level, (*_, mines) in LEVELS.items():
        games = _games(level, 30 * settings.scale, settings.seed)
        boards = [cells for game in games for cells in minesweeper.positions(game, threads=1)]
        _compare(f"solve played {level} games", boards, mines, settings)


def _scattered(settings: Settings) -> None:
    games = _games("expert", settings.scale, settings.seed)
    boards = [game.position(opened) for game in games for opened in range(20, 381, 20)]
    _compare("solve expert boards opened at random", boards, 99, settings)


def _peer_wins(game: minesweeper.Game) -> bool:
    """The same player, on ms_toollib's solver and its opening of cells."""
    truth, mines = np.where(game.mined, -1, game.numbers).tolist(), int(game.mined.sum())
    board, chosen = _listed(game.position(0)), [(0, 0)]
    while not game.mined[chosen[0]]:
        board = ms_toollib.refresh_board(truth, board, chosen)
        covered = np.array(board) == PEER_COVERED
        if np.count_nonzero(covered) == mines:
            return True
        risks = np.where(covered, ms_toollib.cal_probability_onboard(board, mines)[0], 2)
        least = risks.min()
        chosen = list(map(tuple, np.argwhere(risks <= least * (1 + 1e-10)).tolist()))
        chosen = chosen[:1] if least else chosen
    return False


def _play(settings: Settings) -> None:
    games = 100 * settings.scale
    for level in "beginner", "expert":
        rows, columns, mines = LEVELS[level]
        play = partial(
            minesweeper.play, rows=rows, columns=columns, mines=mines, seed=settings.seed
        )
        dealt = _games(level, PEER_GAMES, settings.seed)
        theirs, wins = best_time(lambda dealt=dealt: sum(map(_peer_wins, dealt)))
        assert play(PEER_GAMES).wins == wins
        ours, score = best_time(partial(play, games, threads=1))
        peer, size = Peer("ms_toollib", theirs * games / PEER_GAMES), Size(games, "games")
        note = f"won {score.win_rate:.1%}; peer scaled from {PEER_GAMES} games"
        report(f"play {level} games", ours, peer, size, note)
    seconds, shared = best_time(partial(play, games))
    assert shared == score
    report("play expert games on every core", seconds, Baseline("one thread", ours), size)
    words = ["play", "--games", games, "--seed", settings.seed, "--threads", 1, "--json"]
    seconds, printed = best_time(partial(command, "minesweeper", *words))
    assert json.loads(printed)["wins"] == score.wins
    report("tallynet minesweeper play", seconds, Baseline("play in Python", ours), size)


def _deal(settings: Settings) -> None:
    for name, usual in ("small", 16), ("large", 300):
        side = round(usual * settings.scale**0.5)
        shape = (side, side, side**2 // 5)
        ours, game = best_time(partial(minesweeper.deal, *shape, seed=settings.seed))
        truth = np.where(game.mined, -1, 0).tolist()
        assert np.where(game.mined, -1, game.numbers).tolist() == ms_toollib.cal_board_numbers(
            truth
        )
        theirs, _ = best_time(partial(ms_toollib.laymine, *shape, 0, 0))
        report(f"deal a {name} game", ours, Peer("ms_toollib", theirs), Size(side**2, "cells"))


def _large(settings: Settings) -> None:
    for name, usual in ("small", 30), ("large", 300):
        side = round(usual * settings.scale**0.5)
        game = minesweeper.deal(side, side, side**2 // 8, seed=settings.seed)
        cells, size = game.position(side**2 * 2 // 5), Size(side**2, "cells")
        ours, solution = best_time(partial(minesweeper.solve, cells, density=0.125, threads=1))
        assert solution.probabilities[game.mined].min() > 0
        assert abs(solution.probabilities.sum() / side**2 - 0.125) < 0.02
        mines = int(game.mined.sum())
        seconds, counted = best_time(partial(minesweeper.solve, cells, mines=mines, threads=1))
        assert abs(counted.probabilities.sum() - mines) < 1e-6
        report(
            f"solve a {name} board with a total", seconds, Baseline("with a density", ours), size
        )
        building, (net, evidence) = best_time(partial(minesweeper.network, cells, density=0.125))
        report(f"network of a {name} board", building, Baseline("solving it", ours), size)
        peer = _peers.in_child(partial(_peers.pyagrum_board, net, evidence), settings.peer_limit)
        if peer.answer is not None:
            np.testing.assert_allclose(solution.probabilities[cells < 0], peer.answer, atol=1e-9)
        what = f"solve a {name} board with a density"
        report(what, ours, Peer("pyAgrum Lazy", peer.seconds), size, peer.note)

        ours, text = best_time(solution.board.__str__)
        theirs, spaced = best_time(lambda c=cells: [" ".join(map(str, row)) for row in c.tolist()])
        report(f"write a {name} board", ours, Baseline("str of each cell", theirs), size)
        theirs, _ = best_time(partial(np.loadtxt, spaced, dtype=np.int8))
        for form, rows in ("symbols", text), ("numbers", spaced):
            ours, board = best_time(partial(minesweeper.as_board, rows))
            assert np.array_equal(board.cells, cells)
            loadtxt = (Peer if form == "numbers" else Baseline)("numpy.loadtxt", theirs)
            report(f"read a {name} board of {form}", ours, loadtxt, size)


def _commands(settings: Settings) -> None:
    start_up = Baseline("importing NumPy", best_time(partial(python, "-c", "import numpy"))[0])
    script = "import io, matplotlib.pyplot as p; p.imshow([[0]]); p.savefig(io.BytesIO())"
    drawing = Baseline("an empty imshow script", best_time(partial(python, "-c", script))[0])
    if settings.scale == 1:
        seconds, printed = best_time(partial(command, "demo", "--seed", settings.seed))
        assert "Safest cell" in printed
        report("tallynet demo", seconds, start_up)
    side = round(18 * settings.scale**0.5)
    cells = minesweeper.deal(side, side, side**2 // 8, seed=settings.seed).position(side**2 // 4)
    board = minesweeper.Board(cells, side**2 // 8)
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "game.mine").write_text(str(board))
        for extra, baseline in ([], start_up), (["--plot", folder / "map.png"], drawing):
            words = ["minesweeper", "solve", folder / "game.mine", "--json", *extra]
            seconds, printed = best_time(partial(command, *words))
            answer = json.loads(printed)["probabilities"]
            np.testing.assert_allclose(answer, minesweeper.solve(board).probabilities, atol=1e-12)
            what = " ".join(["tallynet minesweeper solve", *extra[:1]])
            report(what, seconds, baseline, Size(side**2, "cells"))


def _experiment(settings: Settings) -> None:
    words = ["--size", 12, "--mines", 18, "--games", settings.scale, "--seed", settings.seed]
    with tempfile.TemporaryDirectory() as folder:
        run = partial(command, "experiment", "--out", folder, "--threads", 1, *words)
        seconds, _ = best_time(run, budget=0)
        steps = pd.read_csv(Path(folder, "steps.csv"))
    assert steps.query("method == 'tally'").max_error.max() < 1e-10
    solving = Baseline("the solving it times", steps.seconds.sum())
    report("tallynet experiment, 12x12", seconds, solving, Size(len(steps), "rows"))


def run(settings: Settings) -> None:
    for part in _played, _scattered, _play, _deal, _large, _commands, _experiment:
        if settings.only in part.__name__:
            part(settings)
