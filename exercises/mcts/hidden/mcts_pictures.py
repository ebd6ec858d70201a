"""Draw a small game tree, and a game of tic-tac-toe."""

from html import escape

from games import ttt_show


def svg(width, height, parts):
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width} {height}" width="{width}" '
        f'font-family="sans-serif" font-size="15" fill="#111111">'
        f'<rect width="{width}" height="{height}" fill="#ffffff"/>{"".join(parts)}</svg>'
    )


def tree_picture(rows):
    """Return (text, svg) for rows of (depth, label), each parent before its children."""
    parts, latest = [], {}
    for number, (depth, label) in enumerate(rows):
        x, y = 14 + 24 * depth, 18 + 26 * number
        latest[depth] = y
        if depth:
            path = f"M{x - 24} {latest[depth - 1]}V{y}H{x}"
            parts.append(f'<path d="{path}" fill="none" stroke="#111111"/>')
        parts.append(f'<circle cx="{x}" cy="{y}" r="4"/>')
        parts.append(f'<text x="{x + 10}" y="{y + 5}">{escape(label)}</text>')
    text = "\n".join("    " * depth + label for depth, label in rows)
    return text, svg(320, 10 + 26 * len(rows), parts)


def game_picture(states, slip):
    """Return (text, svg) for tic-tac-toe states, of which the one numbered `slip` is marked."""
    labels = ["start"] + ["you" if number % 2 else "reply" for number in range(1, len(states))]
    labels[slip] = "MISTAKE"
    boards = [ttt_show(state).splitlines() for state in states]
    rows = zip(*([label, *board] for label, board in zip(labels, boards, strict=True)), strict=True)
    text = "\n".join("".join(cell.ljust(9) for cell in row).rstrip() for row in rows)

    parts = []
    for number, (label, state) in enumerate(zip(labels, states, strict=True)):
        left, top = 10 + 84 * (number % 4), 24 + 104 * (number // 4)
        parts.append(f'<text x="{left}" y="{top - 6}">{label}</text>')
        for cell, mark in enumerate(ttt_show(state).split()):
            x, y = left + 24 * (cell % 3), top + 24 * (cell // 3)
            fill = "#fde68a" if number and str(cell) == state[-1] else "none"
            parts.append(
                f'<rect x="{x}" y="{y}" width="24" height="24" fill="{fill}" stroke="#475569"/>'
                f'<text x="{x + 12}" y="{y + 17}" text-anchor="middle">{mark.strip(".")}</text>'
            )
    return text, svg(344, 104 * ((len(states) + 3) // 4), parts)
