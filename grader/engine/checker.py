"""One process that runs checks (`grader.checks.host`), as the engine sees it."""

from __future__ import annotations

import threading
from collections.abc import Iterator
from contextlib import suppress

from grader.channel import Channel, Garbled
from grader.errors import GraderError
from grader.headstart import checking_process
from grader.processes import CAN_FORK
from grader.protocol import Ended, Event, Job, Ready, Setup

_NO_START = "The process that runs checks did not start. Try reinstalling kata-grader."


class Checker:
    """A new interpreter, so that its hash seed is fixed and any thread may start one."""

    def __init__(self, setup: Setup) -> None:
        self._process = checking_process()
        assert self._process.stdin and self._process.stdout
        self._requests, self._events = self._process.stdin, self._process.stdout
        self._channel = Channel(self._events.fileno(), self._requests.fileno(), expect=Event)
        self._channel.send(setup)
        self._sending = threading.Lock()
        self._ready: Ready | None = None
        self.is_spent = False
        self.exercise: object = None  # the last that it was given

    def ready(self) -> Ready:
        """Wait until it can take jobs."""
        if self._ready is None:
            event = self._receive()
            if not isinstance(event, Ready):
                cause = getattr(event, "message", _NO_START)
                raise GraderError(cause)
            self._ready = event
        return self._ready

    def do(self, job: Job) -> Iterator[Event]:
        """Yield a job's events, of which `Ended` is the last."""
        self.ready()
        self.exercise = job.exercise
        self.is_spent |= not CAN_FORK and job.sources is not None
        with self._sending, suppress(OSError):
            if not self._requests.closed:
                self._channel.send(job)
        event = None
        while not isinstance(event, Ended):
            event = self._receive()
            yield event

    def stop(self) -> None:
        """Tell it to clean up and exit, even in the middle of a job. Any thread may call this."""
        self.is_spent = True
        with self._sending, suppress(OSError):
            self._requests.close()

    def wait(self) -> None:
        self._events.close()  # it may be blocked on writing an event
        self._process.wait()

    def _receive(self) -> Event:
        try:
            event: Event = self._channel.receive()
        except (EOFError, Garbled, OSError):
            self.stop()
            # Without signals, pytest-timeout ends the whole process with status 1.
            return Ended("timeout" if self._process.wait() == 1 else "error")
        return event
