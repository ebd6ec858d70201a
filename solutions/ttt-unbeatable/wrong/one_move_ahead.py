# caught-by: test_never_loses_as_o
# advice: Your player blocks a line that the opponent can complete now. But it misses a move that
#   gives the opponent two ways to win. How far ahead must it look?
from tictactoe import winner


def best_move(board):
    me, other = "XO" if board.count("X") == board.count("O") else "OX"
    empty = [cell for cell in (4, 0, 2, 6, 8, 1, 3, 5, 7) if board[cell] == " "]
    for mark in (me, other):
        for cell in empty:
            if winner(board[:cell] + (mark,) + board[cell + 1 :]):
                return cell
    return empty[0]
