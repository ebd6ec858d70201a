"""Fit text to the terminal, which would otherwise break a line in the middle of a word."""

import shutil
import sys
import textwrap

from grader.util.terminal import unstyle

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
    return textwrap.fill(
        line, width, subsequent_indent=indent, break_long_words=False, break_on_hyphens=False
    )


def clip(text: str, columns_taken: int) -> str:
    """Shorten plain text to what is left of a row."""
    room = max(shutil.get_terminal_size().columns, _NARROWEST) - columns_taken
    fits = len(text) <= room or not sys.stdout.isatty()
    return text if fits else f"{text[: max(room - 3, 0)]}..."
