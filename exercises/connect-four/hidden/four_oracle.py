"""The checks' own connect four: puzzles with their answers, and the ladder's opponents.

For speed a position is two integers with a bit for each cell, seven bits to a column with the
top one unused: `mine` holds the discs of the player to move, and `both` holds every disc.
"""

import random
from functools import cache

from grid import EMPTY, WIN, drop, legal_moves, turn, winner

BOTTOM = sum(1 << 7 * column for column in range(7))
CELLS = BOTTOM * 0b111111
COLUMN_CELLS = [0b111111 << 7 * column for column in range(7)]


def bits(board):
    player = turn(board)
    mine = both = 0
    for column, discs in enumerate(board):
        for row, disc in enumerate(discs):
            both |= 1 << 7 * column + row
            mine |= (disc == player) << 7 * column + row
    return mine, both


def completing(discs):
    """Return the cells that would give these discs four in a line."""
    cells = discs << 1 & discs << 2 & discs << 3
    for step in (6, 7, 8):
        cells |= discs << step & discs << 2 * step & (discs << 3 * step | discs >> step)
        cells |= discs >> step & discs >> 2 * step & (discs >> 3 * step | discs << step)
    return cells


def outlooks(mine, both, depth):
    """Yield (column, outlook) for each legal move, looking `depth` moves ahead.

    An outlook is positive for a forced win, negative for a forced loss and otherwise 0.
    The sooner the end, the further it is from 0.
    """
    playable = (both + BOTTOM) & CELLS
    winning = completing(mine)
    for column, cells in enumerate(COLUMN_CELLS):
        if cell := playable & cells:
            if cell & winning:
                yield column, depth
            else:
                yield column, -outlook(mine ^ both, both | cell, depth - 1)


def outlook(mine, both, depth):
    """Return the best outlook of the player to move."""
    playable = (both + BOTTOM) & CELLS
    if depth and playable & completing(mine):
        return depth
    if depth < 2 or not playable:
        return 0
    if depth == 2:
        threats = completing(mine ^ both) & CELLS
        forced = playable & threats
        if forced & (forced - 1):
            return -1
        return 0 if (forced or playable) & ~(threats >> 1) else -1
    return max(value for _, value in outlooks(mine, both, depth))


def best_columns(board, depth):
    """Return the columns with the best outlook. At depth 0 that is all of them."""
    if depth == 0:
        return legal_moves(board)
    values = dict(outlooks(*bits(board), depth))
    best = max(values.values())
    return [column for column, value in values.items() if value == best]


def over(board):
    return bool(winner(board)) or not legal_moves(board)


def minimax(board, depth, evaluate):
    """Return what `search` should, with no pruning."""
    if winner(board):
        return -(WIN + depth)
    if not legal_moves(board):
        return 0
    if depth == 0:
        return evaluate(board)
    return max(-minimax(drop(board, column), depth - 1, evaluate) for column in legal_moves(board))


@cache
def sample_boards():
    """Return unfinished boards from the same 40 games every time, emptiest first."""
    rng = random.Random(4)
    boards = {}
    for _ in range(40):
        board = EMPTY
        while not over(board):
            boards[board] = None
            board = drop(board, rng.choice(best_columns(board, 2)))
    return sorted(boards, key=lambda board: len("".join(board)))


@cache
def sample_outlooks(board):
    return dict(outlooks(*bits(board), 4))


def puzzles(best, count, others=None):
    """Return `count` boards whose best moves have outlook `best`, each with those moves.

    The outlooks are those four moves ahead: 4 wins at once, 2 wins with the player's next move,
    -3 loses to the reply and -1 to the opponent's move after that. If `others` is given, it is
    the outlook of the next best move.
    """
    found = []
    for board in sample_boards():
        values = sample_outlooks(board)
        ranked = sorted(set(values.values()), reverse=True)
        if ranked[0] == best and (others is None or ranked[1:2] == [others]):
            found.append((board, [column for column in values if values[column] == best]))
            if len(found) == count:
                break
    return found


def opening(rng):
    """Return a board after four random moves, on which neither player has a quick forced win."""
    while True:
        board = EMPTY
        for _ in range(4):
            board = drop(board, rng.choice(legal_moves(board)))
        if outlook(*bits(board), 4) == 0:
            return board
