import time
from concurrent.futures import ProcessPoolExecutor

import numpy as np
import pytest
from scipy import ndimage, stats

import tallynet as tn
from tallynet.minesweeper import Score, deal, play, positions

BEGINNER = {"rows": 9, "columns": 9, "mines": 10}
RING = np.array([[1, 1, 1], [1, 0, 1], [1, 1, 1]])


def around(mask):
    return ndimage.convolve(mask.astype(int), RING, mode="constant")


def test_numbers_count_the_neighbours_through_the_noise():
    game = deal(7, 11, 20, seed=3)
    assert game.mined.sum() == 20
    assert np.array_equal(game.numbers, around(game.mined))
    noisy = deal(np.uint8(200), np.uint8(200), 8000, sensitivity=0.7, specificity=0.9)
    expected = 0.7 * around(noisy.mined) + 0.1 * around(~noisy.mined)
    assert noisy.numbers.mean() == pytest.approx(expected.mean(), abs=0.02)


def test_each_turn_opens_more_safe_cells_and_all_around_a_zero():
    for number in range(10):
        game = deal(9, 9, 10, game=number, safe_corner=True)
        opened = 0
        for cells in positions(game):
            assert not game.mined[cells >= 0].any()
            assert not around(cells == 0)[cells < 0].any()
            assert (cells >= 0).sum() > opened
            opened = (cells >= 0).sum()
        assert opened


def test_the_win_rate_is_that_of_a_safest_cell_player():
    assert 0.84 < play(400, **BEGINNER).win_rate < 0.96
    assert play(3, rows=2, columns=2, mines=3).wins == play(3, mines=0).wins == 3


def test_games_side_by_side_end_as_each_does_alone():
    games = [deal(5, 8, 9, game=number, safe_corner=True) for number in range(60)]
    wins = sum(np.array_equal(list(positions(game))[-1] < 0, game.mined) for game in games)
    assert play(60, rows=5, columns=8, mines=9).wins == wins > 0


def test_a_seed_keeps_its_game():
    """Experiments resume on this."""
    for noise in {}, {"sensitivity": 0.9}:
        game = deal(3, 4, 4, seed=5, game=2, safe_corner=True, **noise)
        assert game.order.tolist() == [10, 11, 0, 4, 9, 1, 2, 8]


def test_the_seed_alone_fixes_the_score():
    hard = {"rows": 6, "columns": 6, "mines": 8, "seed": 4}
    with ProcessPoolExecutor(2) as pool:
        spread = play(43, **hard, executor=pool)
    assert spread == play(43, **hard, threads=1) == play(43, **hard, threads=3)
    assert 0 < spread.wins < spread.games == 43


@pytest.mark.parametrize("wins", [0, 36, 100])
def test_the_interval_is_wilsons(wins):
    expected = stats.binomtest(wins, 100).proportion_ci(method="wilson")
    assert Score(100, wins).interval == pytest.approx(tuple(expected))


def test_an_interruption_stops_the_other_threads():
    def stop(*_):
        raise KeyboardInterrupt

    start = time.perf_counter()
    with pytest.raises(KeyboardInterrupt):
        play(10**9, threads=2, progress=stop)
    assert time.perf_counter() - start < 10


@pytest.mark.parametrize(
    "options",
    [
        {"games": 0},
        {"mines": 480},
        {"rows": 0},
        {"seed": -1},
        {"threads": 0},
        {"games": 2.5},
        {"rows": "9"},
        {"progress": 1},
    ],
)
def test_bad_options(options):
    with pytest.raises(tn.ModelError):
        play(**options)


def test_only_a_noiseless_game_can_be_played():
    for game in None, deal(9, 9, 10, sensitivity=0.5):
        with pytest.raises(tn.ModelError, match="no noise"):
            positions(game)
