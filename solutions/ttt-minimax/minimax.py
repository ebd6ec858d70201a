"""Work out who wins a game of tic-tac-toe if neither player slips.

A board is a tuple of nine cells, row by row. Each is "X", "O" or " " (empty). X starts.
A score is always from X's side: 1 is a win for X, 0 a draw and -1 a win for O.
"""

from functools import cache

from tictactoe import winner

Board = tuple[str, ...]


def score(board: Board) -> int | None:
    """Return 1 if X has won, -1 if O has, 0 for a draw, and None if the game is not over."""
    # The last move can both fill the board and win, so look for a winner first.
    if winner(board) == "X":
        return 1
    if winner(board) == "O":
        return -1
    return None if " " in board else 0


@cache
def minimax(board: Board, player: str) -> int:
    """Return the final score after perfect play by both sides, with `player` to move."""
    result = score(board)
    if result is not None:
        return result
    opponent = "O" if player == "X" else "X"
    results = [
        minimax((*board[:cell], player, *board[cell + 1 :]), opponent)
        for cell, mark in enumerate(board)
        if mark == " "
    ]
    return max(results) if player == "X" else min(results)
