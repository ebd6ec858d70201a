"""The match for `grade arena`: one game from a random opening. The first player is X."""

from four_oracle import opening, over
from four_pictures import CELL, FILL, board_svg
from grid import drop, legal_moves, show, turn, winner

from grader import attach_picture

CPU_SECONDS = 5  # for each player: over twice the tenth of a second a move that the lesson allows
NAMES = {"X": "{first} (X, dark)", "O": "{second} (O, yellow)"}  # the replay fills the names in


def play(first, second, rng):
    players = {"X": first, "O": second}
    board, moves = opening(rng), []
    attach_picture(f"The opening: {NAMES['X']} against {NAMES['O']}.", show(board), sketch(board))
    while not over(board):
        side, columns = turn(board), legal_moves(board)
        column = players[side].best_move(board)
        if column not in columns:
            raise ValueError(f"best_move returned {column!r:.60}, not one of {columns}.")
        moves.append(columns[columns.index(column)])  # a plain int, even for 3.0
        board = drop(board, moves[-1])
        caption = f"Move {len(moves)}: {NAMES[side]} plays in column {moves[-1]}."
        attach_picture(caption, show(board), sketch(board, moves[-1]))
    ending = (
        f"{NAMES[winner(board)]} has four in a line." if winner(board) else "The board is full."
    )
    attach_picture(ending, show(board), board_svg(board, moves))
    return {"X": (1, 0), "O": (0, 1), None: (0.5, 0.5)}[winner(board)]


def sketch(board, last_column=None):
    """Draw the board in few bytes: each disc is a line of no length, with round ends."""

    def dots(cells, colour, width):
        path = "".join(f"M{column} {5 - row}h0" for column, row in cells)
        return f'<path d="{path}" stroke="{colour}" stroke-width="{width}"/>'

    cells = [(column, row) for column in range(7) for row in range(len(board[column]))]
    rows = "".join(f"M0 {row}h6.1" for row in range(6))
    parts = [
        '<path d="M-1-1h8v8h-8" fill="#dbeafe"/>',
        f'<path d="{rows}" stroke="#475569" stroke-width=".93" stroke-dasharray="0 1"/>',
        f'<path d="{rows}" stroke="#fff" stroke-width=".89" stroke-dasharray="0 1"/>',
        *(dots([(c, r) for c, r in cells if board[c][r] == x], FILL[x], 0.89) for x in "XO"),
        '<text x="0 1 2 3 4 5 6" y="6.1" font-size=".34">0123456</text>',
    ]
    if last_column is not None:
        parts.append(dots([(last_column, len(board[last_column]) - 1)], "#dc2626", 0.25))
    return (
        f'<svg viewBox="-.5 -.5 7 7" width="{7 * CELL}" stroke-linecap="round" '
        f'font-family="sans-serif" text-anchor="middle">{"".join(parts)}</svg>'
    )
