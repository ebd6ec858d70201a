"""Read single keys, without Enter, from a terminal on any system; or characters from a pipe."""

from __future__ import annotations

import os
import re
import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress

from grader.workspace.watch.events import Post, Pressed

_KEY = re.compile(r"\x1b[\[O][0-9;]*[~A-Za-z]|[\x00\xe0].|.", re.DOTALL)
_NAMES = {
    **dict.fromkeys(("\x1b[A", "\x1bOA", "\xe0H", "\x00H"), "up"),
    **dict.fromkeys(("\x1b[B", "\x1bOB", "\xe0P", "\x00P"), "down"),
    **dict.fromkeys("\r\n", "enter"),
    **dict.fromkeys("\x03\x04", "q"),  # Ctrl-C and Ctrl-D
    "\x1b": "escape",
}


def split_keys(typed: str) -> list[str]:
    """An arrow or a function key arrives as several characters, none of which is a key itself."""
    return [_NAMES.get(key, key.lower()) for key in _KEY.findall(typed)]


@contextmanager
def keyboard(post: Post) -> Iterator[None]:
    stop = threading.Event()

    def listen() -> None:
        with suppress(OSError):
            for typed in _typing(stop):
                for key in split_keys(typed):
                    post(Pressed(key))

    with ExitStack() as stack:
        stack.callback(stop.set)
        if sys.stdin is not None:
            if sys.stdin.isatty():
                stack.enter_context(_keys_at_once())
            threading.Thread(target=listen, daemon=True).start()
        yield


def _typing(stop: threading.Event) -> Iterator[str]:
    if sys.platform == "win32" and sys.stdin.isatty():
        import msvcrt

        while not stop.wait(0.02):
            while msvcrt.kbhit():
                key = msvcrt.getwch()
                yield key + msvcrt.getwch() if key in "\x00\xe0" else key
    else:
        while data := os.read(sys.stdin.fileno(), 256):
            yield data.decode("ascii", "ignore")


@contextmanager
def _keys_at_once() -> Iterator[None]:
    if sys.platform == "win32":
        yield
    else:
        import termios
        import tty

        before = termios.tcgetattr(sys.stdin)
        tty.setcbreak(sys.stdin, termios.TCSANOW)
        # The shell resets the terminal after Ctrl-Z.
        handler = signal.signal(signal.SIGCONT, lambda *_: tty.setcbreak(sys.stdin))
        try:
            yield
        finally:
            signal.signal(signal.SIGCONT, handler)
            with suppress(termios.error):  # the terminal may have been closed
                termios.tcsetattr(sys.stdin, termios.TCSANOW, before)
