"""Negamax over strings, with a dictionary for a cache."""

from tictactoe import LINES

known = {}


def search(cells, me, other):
    """Return (value for `me`, cell). `other` has just moved."""
    if cells not in known:
        if any(cells[a] + cells[b] + cells[c] == other * 3 for a, b, c in LINES):
            known[cells] = (-1 - cells.count(" "), None)
        else:
            best = (0, None)
            for cell in range(9):
                if cells[cell] == " ":
                    value = -search(cells[:cell] + me + cells[cell + 1 :], other, me)[0]
                    if best[1] is None or value > best[0]:
                        best = (value, cell)
            known[cells] = best
    return known[cells]


def best_move(board):
    me, other = "XO" if board.count(" ") % 2 else "OX"
    return search("".join(board), me, other)[1]
