"""The referees, as the command sees them: processes that play matches side by side."""

from __future__ import annotations

import os
import queue
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, ThreadPoolExecutor, wait
from itertools import islice
from typing import Any, Self, TypeVar

from grader.grading.pool import TrustedProcess
from grader.model.course import Course, Exercise
from grader.model.jobs import Ready
from grader.model.matches import Bot, Failed, Fixture, Result, Setup
from grader.util.errors import CourseError, GraderError, UsageError

T = TypeVar("T")
R = TypeVar("R")


class Pool:
    """Use it in a `with` block. `private` names more paths to hide from the bots."""

    def __init__(
        self,
        course: Course,
        exercise: Exercise,
        *,
        isolation: str,
        jobs: int,
        private: Sequence[os.PathLike[str]] = (),
    ) -> None:
        course.require_libraries()
        hidden = [*course.private_folders(), *map(os.path.abspath, private)]
        self._setup = Setup(exercise, isolation != "process", hidden)
        self._jobs = jobs
        self._referees: list[_Referee] = []
        self._idle: queue.SimpleQueue[_Referee] = queue.SimpleQueue()
        self._threads = ThreadPoolExecutor(jobs)

    def __enter__(self) -> Self:
        try:
            self._referees.extend(_Referee(self._setup) for _ in range(self._jobs))
            for referee in self._referees:
                self._require_confinement(referee.receive())
                self._idle.put(referee)
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *error: object) -> None:
        for referee in self._referees:
            referee.stop()
        self._threads.shutdown(cancel_futures=True)
        for referee in self._referees:
            referee.wait()

    def try_import(self, bot: Bot) -> Bot:
        return self._ask(bot)  # type: ignore[no-any-return]

    def play(self, fixture: Fixture) -> Result:
        return self._ask(fixture)  # type: ignore[no-any-return]

    def each(self, function: Callable[[T], R], items: Iterable[T]) -> Iterator[R]:
        """Yield results as they come. Only a few items are taken ahead, however many there are."""
        futures = (self._threads.submit(function, item) for item in items)
        running = set(islice(futures, 2 * self._jobs))
        while running:
            # On Windows, Ctrl-C cannot interrupt a wait that has no timeout.
            done, running = wait(running, timeout=0.5, return_when=FIRST_COMPLETED)
            running |= set(islice(futures, len(done)))
            yield from (future.result() for future in done)

    def _ask(self, request: Bot | Fixture) -> Any:
        referee = self._idle.get()
        try:
            referee.send(request)
            return referee.receive()
        finally:
            self._idle.put(referee)

    def _require_confinement(self, ready: Ready) -> None:
        if ready.leak:
            raise GraderError(
                f"The sandbox failed its self-test: a confined process could {ready.leak}. No "
                "match was played. Move that folder out of Python's library folders."
            )
        if self._setup.confine and not ready.measures:
            raise UsageError(
                f"There is no sandbox here: {ready.unavailable}. Without one, a bot could read its "
                "opponents' code and your files. `grade doctor` says more; to play all the same, "
                "pass --isolation process."
            )


class _Referee(TrustedProcess):
    def __init__(self, setup: Setup) -> None:
        super().__init__("grader.check_process.referee.main", expect=Ready | Bot | Result | Failed)
        self.send(setup)

    def receive(self) -> Any:
        reply = super().receive()
        if reply is None:
            reply = Failed("A referee's process ended in the middle of its work. Run this again.")
        if isinstance(reply, Failed):
            raise (CourseError if reply.is_the_courses else GraderError)(reply.message)
        return reply
