"""Show a text that is taller than the terminal one page at a time."""

from __future__ import annotations

import os
import shutil
import sys

import click

from grader.util import terminal

# `less` shows only a colon unless it is given a prompt. These options also keep the colours, leave
# the text on the screen afterwards, and let Ctrl-C quit.
_LESS = "-RXK -Ps ?eThis is the end:Space for more., arrow keys to scroll, q to quit "
_ROWS_AFTER = 3  # for a closing line and the prompt


def page(text: str) -> None:
    """Print the text as `terminal.say` does, but through the user's pager if it does not fit."""
    rows = shutil.get_terminal_size().lines - _ROWS_AFTER
    if text.count("\n") < rows or not sys.stdout.isatty():
        terminal.say(text)
    else:
        os.environ.setdefault("LESS", _LESS)
        click.echo_via_pager(terminal.harmless(text), color=terminal.wants_colour())
