"""The trusted process that plays one match at a time. It ends when the command's pipe closes."""

from __future__ import annotations

import os
import queue
import threading
import time
from contextlib import suppress
from typing import NoReturn

from grader.model.jobs import Ready
from grader.model.matches import Bot, Failed, Fixture, Setup
from grader.sandbox.launch import Launcher
from grader.util.channel import Channel
from grader.util.errors import CourseError, GraderError

_GRACE_SECONDS = 2


def main() -> NoReturn:
    command = Channel(os.dup(0), os.dup(1), expect=Setup | Bot | Fixture)
    nothing = os.open(os.devnull, os.O_RDWR)
    for standard in (0, 1, 2):  # what the bots print goes nowhere
        os.dup2(nothing, standard)
    launchers: list[Launcher] = []
    try:
        setup = command.receive()
        for _ in range(2):  # a box each, so that neither bot can read the other's code
            launchers.append(Launcher(setup.confine, setup.private, []))
        _serve(command, setup, launchers)
    except BaseException as error:
        cause = (
            str(error)
            if isinstance(error, GraderError)
            else f"A referee failed: {error!r}. `grade doctor` may say why."
        )
        with suppress(OSError):
            command.send(Failed(cause, isinstance(error, CourseError)))
    finally:
        _close(launchers)
        os._exit(0)


def _serve(command: Channel, setup: Setup, launchers: list[Launcher]) -> None:
    from grader.check_process.referee.match import Match

    def listen() -> None:
        with suppress(EOFError, OSError):
            while True:
                requests.put(command.receive())
        requests.put(None)
        _close(launchers)  # which ends the bots, and so a match that waits for one
        time.sleep(_GRACE_SECONDS)
        os._exit(0)

    first, second = (launcher.confinement for launcher in launchers)
    measures, unavailable, leak = second if first.measures and not first.leak else first
    requests: queue.SimpleQueue[Bot | Fixture | None] = queue.SimpleQueue()
    threading.Thread(target=listen, daemon=True).start()
    match = Match(setup.exercise, launchers)
    command.send(Ready(list(measures), unavailable, leak))
    while request := requests.get():
        command.send(match.try_import(request) if isinstance(request, Bot) else match.play(request))


def _close(launchers: list[Launcher]) -> None:
    for launcher in launchers:
        with suppress(OSError):
            launcher.close()
