"""Two games to try your search on. Use this file, but leave it as it is.

Each game is two functions. `children(state)` lists the states that one move leads to, and is
empty when the game is over. `result(state)` is then the outcome for the player who would move
next: 1 won, 0 drawn, -1 lost.

In trail markers a state is the number of markers left. In tic-tac-toe it is the cells played so
far, in order: after "40", X has the centre (cell 4) and O the top left corner (cell 0).
"""

from functools import cache

LINES = [set(line) for line in ("012", "345", "678", "036", "147", "258", "048", "246")]


def marker_children(markers: int) -> list[int]:
    """Take 1, 2 or 3 markers."""
    return [markers - take for take in (1, 2, 3) if take <= markers]


def marker_result(markers: int) -> int:
    """The other player took the last marker, and won."""
    return -1


@cache
def _has_line(cells: frozenset[str]) -> bool:
    return any(line <= cells for line in LINES)


def ttt_children(played: str) -> list[str]:
    """Play any free cell, unless the last move won."""
    if ttt_result(played):
        return []
    return [played + cell for cell in "012345678" if cell not in played]


def ttt_result(played: str) -> int:
    """Only the player who moved last can have a line."""
    return -1 if _has_line(frozenset(played[::-2])) else 0


def ttt_show(played: str) -> str:
    """Return a drawing of the board."""
    marks = dict(zip(played, "XOXOXOXOX", strict=False))
    rows = ("012", "345", "678")
    return "\n".join(" ".join(marks.get(cell, ".") for cell in row) for row in rows)
