"""Play a table of moves against every possible opponent, and draw a game.

A game is the list of its boards, from the empty one to the last.
"""

from itertools import pairwise

import ttt_oracle as oracle


def all_games(answers, side):
    """Every game in which `side` plays `answers[board]`, shortest first."""
    games, playing = [], [[oracle.EMPTY]]
    while playing:
        longer = []
        for game in playing:
            board = game[-1]
            moves = oracle.moves(board)
            if not moves:
                games.append(game)
            elif oracle.mover(board) == side:
                longer.append([*game, moves[answers[board]]])
            else:
                longer += [[*game, after] for after in moves.values()]
        playing = longer
    return games


def frames(game):
    """For each move: who made it, in which cell, and the board after it."""
    for before, after in pairwise(game):
        cell = next(cell for cell in range(9) if before[cell] != after[cell])
        yield after[cell], cell, after


def as_text(game, side, slip):
    """The boards side by side. `slip` is the index of the move to point at."""
    columns = []
    for index, (mark, cell, board) in enumerate(frames(game)):
        cells = [mark.replace(" ", ".") for mark in board]
        rows = [" ".join(cells[start : start + 3]) for start in (0, 3, 6)]
        heading = ["you" if mark == side else "them", f"{mark} in {cell}"]
        columns.append([*heading, *rows, "^^^^^" if index == slip else ""])
    lines = ("".join(part.ljust(8) for part in line) for line in zip(*columns, strict=True))
    return "\n".join(line.rstrip() for line in lines)


def centre(cell):
    return 15 + 30 * (cell % 3), 15 + 30 * (cell // 3)


def svg_board(board, latest):
    x, y = centre(latest)
    parts = [
        f'<rect x="{x - 15}" y="{y - 15}" width="30" height="30" fill="#fde68a" stroke="none"/>',
        '<path d="M30 0v90M60 0v90M0 30h90M0 60h90" stroke="#777" stroke-width="1"/>',
    ]
    for cell, mark in enumerate(board):
        x, y = centre(cell)
        if mark == "X":
            parts.append(f'<path d="M{x - 8} {y - 8}l16 16m0 -16l-16 16"/>')
        elif mark == "O":
            parts.append(f'<circle cx="{x}" cy="{y}" r="9"/>')
    for a, b, c in oracle.LINES:
        if board[a] == board[b] == board[c] != " ":
            (x1, y1), (x2, y2) = centre(a), centre(c)
            parts.append(f'<path d="M{x1} {y1}L{x2} {y2}" stroke="#b91c1c" stroke-width="5"/>')
    strokes = 'fill="none" stroke="#111" stroke-width="2.5" stroke-linecap="round"'
    return f"<g {strokes}>{''.join(parts)}</g>"


def as_svg(game, side, slip):
    """The boards three to a row, which suits a phone."""
    parts = []
    for index, (mark, cell, board) in enumerate(frames(game)):
        who = "you" if mark == side else "them"
        parts += [
            f'<g transform="translate({18 + 117 * (index % 3)} {32 + 144 * (index // 3)})">',
            f'<text x="45" y="-12">{index + 1}. {who}: {mark} in {cell}</text>',
            svg_board(board, cell),
        ]
        if index == slip:
            parts += [
                '<rect x="-5" y="-5" width="100" height="100" fill="none" stroke="#b91c1c"'
                ' stroke-width="2" stroke-dasharray="5 3"/>',
                '<text x="45" y="110" font-weight="bold" fill="#b91c1c">the mistake</text>',
            ]
        parts.append("</g>")
    height = 144 * ((len(game) + 1) // 3) + 6
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 360 {height}"'
        ' font-family="sans-serif" font-size="13" text-anchor="middle" fill="#111">'
        f'<rect width="360" height="{height}" fill="#fff"/>{"".join(parts)}</svg>'
    )
