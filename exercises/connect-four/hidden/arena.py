"""The match for `grade arena`: one game from a random opening. The first player is X."""

from four_oracle import opening, over
from four_pictures import board_svg
from grid import drop, legal_moves, show, turn, winner

from grader import attach_picture

CPU_SECONDS = 5  # for each player: over twice the tenth of a second a move that the lesson allows


def play(first, second, rng):
    players = {"X": first, "O": second}
    board, moves = opening(rng), []
    attach_picture("The opening. The first player is X.", show(board))
    while not over(board):
        side, columns = turn(board), legal_moves(board)
        column = players[side].best_move(board)
        if column not in columns:
            raise ValueError(f"best_move returned {column!r:.60}, not one of {columns}.")
        moves.append(columns[columns.index(column)])  # a plain int, even for 3.0
        board = drop(board, moves[-1])
        attach_picture(f"Move {len(moves)}: {side} plays in column {moves[-1]}.", show(board))
    ending = f"{winner(board)} has four in a line" if winner(board) else "The board is full"
    attach_picture(f"{ending}. The first player is X.", show(board), board_svg(board, moves))
    return {"X": (1, 0), "O": (0, 1), None: (0.5, 0.5)}[winner(board)]
