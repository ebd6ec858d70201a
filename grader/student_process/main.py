"""The life of the student's process, from its pipes to its end."""

from __future__ import annotations

import _thread
import faulthandler
import os
import sys
from contextlib import suppress
from typing import NoReturn

from grader.remote.conversation import MESSAGE_BYTES
from grader.student_process.student_end import Guest
from grader.util.channel import Channel

# Endless recursion then ends as an error, long before memory or time run out.
_DEEPEST_RECURSION = 120_000
# The usual 8 MiB a thread would use up the memory limit with some sixty threads.
_THREAD_STACK_BYTES = 2 * 1024 * 1024


def live(requests: int, replies: int, lifeline: int, last_words: int, code: str) -> NoReturn:
    """Serve the trusted process until it lets go of the lifeline."""
    try:
        nothing = os.open(os.devnull, os.O_RDWR)
        for standard in (0, 1, 2):
            os.dup2(nothing, standard)
        guest = Guest(Channel(requests, replies, limit=MESSAGE_BYTES), code)
        faulthandler.enable(last_words)
        with suppress(ValueError, RuntimeError):
            _thread.stack_size(_THREAD_STACK_BYTES)
        _thread.start_new_thread(_await_the_end, (guest, lifeline, last_words))
        set_limit = sys.setrecursionlimit
        sys.setrecursionlimit = lambda limit, /: set_limit(min(limit, _DEEPEST_RECURSION))
        guest.serve()
    finally:
        os._exit(70)


def spawned(last_words: str, code: str) -> NoReturn:
    """Start as a new interpreter, whose three standard streams are the pipes."""
    live(os.dup(0), os.dup(1), os.dup(2), os.open(last_words, os.O_WRONLY), code)


def _await_the_end(guest: Guest, lifeline: int, last_words: int) -> None:
    """Say where the student's code is, and exit. A thread can, even if signals are ignored."""
    write, leave = os.write, os._exit
    try:
        os.read(lifeline, 1)
    except OSError:
        return
    try:
        write(last_words, b"position %d\n" % guest.position)
        faulthandler.dump_traceback(last_words)
        guest.streams.flush()
    finally:
        leave(71)
