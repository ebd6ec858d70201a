"""Run a course's checks on students' files, in a pool of host processes."""

from __future__ import annotations

import os
from collections.abc import Generator, Sequence
from functools import cache
from typing import Self

from msgspec.structs import replace

from grader.grading.comparison import Comparison, NotCompared
from grader.grading.examples import Examples
from grader.grading.headstart import HOST
from grader.grading.job import Grading, run_to_the_end
from grader.grading.pool import Cancelled, Pool
from grader.grading.reference import Reference
from grader.grading.scoring import share_of_hidden
from grader.grading.stubs import read_stubs
from grader.model import visibility
from grader.model.course import Course, Exercise, is_hidden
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
    SecondRun,
)
from grader.model.machine import MachineError
from grader.model.outcomes import Check
from grader.model.sources import Sources
from grader.model.statuses import Scope
from grader.util.errors import CourseError
from grader.util.system import CAN_FORK, all_cores, own_cores
from grader.util.terminal import ShowProgress, no_progress


class Engine:
    """Runs one course's checks. Several threads may share it. Use it in a `with` block.

    It keeps the collected checks, so make another engine if the course changes. `private` names
    more folders to hide from students' code, such as a class's submissions. `secret` defaults to
    `GRADER_SECRET`. With `trusts_the_code`, every guarded check gets its second run: also an
    example, and also a hidden check where there is no sandbox.
    """

    def __init__(
        self,
        course: Course,
        *,
        isolation: str = "auto",
        jobs: int | None = None,
        secret: str | None = None,
        private: Sequence[os.PathLike[str]] = (),
        trusts_the_code: bool = False,
        is_for_a_class: bool = False,
    ) -> None:
        course.require_libraries()
        self.course = course
        self.jobs = jobs or all_cores()
        self.secret = os.environ.get("GRADER_SECRET", "") if secret is None else secret
        self._wanted, self._trusts_the_code = isolation, trusts_the_code
        self._examples = cache(Examples)
        setup = HostSetup(
            confine=isolation != "process",
            private=[*visibility.private_folders(course), *map(os.path.abspath, private)],
            readable=visibility.readable_data(course),
            secret=os.fsencode(self.secret),
            has_guarded_checks=any(exercise.has_guarded_checks for exercise in course.exercises),
            expects_second_runs=not all(map(self._only_examples, course.exercises)),
        )
        self._model_answer, self._stubs = cache(_model_answer), cache(read_stubs)
        self._references: dict[Exercise, Reference] = {}
        # Only one process of a host runs at a time. So if there is a host for every core, it is
        # quicker to keep each host on a core of its own.
        cores = own_cores() if is_for_a_class and self.jobs == all_cores() else set()
        self._hosts: Pool[JobEvent] = Pool(HOST, setup, JobEvent, self.jobs, cores)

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
        only: Sequence[str] = (),
        show: ShowProgress = no_progress,
    ) -> Grading:
        """Run the checks. An empty `Sources()` only collects them, which prepares a host."""
        if exercise.is_graded_only_by_hand:
            from grader.grading.source_checks import only_handed_in

            grading = only_handed_in(exercise, sources)
        else:
            options = JobOptions(stop_at_first_failure, tuple(only))
            grading = self._run(exercise, sources, options, show)
            if sources.origins and not grading.fault:
                grading = self._judged(grading, options)
        if exercise.rules and not (grading.fault or only):
            from grader.grading.source_checks import add_rules_check

            add_rules_check(grading, exercise.rules)
        return grading

    def _run(
        self,
        exercise: Exercise,
        sources: Sources,
        options: JobOptions,
        show: ShowProgress = no_progress,
    ) -> Grading:
        return run_to_the_end(exercise, sources, self._events_of, options, show)

    def _judged(self, grading: Grading, options: JobOptions) -> Grading:
        """Compare the first run with a second one, and with what the reference answer does."""
        exercise, sources, plan = grading.exercise, grading.sources, grading.plan
        comparison = self._comparison(exercise, plan)
        second = SecondRun(tuple(plan), self._may_see_secrets)

        def run_plainly(ids: list[str]) -> Grading:
            examples = self._only_examples(exercise)
            if examples and examples.cannot_differ(sources, grading.first_run):
                return Grading(exercise, sources, outcomes={id: grading.outcomes[id] for id in ids})
            return self._run(exercise, sources, JobOptions(only=tuple(ids), second_run=second))

        gives_a_score = not (options.only or options.stop_at_first_failure)
        try:
            comparison.blame_broken_checks(grading)
            if gives_a_score or any(each.credit for each in grading.outcomes.values()):
                comparison.judge(grading, run_plainly)
        except (MachineError, CourseError) as error:  # what the reference does is not known
            grading = Grading(exercise, sources, grading.checks, fault=str(error))
            grading.is_machine_fault = isinstance(error, MachineError)
        return grading

    def not_compared(self, grading: Grading) -> dict[NotCompared, list[str]]:
        """Name the tests whose guarded result stands alone, for everybody."""
        return self._comparison(grading.exercise, grading.plan).not_compared(grading)

    def plan_to_store(self, exercise: Exercise, scope: Scope) -> DirectPlan:
        """Return what a copy without the answers needs. Raises if the checks do not load."""
        planned = self._collect(exercise)
        plan = planned.direct or DirectPlan(checks=[])
        plan.checks = [each for each in plan.checks if scope == "all" or not is_hidden(each.id)]
        if scope == "visible":
            plan.hidden_share = share_of_hidden(planned.checks)
        if checks := [each for each in planned.checks if scope == "all" or not each.hidden]:
            plan.reference = Reference(exercise, checks, self._run).record()
        return plan

    def cancel(self) -> None:
        """Stop whatever is being graded now. Each such call of `grade` raises Cancelled."""
        self._hosts.cancel()

    def close(self) -> None:
        self._hosts.close()

    def _comparison(self, exercise: Exercise, plan: list[Check]) -> Comparison:
        reference = Reference(exercise, plan, self._run, self._only_examples(exercise))
        return Comparison(self._references.setdefault(exercise, reference), self._may_see_secrets)

    def _only_examples(self, exercise: Exercise) -> Examples | None:
        """Return None unless the shortcuts for examples apply to this exercise."""
        examples = self._examples(exercise)
        return examples if not self._trusts_the_code and examples.are_all else None

    @property
    def _may_see_secrets(self) -> bool:
        return self._trusts_the_code or self.isolation == "sandbox"

    def _collect(self, exercise: Exercise) -> Planned:
        for event in list(self._events_of(Job(exercise, None))):
            if isinstance(event, Planned):
                return event
            if isinstance(event, Broken):
                raise (MachineError if event.is_machine_fault else CourseError)(event.message)
        raise CourseError(f"{exercise.folder}: the process ended while loading the checks.")

    def _events_of(self, job: Job) -> Generator[JobEvent]:
        """Give the job to a host, and yield its events. `Ended` is the last."""
        exercise, is_second = job.exercise, job.options.second_run is not None
        job = replace(job, stubs=self._stubs(exercise))
        if exercise.direct or is_second:
            job = replace(job, model_answer=self._model_answer(exercise))
        if not is_second and self._only_examples(exercise):
            job = replace(job, has_only_examples=True)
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
    from grader.grading import answers

    return (answers.reference if exercise.solution.is_dir() else answers.stub)(exercise).sources
