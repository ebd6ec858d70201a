"""Write to the terminal: colour and progress where there is one, and plain text in a pipe."""

from __future__ import annotations

import os
import shutil
import sys
import threading
from typing import Self

import click

_BAR_WIDTH = 20


def write(text: str) -> None:
    """Print text that may be styled. A reader that has gone away is not an error."""
    colour = False if os.environ.get("NO_COLOR") or os.environ.get("TERM") == "dumb" else None
    try:
        click.echo(text, sys.stdout, nl=False, color=colour)
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


class ProgressBar:
    """One line on standard error that rewrites itself, and is gone at the end.

    Written by hand because importing a library's would cost a third of a small run.
    """

    def __init__(self) -> None:
        self._is_shown = sys.stderr.isatty() and os.environ.get("TERM") != "dumb"
        self._lock = threading.Lock()
        self._width = 0

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self._draw("")
        self._is_shown = False

    def show(self, fraction: float, label: str) -> None:
        filled = int(fraction * _BAR_WIDTH)
        self._draw(f"[{'#' * filled:.<{_BAR_WIDTH}}] {label}")

    def _draw(self, line: str) -> None:
        if self._is_shown:
            line = line[: shutil.get_terminal_size().columns - 1]
            with self._lock:
                click.echo(f"\r{line:<{self._width}}\r", nl=False, err=True)
                self._width = len(line)
