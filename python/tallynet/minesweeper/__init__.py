"""Exact Minesweeper, with or without noise, as an ordinary network of counting nodes."""

from tallynet.minesweeper.board import COVERED, FLAG, Board
from tallynet.minesweeper.encoding import network
from tallynet.minesweeper.games import Game, deal
from tallynet.minesweeper.player import Score, play, positions
from tallynet.minesweeper.reading import as_board, read_board
from tallynet.minesweeper.solution import Solution
from tallynet.minesweeper.solver import solve

__all__ = [
    "COVERED",
    "FLAG",
    "Board",
    "Game",
    "Score",
    "Solution",
    "as_board",
    "deal",
    "network",
    "play",
    "positions",
    "read_board",
    "solve",
]
