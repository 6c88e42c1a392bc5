"""Noisy Minesweeper beside pyAgrum, and the ordinary game beside ms_toollib."""

import json
import time
from collections.abc import Iterator
from functools import partial
from itertools import takewhile

import ms_toollib
import numpy as np

import tallynet as tn
from harness import Peer, Settings, Size, best_time, report, summarise
from suites import _peers
from suites._networks import build, check_by_observing, first_query
from tallynet import minesweeper

LEVELS = {"beginner": (9, 9, 10), "expert": (16, 30, 99)}
DENSITY, NOISE = 0.125, {"sensitivity": 0.9, "specificity": 0.9}
PEER_COVERED = 10


def _standard_method(net: tn.Network, evidence: dict[str, int]) -> tuple[list, list[str]]:
    """The nodes of the smallest ordinary network for a board, and the cells among them.

    As in Vomlel's standard method, a reading of 0 is a product over its cells, and goes into their
    priors. Every other reading becomes a node of two states, and a cell beside none is left out.
    """
    priors = {name: net.table(name).copy() for name in net if name not in evidence}
    readings = []
    for name, number in evidence.items():
        seen, cells = net.table(name)[..., number], net.parents(name)
        if number:
            readings.append((name, cells, np.stack([1 - seen, seen], axis=-1)))
            continue
        for axis, cell in enumerate(cells):
            priors[cell] *= np.moveaxis(seen, axis, 0).reshape(2, -1)[:, 0]
    linked = sorted({cell for _, cells, _ in readings for cell in cells})
    return [(cell, [], priors[cell] / priors[cell].sum()) for cell in linked] + readings, linked


def _noisy(settings: Settings, boards: dict[str, object]) -> Iterator[float]:
    """Building is left out on both sides. We answer every cell, and pyAgrum the linked ones."""
    for what, board in boards.items():
        if not settings.wants(what):
            continue
        net, evidence = minesweeper.network(board, density=DENSITY, **NOISE)
        ours, found = first_query(net, lambda copy, e=evidence: copy.infer(e, threads=1))
        check_by_observing(net, evidence, found)
        nodes, cells = _standard_method(net, evidence)
        seen = {name: 1 for name, parents, _ in nodes if parents}
        peer = _peers.pyagrum(tn.to_pyagrum(build(nodes)), [seen], settings.peer_limit, cells)
        answer = np.concatenate([found[cell] for cell in cells])
        yield _peers.compare(what, Size(len(net), "nodes"), ours, answer, *peer)


def _noisy_boards(settings: Settings) -> None:
    """These have one size, since the cost grows exponentially with the side."""
    for side in (20, 30) if settings.scale == 1 else ():
        boards, name = {}, f"noisy {side}x{side}"
        for game, percent in enumerate(range(10, 90, 10) if side == 20 else (30, 40, 50)):
            dealt = minesweeper.deal(
                side, side, side**2 // 8, seed=settings.seed, game=game, **NOISE
            )
            boards[f"{name}, {percent}% open"] = dealt.position(side**2 * percent // 100)
        summarise(name, _noisy(settings, boards))
    for path in settings.data("minesweeper/noisy.json"):
        name, cases = "stored {size}x{size}, {revealed} open", json.loads(path.read_text())
        summarise(
            "stored", _noisy(settings, {name.format(**case): case["board"] for case in cases})
        )


def _noiseless(what: str, boards: list[np.ndarray], mines: int, settings: Settings) -> None:
    """Each side solves the boards in turn, as far as the peer gets within its limit."""
    listed = [np.where(cells < 0, PEER_COVERED, cells).tolist() for cells in boards]

    def peer() -> list[list[list[float]]]:
        end = time.perf_counter() + settings.peer_limit
        in_time = takewhile(lambda _: time.perf_counter() < end, listed)
        return [ms_toollib.cal_probability_onboard(board, mines)[0] for board in in_time]

    theirs, expected = best_time(peer)
    boards = boards[: len(expected)]
    solve = partial(minesweeper.solve, mines=mines, threads=1)
    ours, solutions = best_time(lambda: list(map(solve, boards)))
    for cells, solution, chances in zip(boards, solutions, expected, strict=True):
        assert np.abs(solution.probabilities - chances)[cells < 0].max() < 1e-9
    report(what, ours, Peer("ms_toollib", theirs), Size(len(boards), "positions"))


def run(settings: Settings) -> None:
    _noisy_boards(settings)
    for level, (rows, columns, mines) in LEVELS.items():
        if settings.wants(what := f"played {level} games"):
            deal = partial(minesweeper.deal, rows, columns, mines, safe_corner=True)
            games = [deal(seed=settings.seed, game=at) for at in range(60 * settings.scale)]
            boards = [cells for game in games for cells in minesweeper.positions(game, threads=1)]
            _noiseless(what, boards, mines, settings)
