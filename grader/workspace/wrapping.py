"""Fit text to the terminal, which would otherwise break a line in the middle of a word."""

import re
import shutil
import sys
import unicodedata

from grader.util.terminal import pieces, unstyle

_NARROWEST = 40


def wrap(text: str) -> str:
    """Break only the lines that are too long, and keep their indent. Do nothing in a pipe."""
    if not sys.stdout.isatty():
        return text
    width = max(shutil.get_terminal_size().columns, _NARROWEST)
    return "\n".join(_wrap_line(line, width) for line in text.split("\n"))


def _wrap_line(line: str, width: int) -> str:
    if len(unstyle(line)) <= width:
        return line
    indent = " " * (len(line) - len(line.lstrip()))
    rows = [""]
    # `textwrap` would count the colour codes as text.
    for gap, word in re.findall(r"([ \t]*)([^ \t]+)", line):
        if rows[-1] and len(unstyle(rows[-1] + gap + word)) > width:
            rows.append(indent + word)
        else:
            rows[-1] += gap + word
    return "\n".join(rows)


def rows_of(text: str, width: int) -> list[str]:
    """Split text into the rows that it takes on a screen. None is wider than `width`."""
    lines = text.expandtabs().split("\n") if text else []
    wrapped = (part for line in lines for part in _wrap_line(line, width).split("\n"))
    return [row for part in wrapped for row in _cut(part, width)]


def _cut(line: str, width: int) -> list[str]:
    """Break a line that has a very long word, or characters of double width."""
    rows, taken = [""], 0
    for piece in pieces(line):
        cells = sum(map(_cells, unstyle(piece)))
        if taken and taken + cells > width:
            rows.append("")
            taken = 0
        rows[-1] += piece
        taken += cells
    return rows


def _cells(character: str) -> int:
    if unicodedata.combining(character):
        return 0
    return 2 if unicodedata.east_asian_width(character) in "WF" else 1


def clip(text: str, columns_taken: int) -> str:
    """Shorten plain text to what is left of a row."""
    room = max(shutil.get_terminal_size().columns, _NARROWEST) - columns_taken
    fits = len(text) <= room or not sys.stdout.isatty()
    return text if fits else f"{text[: max(room - 3, 0)]}..."
