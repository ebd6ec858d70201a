"""One process that runs checks (`grader.check_process.host`), as the engine sees it."""

from __future__ import annotations

from collections.abc import Iterator

from grader.grading.headstart import HOST
from grader.grading.pool import TrustedProcess
from grader.model.jobs import Ended, Event, Job, Ready, Setup
from grader.util.errors import GraderError
from grader.util.system import CAN_FORK

_NO_START = "The process that runs checks did not start. Try reinstalling kata-grader."


class Checker(TrustedProcess):
    def __init__(self, setup: Setup) -> None:
        super().__init__(HOST, expect=Event)
        self.send(setup)
        self._ready: Ready | None = None
        self.is_spent = False
        self.exercise: object = None  # the last that it was given

    def ready(self) -> Ready:
        """Wait until it can take jobs."""
        if self._ready is None:
            event = self.receive()
            if not isinstance(event, Ready):
                raise GraderError(getattr(event, "message", _NO_START))
            self._ready = event
        return self._ready

    def do(self, job: Job) -> Iterator[Event]:
        """Yield a job's events, of which `Ended` is the last."""
        self.ready()
        self.exercise = job.exercise
        self.is_spent |= not CAN_FORK and job.sources is not None
        self.send(job)
        event = None
        while not isinstance(event, Ended):
            if (event := self.receive()) is None:
                self.stop()
                # Without signals, pytest-timeout ends the whole process with status 1.
                event = Ended("timeout" if self.wait() == 1 else "error")
            yield event

    def stop(self) -> None:
        self.is_spent = True
        super().stop()
