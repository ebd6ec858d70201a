"""Count how a class did, one student at a time, so that results do not stay in memory."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from grader.classroom.attention import Case, Concern
from grader.classroom.mistakes import Groups
from grader.model.course import Exercise
from grader.model.results import ExerciseResult
from grader.model.sources import Sources
from grader.model.statuses import Status
from grader.reports.remarks import is_not_started
from grader.submissions.students import Student


@dataclass
class CheckTally:
    """How the class did in one check. A blocked check did not run, so it did not fail."""

    id: str
    title: str
    hidden: bool
    passed: int = 0
    failed: list[Student] = field(default_factory=list)
    blocked: list[Student] = field(default_factory=list)

    @property
    def ran(self) -> int:
        return self.passed + len(self.failed)


class Measurement(NamedTuple):
    """One student's value for a metric, with their score in that exercise."""

    value: float
    student: Student
    score: float
    max_score: float


@dataclass
class ExerciseTally:
    """The class's figures for one exercise."""

    exercise: Exercise
    attempts: int = 0
    checks: dict[str, CheckTally] = field(default_factory=dict)
    metrics: dict[str, list[Measurement]] = field(default_factory=dict)


class Tally:
    """The class's figures for all exercises, which the dashboard shows."""

    def __init__(self, exercises: Sequence[Exercise]) -> None:
        self.exercises = {exercise.name: ExerciseTally(exercise) for exercise in exercises}
        self.mistakes = Groups()
        self.held_out = False
        self._cases: dict[Concern, list[Case]] = {concern: [] for concern in Concern}

    @property
    def concerns(self) -> dict[Concern, list[Case]]:
        """The concerns that some student has, each with its students in order."""
        return {
            concern: sorted(cases, key=lambda case: case.student.label)
            for concern, cases in self._cases.items()
            if cases
        }

    def add(
        self,
        student: Student,
        results: Sequence[ExerciseResult],
        concerns: Mapping[Concern, str],
        sources: Mapping[str, Sources],
    ) -> None:
        for concern, detail in concerns.items():
            self._cases[concern].append(Case(student, detail))
        for tally, result in zip(self.exercises.values(), results, strict=True):
            self.held_out |= result.held_out
            if result.status in (Status.MISSING, Status.FAULT) or is_not_started(result):
                continue  # these say nothing of how hard a check is
            tally.attempts += 1
            for check in result.checks:
                if check.id not in tally.checks:
                    tally.checks[check.id] = CheckTally(check.id, check.title, check.hidden)
                counts = tally.checks[check.id]
                if check.status == Status.PASSED:
                    counts.passed += 1
                elif check.status == Status.BLOCKED:
                    counts.blocked.append(student)
                else:
                    counts.failed.append(student)
            self.mistakes.add(student, result, sources[tally.exercise.name])
            for name, value in result.metrics.items():
                measurement = Measurement(value, student, result.score, result.max_score)
                tally.metrics.setdefault(name, []).append(measurement)
