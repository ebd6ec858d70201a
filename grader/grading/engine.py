"""Run a course's checks on students' files, in a pool of host processes."""

from __future__ import annotations

import os
from collections.abc import Generator, Sequence
from functools import cache
from typing import Self

from msgspec.structs import replace

from grader.grading.headstart import HOST
from grader.grading.job import Grading, run_to_the_end
from grader.grading.pool import Cancelled, Pool
from grader.model import visibility
from grader.model.course import Course, Exercise
from grader.model.isolation import Confinement
from grader.model.jobs import (
    Broken,
    DirectPlan,
    Ended,
    HostSetup,
    Job,
    JobEvent,
    JobOptions,
    Planned,
)
from grader.model.machine import MachineError
from grader.model.sources import Sources
from grader.util.errors import CourseError
from grader.util.system import CAN_FORK, all_cores
from grader.util.terminal import ShowProgress, no_progress


class Engine:
    """Runs one course's checks. Several threads may share it. Use it in a `with` block.

    It keeps the collected checks, so make another engine if the course changes. `private` names
    more folders to hide from students' code, such as a class's submissions. `secret` defaults to
    `GRADER_SECRET`.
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
        setup = HostSetup(
            confine=isolation != "process",
            private=[*visibility.private_folders(course), *map(os.path.abspath, private)],
            readable=visibility.readable_data(course),
            secret=os.fsencode(self.secret),
            has_direct_checks=any(exercise.direct for exercise in course.exercises),
            has_guarded_checks=any(exercise.has_guarded_checks for exercise in course.exercises),
        )
        self._model_answer = cache(_model_answer)
        self._unfair_checks: dict[Exercise, dict[str, bool]] = {}
        self._hosts: Pool[JobEvent] = Pool(HOST, setup, JobEvent, self.jobs)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    @property
    def confinement(self) -> Confinement:
        return self._hosts.confinement

    @property
    def isolation(self) -> str:
        """Return "sandbox" or "process". Raises if the wanted isolation is not available."""
        return self.confinement.require(self._wanted)

    def grade(
        self,
        exercise: Exercise,
        sources: Sources,
        *,
        stop_at_first_failure: bool = False,
        as_plain_pytest: bool = False,
        only: Sequence[str] = (),
        show: ShowProgress = no_progress,
    ) -> Grading:
        """Run the checks. An empty `Sources()` only collects them, which prepares a host."""
        if exercise.is_graded_only_by_hand:
            from grader.grading.source_checks import only_handed_in

            grading = only_handed_in(exercise, sources)
        else:
            options = JobOptions(stop_at_first_failure, as_plain_pytest, tuple(only))
            grading = run_to_the_end(exercise, sources, self._events_of, options, show)
        if any(each.met_the_boundary or each.used_objects for each in grading.failures().values()):
            from grader.grading import refusals  # not needed while only plain values cross

            def grade_again(other: Sources, ids: list[str], is_plain: bool) -> Grading:
                only = JobOptions(as_plain_pytest=is_plain, only=tuple(ids))
                return run_to_the_end(exercise, other, self._events_of, only, no_progress)

            refusals.blame_unfair_checks(grading, grade_again)
            if not (only or stop_at_first_failure):  # those runs give nobody a score
                known = self._unfair_checks.setdefault(exercise, {})
                refusals.blame_unseen_limits(grading, known, grade_again)
        if exercise.rules and not (grading.fault or only):
            from grader.grading.source_checks import add_rules_check

            add_rules_check(grading, exercise.rules)
        return grading

    def direct_plan(self, exercise: Exercise) -> DirectPlan:
        """Collect an exercise's direct checks. Raises if the exercise cannot be collected."""
        for event in list(self._events_of(Job(exercise, None))):
            if isinstance(event, Planned):
                return event.direct or DirectPlan(checks=[])
            if isinstance(event, Broken):
                raise (MachineError if event.is_machine_fault else CourseError)(event.message)
        raise CourseError(f"{exercise.folder}: the process ended while loading the checks.")

    def cancel(self) -> None:
        """Stop whatever is being graded now. Each such call of `grade` raises Cancelled."""
        self._hosts.cancel()

    def close(self) -> None:
        self._hosts.close()

    def _events_of(self, job: Job) -> Generator[JobEvent]:
        """Give the job to a host, and yield its events. `Ended` is the last."""
        if job.exercise.direct or job.options.as_plain_pytest:
            job = replace(job, model_answer=self._model_answer(job.exercise))
        with self._hosts.borrow(job.topic) as host:
            host.ready().require(self._wanted)
            host.is_spent |= not CAN_FORK and job.sources is not None
            host.send(job)
            event = None
            while not isinstance(event, Ended):
                if (event := host.receive()) is None:
                    event = Ended(host.how_it_ended())
                if self._hosts.is_cancelled(host):
                    raise Cancelled
                yield event


def _model_answer(exercise: Exercise) -> Sources:
    from grader.grading import answers  # only direct checks need it

    return (answers.reference if exercise.solution.is_dir() else answers.stub)(exercise).sources
