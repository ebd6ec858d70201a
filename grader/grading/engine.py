"""A pool of checking processes for one course. Any thread may ask it to grade."""

from __future__ import annotations

import os
import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Self, TypeVar

import grader
from grader.grading.check_host import Checker
from grader.grading.job import Grading, Progress, follow
from grader.model.course import Course, Exercise
from grader.model.jobs import Event, Job, Ready, Setup
from grader.model.results import ExerciseResult, Report, total
from grader.model.sources import Sources
from grader.util.errors import GraderError, UsageError
from grader.util.system import CAN_FORK

T = TypeVar("T")
R = TypeVar("R")


class Cancelled(Exception):
    """The engine was closed, or `cancel` was called, while this was being graded."""


def all_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


class Engine:
    """Use it in a `with` block. It keeps collected checks, so make another if the course changes.

    `private` names more folders to hide from students' code, such as a class's submissions.
    `secret` defaults to `GRADER_SECRET`.
    """

    def __init__(
        self,
        course: Course,
        *,
        isolation: str = "auto",
        jobs: int | None = None,
        secret: str | None = None,
        private: Sequence[os.PathLike[str]] = (),
    ) -> None:
        course.require_libraries()
        self.course = course
        self.jobs = jobs or all_cores()
        self.secret = os.environ.get("GRADER_SECRET", "") if secret is None else secret
        self._wanted = isolation
        self._setup = Setup(
            confine=isolation != "process",
            private=[*course.private_folders(), *map(os.path.abspath, private)],
            readable=course.public_data(),
            secret=os.fsencode(self.secret),
        )
        self._guard = threading.Lock()
        self._slots = threading.Semaphore(self.jobs)
        self._idle = [Checker(self._setup)]
        self._busy: set[Checker] = set()
        self._cancelled: set[Checker] = set()
        self._is_closed = False
        self._ready: Ready | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    @property
    def confinement(self) -> Ready:
        """What the sandbox consists of here, or why there is none."""
        if self._ready is None:
            with self._checker(None) as checker:
                self._ready = checker.ready()
        return self._ready

    @property
    def isolation(self) -> str:
        """Return "sandbox" or "process". Raises if the sandbox leaks, or is required and absent."""
        ready = self.confinement
        if ready.leak:
            raise GraderError(
                f"The sandbox failed its self-test: a confined process could {ready.leak}. Nothing "
                "was graded. Move the course out of Python's library folders, or pass "
                "--isolation process to grade without protection."
            )
        if self._wanted == "sandbox" and not ready.measures:
            raise UsageError(
                f"There is no sandbox here: {ready.unavailable}. `grade doctor` says more; "
                "--isolation process grades without one."
            )
        return "sandbox" if ready.measures else "process"

    def grade(
        self,
        exercise: Exercise,
        sources: Sources,
        *,
        stop_at_first_failure: bool = False,
        progress: Progress | None = None,
    ) -> Grading:
        """Run the checks. With empty `Sources()` this only collects them, which also warms up."""
        return follow(exercise, sources, self._do, stop_at_first_failure, progress)

    def map(self, function: Callable[[T], R], items: Iterable[T]) -> Iterator[R]:
        """Like `map`, on `jobs` threads; `function` is expected to call `grade`."""
        items = list(items)
        if min(self.jobs, len(items)) <= 1:
            yield from map(function, items)
            return
        from concurrent.futures import ThreadPoolExecutor

        pool = ThreadPoolExecutor(self.jobs)
        try:
            yield from pool.map(function, items)
        finally:
            pool.shutdown(wait=False, cancel_futures=True)

    def report(self, exercises: list[ExerciseResult]) -> Report:
        return Report(
            grader_version=grader.__version__,
            score=total([exercise.score for exercise in exercises]),
            max_score=total([exercise.max_score for exercise in exercises]),
            isolation=self.isolation,
            secret="private" if self.secret else "practice",
            scope=self.course.scope,
            exercises=exercises,
        )

    def cancel(self) -> None:
        """Stop whatever is being graded now: each `grade` that is under way raises Cancelled."""
        with self._guard:
            self._cancelled |= self._busy
            for checker in self._busy:
                checker.stop()

    def close(self) -> None:
        with self._guard:
            self._is_closed = True
            idle, self._idle = self._idle, []
        self.cancel()
        for checker in idle:
            checker.stop()
        for checker in idle:
            checker.wait()
        for _ in range(self.jobs):  # each busy one is cleaned up by the thread that has it
            self._slots.acquire(timeout=5)
        self._slots.release(self.jobs)

    def _do(self, job: Job) -> Iterator[Event]:
        with self._checker(job.exercise) as checker:
            self._ready = checker.ready()
            _ = self.isolation
            for event in checker.do(job):
                if checker in self._cancelled:
                    raise Cancelled
                yield event

    @contextmanager
    def _checker(self, exercise: Exercise | None) -> Iterator[Checker]:
        with self._slots:
            with self._guard:
                if self._is_closed:
                    raise Cancelled
                self._idle.sort(key=lambda idle: idle.exercise == exercise)
                checker = self._idle.pop() if self._idle else Checker(self._setup)
                self._busy.add(checker)
            try:
                if not CAN_FORK and exercise and checker.exercise not in (None, exercise):
                    checker = self._replace(checker)  # it can hold only one exercise's checks
                yield checker
            except BaseException:
                checker.stop()
                if checker in self._cancelled:
                    raise Cancelled from None
                raise
            finally:
                self._give_back(checker)

    def _replace(self, checker: Checker) -> Checker:
        checker.stop()
        self._give_back(checker)
        with self._guard:
            fresh = Checker(self._setup)
            self._busy.add(fresh)
        return fresh

    def _give_back(self, checker: Checker) -> None:
        with self._guard:
            self._busy.discard(checker)
            self._cancelled.discard(checker)
            if not (checker.is_spent or self._is_closed):
                self._idle.append(checker)
                return
        checker.stop()
        checker.wait()
