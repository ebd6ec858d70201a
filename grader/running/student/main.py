"""Set up a new student's process, and end it when the trusted process asks."""

from __future__ import annotations

import _thread
import faulthandler
import os
import sys
from collections.abc import Callable
from contextlib import suppress
from typing import NoReturn

from grader.guarded.student.student_end import StudentEnd
from grader.model.limits import MESSAGE_BYTES
from grader.running.student import own_signals
from grader.sandbox import NOT_SET_UP
from grader.util.channel import Channel

# With this limit, endless recursion raises an error long before memory or time runs out.
_DEEPEST_RECURSION = 120_000
# The usual 8 MiB a thread would use up the memory limit with some sixty threads.
_THREAD_STACK_BYTES = 2 * 1024 * 1024

_make_end: Callable[[Channel, str], StudentEnd] = StudentEnd


def choose_end(name: str) -> None:
    """Use another class than `StudentEnd`, if `name` is not empty. See `Launcher`."""
    global _make_end
    if name:
        from pkgutil import resolve_name

        _make_end = resolve_name(name)()


def serve_checks(
    requests: int,
    replies: int,
    lifeline: int,
    stack_dump: int,
    code: str,
    control: int | None = None,
) -> NoReturn:
    """Answer the trusted process until that process closes the lifeline.

    A failure to set up is reported on `control`, which the student's code never gets.
    """
    try:
        nothing = os.open(os.devnull, os.O_RDWR)
        for standard in (0, 1, 2):
            os.dup2(nothing, standard)
        end = _make_end(Channel(requests, replies, limit=MESSAGE_BYTES), code)
        faulthandler.enable(stack_dump)
        with suppress(ValueError, RuntimeError):
            _thread.stack_size(_THREAD_STACK_BYTES)
        _thread.start_new_thread(_exit_when_asked, (end, lifeline, stack_dump))
        own_signals.install()
        set_limit = sys.setrecursionlimit
        sys.setrecursionlimit = lambda limit, /: set_limit(min(limit, _DEEPEST_RECURSION))
        if control is not None:
            os.close(control)
            control = None
        end.serve()
    finally:
        if control is not None:
            with suppress(OSError):
                os.write(control, NOT_SET_UP)
        os._exit(70)


def spawned(stack_dump: str, code: str, end: str) -> NoReturn:
    """Start as a new interpreter, whose three standard streams are the pipes."""
    choose_end(end)
    with open(stack_dump, "wb") as file:  # `os.open` would change the line ends on Windows
        serve_checks(os.dup(0), os.dup(1), os.dup(2), file.fileno(), code)


def _exit_when_asked(end: StudentEnd, lifeline: int, stack_dump: int) -> None:
    """Wait for the lifeline to close, write the stack dump, and exit.

    This runs in a thread, so it works even if the student's code ignores signals.
    """
    write, leave = os.write, os._exit
    try:
        os.read(lifeline, 1)
    except OSError:
        return
    try:
        write(stack_dump, b"position %d\n" % end.position)
        faulthandler.dump_traceback(stack_dump)
        end.streams.flush()
    finally:
        leave(71)
