"""Go through a whole plan beside the student's code, where no other process leads the way."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from grader.direct.student.local_job import LocalJob
from grader.grading.stubs import read_stubs
from grader.model.course import Exercise
from grader.model.jobs import Job, JobEvent
from grader.model.outcomes import Check, Outcome
from grader.model.sources import Sources
from grader.running.shared.blame import Answer
from grader.running.shared.output import KeptOutput
from grader.running.shared.plan import renamed_cases
from grader.running.shared.sequence import Tell, run_in_order
from grader.util import chance


def answer_of(exercise: Exercise, sources: Sources) -> Answer:
    expected = {file: stub.kinds for file, stub in read_stubs(exercise).items()}
    limits = exercise.cpu_seconds, exercise.memory_mb
    return Answer(sources, list(exercise.given), expected, *limits, exercise.dialogues)


class PlannedJob(LocalJob):
    """The `sequence.CheckRunner` of a notebook's kernel and of the browser."""

    can_go_on = True

    def run_plan(self, job: Job, plan: list[Check], emit: Callable[[JobEvent], None]) -> None:
        """Call this once the files are collected."""
        self._renamed = renamed_cases([check.id for check in plan], self.runner.ids())
        run_in_order(job, plan, lambda id: self, emit)

    @contextmanager
    def working_on(self, job: Job, tell: Tell) -> Iterator[None]:
        yield
        tell([problem.note for problem in self.runner.problems], None)

    def run(self, check: Check, following: Check | None) -> Outcome:
        seed = chance.answer_seed(check.id, is_direct=check.direct)
        return self.run_one(self._id_of(check), self._id_of(following), seed, KeptOutput())

    def leave_out(self, check: Check, following: Check | None) -> None:
        self.runner.leave_out(self._id_of(check), self._id_of(following))

    def _id_of(self, check: Check | None) -> str:
        return self._renamed.get(check.id, check.id) if check else ""
