"""What the host and the referee have in common: the pipes to `grade`, and how they end."""

from __future__ import annotations

import os
import queue
import threading
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import NoReturn, TypeVar

from grader.model.jobs import Broken
from grader.model.machine import cause_of
from grader.sandbox.launch import Launcher
from grader.util.channel import Channel
from grader.util.errors import CourseError, GraderError

T = TypeVar("T")


class Parent:
    """The `grade` process, as one of its trusted children sees it."""

    def __init__(self, requests: object) -> None:
        self.channel = Channel(os.dup(0), os.dup(1), expect=requests)
        self._launchers: list[Launcher] = []
        _silence(0, 1)

    def serve(self, work: Callable[[Parent], None]) -> NoReturn:
        """Do the work, report whatever stops it, clean up and exit."""
        try:
            work(self)
        except BaseException as error:
            cause = f"A process of the grader failed: {error!r}. `grade doctor` may say why."
            message = str(error) if isinstance(error, GraderError) else cause
            broken = Broken(message, isinstance(error, CourseError))
            if trouble := cause_of(error):
                broken = Broken(trouble, is_machine_fault=True)
            with suppress(OSError):
                self.channel.send(broken)
        finally:
            self._close_launchers()
            os._exit(0)

    def new_launcher(
        self,
        confine: bool,
        private: Sequence[str],
        readable: Sequence[str],
        end: str = "",
        libraries: Sequence[str] = (),
    ) -> Launcher:
        """Return a launcher that is closed when this process ends."""
        self._launchers.append(Launcher(confine, private, readable, end, libraries))
        return self._launchers[-1]

    def say_ready(self, launchers: Sequence[Launcher] = ()) -> None:
        """Report the weakest confinement of these launchers, or of all. Then silence errors."""
        found = [launcher.confinement for launcher in launchers or self._launchers]
        self.channel.send(min(found, key=lambda each: (not each.leak, bool(each.measures))))
        _silence(2)

    def listen(self, requests: queue.SimpleQueue[T | None], grace_seconds: float) -> None:
        """Queue the requests from a thread, which ends this process when the parent has gone.

        The main thread first gets some time to stop, as it could make the folders again.
        """

        def forward() -> None:
            with suppress(EOFError, OSError):
                while True:
                    requests.put(self.channel.receive())
            self._close_launchers()  # this ends the students' code, and so any wait for it
            requests.put(None)
            time.sleep(grace_seconds)
            self._close_launchers()
            os._exit(0)

        threading.Thread(target=forward, daemon=True).start()

    def _close_launchers(self) -> None:
        for launcher in self._launchers:
            with suppress(OSError):
                launcher.close()


def _silence(*descriptors: int) -> None:
    nothing = os.open(os.devnull, os.O_RDWR)
    for descriptor in descriptors:
        os.dup2(nothing, descriptor)
    os.close(nothing)
