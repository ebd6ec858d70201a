"""Pictures of rock, paper, scissors matches. Each function returns plain text and an SVG."""

from html import escape
from itertools import accumulate


def svg_page(height: int, parts: list[str]) -> str:
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 360 {height}" '
        'font-family="sans-serif" font-size="12" fill="#222">'
        f'<rect width="360" height="{height}" fill="#fff"/>{"".join(parts)}</svg>'
    )


def label(x: float, y: float, text: str, anchor: str = "start") -> str:
    return f'<text x="{x:.0f}" y="{y:.0f}" text-anchor="{anchor}">{escape(text)}</text>'


def returns_chart(returns: dict[str, int], throws: int) -> tuple[str, str]:
    """Draw a bar for each opponent: to the right for a gain, to the left for a loss."""
    height = 22 * len(returns) + 12
    lines, parts = [], [f'<path d="M270 4V{height - 4}" stroke="#222"/>']
    for row, (name, value) in enumerate(returns.items()):
        bar = "#" * round(18 * abs(value) / throws)
        left, right = (bar, "") if value < 0 else ("", bar)
        lines.append(f"{name:22} {value:+5} {left:>18}|{right}")

        y, width = 22 * row + 21, 84 * abs(value) / throws
        x, colour = (270 - width, "#b3541e") if value < 0 else (270, "#2a6f97")
        parts += [
            label(6, y, name),
            label(180, y, f"{value:+}", "end"),
            f'<rect x="{x:.1f}" y="{y - 11}" width="{width:.1f}" height="14" fill="{colour}"/>',
        ]
    return "\n".join(lines), svg_page(height, parts)


def match_chart(match: list[tuple[str, str]], payoffs: list[int]) -> tuple[str, str]:
    """Draw the end of a match as text, and the lead throughout it as a line."""
    rows = {
        "your bot": [mine[0].upper() for mine, _ in match],
        "opponent": [theirs[0].upper() for _, theirs in match],
        "result": ["-=+"[payoff + 1] for payoff in payoffs],
    }
    lines = [f"{name:9}{' '.join(row[-24:])}" for name, row in rows.items()]
    totals = f"{payoffs.count(1)} won, {payoffs.count(0)} tied, {payoffs.count(-1)} lost"

    throws = len(match)
    points = " ".join(
        f"{50 + 300 * number / throws:.1f},{100 - 70 * lead / throws:.1f}"
        for number, lead in enumerate(accumulate(payoffs, initial=0))
    )
    parts = [
        label(6, 16, f"Your bot's lead: {totals}"),
        *(label(45, 104 - 70 * side, str(side * throws), "end") for side in (1, 0, -1)),
        label(350, 183, f"throw {throws}", "end"),
        '<path d="M50 30V170M50 100H350" fill="none" stroke="#888"/>',
        f'<polyline points="{points}" fill="none" stroke="#2a6f97" stroke-width="2.5"/>',
    ]
    for row, line in enumerate(lines):
        parts.append(label(6, 202 + 16 * row, line[:9].strip()))
        for column, letter in enumerate(line[9:].split()):
            parts.append(label(68 + 12 * column, 202 + 16 * row, letter, "middle"))
    parts.append(label(6, 252, "The last throws (+ won, = tied, - lost)"))
    lines += ["The last throws (+ won, = tied, - lost).", f"In all: {totals}."]
    return "\n".join(lines), svg_page(262, parts)
