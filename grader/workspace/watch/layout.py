"""Fit a page into the terminal. Its top and bottom stay in view, and its middle scrolls."""

from __future__ import annotations

from typing import NamedTuple

from grader.util.terminal import style
from grader.util.text import plural
from grader.workspace.wrapping import rows_of

_FEWEST_MIDDLE_ROWS = 5  # two of them may say that there is more


class Page(NamedTuple):
    """The blocks of text on one screen. Any of them may be empty."""

    top: str
    middle: str
    bottom: str
    footer: str

    @property
    def text(self) -> str:
        return "\n\n".join(filter(None, self))


class Fitted(NamedTuple):
    """The rows to show, and how far down their middle part is scrolled."""

    rows: list[str]
    scroll: int = 0
    page_rows: int = 0  # how far to scroll for the next page
    is_at_end: bool = True


def fit(page: Page, width: int, height: int, scroll: int) -> Fitted:
    """Return at most `height` rows. `scroll` may be too large or too small."""
    if len(rows := rows_of(page.text, width)) <= height:
        return Fitted(rows)
    top, middle, bottom, footer = (rows_of(block, width) for block in page)
    footer = footer[-max(height // 3, 1) :]
    spare = max(height - len(footer) - _FEWEST_MIDDLE_ROWS, 0)
    # In a very small terminal, what cannot stay in view scrolls with the middle.
    in_bottom = min(len(bottom), max(spare - len(top), spare // 2))
    in_top = spare - in_bottom
    middle = [*top[in_top:], *middle, *bottom[in_bottom:]]
    top, bottom = top[:in_top], bottom[:in_bottom]
    room = height - len(top) - len(bottom) - len(footer)
    window = _window(middle, room, scroll, width)
    return window._replace(rows=[*top, *window.rows, *bottom, *footer])


def _window(rows: list[str], room: int, scroll: int, width: int) -> Fitted:
    if len(rows) <= room or room < 3:
        return Fitted(rows[:room])
    scroll = max(min(scroll, len(rows) - room), 0)
    shown, below = rows[scroll : scroll + room], len(rows) - room - scroll
    # Each of these notices covers one more row.
    if scroll:
        shown[0] = _notice(f"{plural(scroll + 1, 'more line')} above: press the up arrow", width)
    if below:
        keys = "press Space or the down arrow"
        shown[-1] = _notice(f"{plural(below + 1, 'more line')} below: {keys}", width)
    return Fitted(shown, scroll, room - 2, is_at_end=not below)


def _notice(text: str, width: int) -> str:
    return style(f"-- {text} --"[:width], "cyan")
