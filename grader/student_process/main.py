"""The life of the student's process, from its pipes to its end."""

from __future__ import annotations

import _thread
import faulthandler
import os
import sys
from contextlib import suppress
from typing import NoReturn

from grader.model.limits import MESSAGE_BYTES
from grader.student_process.student_end import StudentEnd
from grader.util.channel import Channel

# Endless recursion then ends as an error, long before memory or time run out.
_DEEPEST_RECURSION = 120_000
# The usual 8 MiB a thread would use up the memory limit with some sixty threads.
_THREAD_STACK_BYTES = 2 * 1024 * 1024


def live(requests: int, replies: int, lifeline: int, stack_dump: int, code: str) -> NoReturn:
    """Serve the trusted process until it lets go of the lifeline."""
    try:
        nothing = os.open(os.devnull, os.O_RDWR)
        for standard in (0, 1, 2):
            os.dup2(nothing, standard)
        end = StudentEnd(Channel(requests, replies, limit=MESSAGE_BYTES), code)
        faulthandler.enable(stack_dump)
        with suppress(ValueError, RuntimeError):
            _thread.stack_size(_THREAD_STACK_BYTES)
        _thread.start_new_thread(_await_the_end, (end, lifeline, stack_dump))
        set_limit = sys.setrecursionlimit
        sys.setrecursionlimit = lambda limit, /: set_limit(min(limit, _DEEPEST_RECURSION))
        end.serve()
    finally:
        os._exit(70)


def spawned(stack_dump: str, code: str) -> NoReturn:
    """Start as a new interpreter, whose three standard streams are the pipes."""
    live(os.dup(0), os.dup(1), os.dup(2), os.open(stack_dump, os.O_WRONLY), code)


def _await_the_end(end: StudentEnd, lifeline: int, stack_dump: int) -> None:
    """Say where the student's code is, and exit. A thread can, even if signals are ignored."""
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
