"""The events of `grade watch`, and the threads that listen for saved files and pressed keys."""

from __future__ import annotations

import os
import re
import signal
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from grader.model.course import Exercise
from grader.model.explanations import Explanation
from grader.model.results import ExerciseResult
from grader.model.sources import Sources


class Attempt(NamedTuple):
    """One saved version of the student's files for an exercise."""

    exercise: Exercise
    sources: Sources


class Pressed(NamedTuple):
    """The student pressed a key."""

    key: str  # a lower-case character, or a name from `_KEY_NAMES`


class Saved(NamedTuple):
    """These files changed on the disk."""

    paths: frozenset[str]


class ResultReady(NamedTuple):
    """An attempt has a result. This event comes a second time if advice is found later."""

    attempt: Attempt
    result: ExerciseResult


class Explained(NamedTuple):
    """The explanation that the student asked for is ready."""

    attempt: Attempt
    explanation: Explanation


class Crashed(NamedTuple):
    """A background thread raised an exception, which the loop must raise again."""

    error: BaseException


WatchEvent = Pressed | Saved | ResultReady | Explained | Crashed
Post = Callable[[WatchEvent], None]

_KEY = re.compile(r"\x1b[\[O][0-9;]*[~A-Za-z]|[\x00\xe0].|.", re.DOTALL)
_KEY_NAMES = {
    **dict.fromkeys(("\x1b[A", "\x1bOA", "\xe0H", "\x00H"), "up"),
    **dict.fromkeys(("\x1b[B", "\x1bOB", "\xe0P", "\x00P"), "down"),
    **dict.fromkeys(("\x1b[5~", "\xe0I", "\x00I"), "page up"),
    **dict.fromkeys(("\x1b[6~", "\xe0Q", "\x00Q"), "page down"),
    **dict.fromkeys("\r\n", "enter"),
    **dict.fromkeys("\x03\x04", "q"),  # Ctrl-C and Ctrl-D
    "\x1b": "escape",
}
# Changes are reported after one quiet step; watchfiles' own 50 ms would double the wait.
_STEP_MS = 4
_LONGEST_BURST_MS = 100


@contextmanager
def saves(folders: Sequence[Path], post: Post) -> Iterator[None]:
    """Post an event as soon as a file is saved. The loop also looks, in case a save is missed.

    This watches folders, not files, because many editors save by renaming a new file.
    """
    stop = threading.Event()

    def listen() -> None:
        import watchfiles

        with suppress(OSError, RuntimeError):  # such as the system's limit on watches
            for changes in watchfiles.watch(
                *filter(Path.is_dir, folders),
                watch_filter=None,
                step=_STEP_MS,
                debounce=_LONGEST_BURST_MS,
                stop_event=stop,
                ignore_permission_denied=True,
            ):
                post(Saved(frozenset(path for _, path in changes)))

    thread = threading.Thread(target=listen, daemon=True)
    thread.start()
    try:
        yield
    finally:
        stop.set()
        thread.join()


def split_keys(typed: str) -> list[str]:
    """Split typed text into keys. An arrow or a function key arrives as several characters."""
    return [_KEY_NAMES.get(key, key.lower()) for key in _KEY.findall(typed)]


@contextmanager
def keyboard(post: Post) -> Iterator[None]:
    """Post each key from a terminal without waiting for Enter, or each character from a pipe."""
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
                stack.enter_context(_keys_without_enter())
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
def _keys_without_enter() -> Iterator[None]:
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
