"""Count how a class did, one student at a time, so that results do not stay in memory."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from grader.classroom.attention import Case, Concern
from grader.model.course import Exercise
from grader.model.results import ExerciseResult
from grader.model.statuses import Status
from grader.submissions.students import Student


@dataclass
class PassRate:
    """How many students passed one check."""

    title: str
    hidden: bool
    passed: int = 0
    tried: int = 0


class Mistake(NamedTuple):
    """A known wrong answer, identified by its advice."""

    exercise: str
    advice: str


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
    checks: dict[str, PassRate] = field(default_factory=dict)
    metrics: dict[str, list[Measurement]] = field(default_factory=dict)


class Tally:
    """The class's figures for all exercises, which the dashboard shows."""

    def __init__(self, exercises: Sequence[Exercise]) -> None:
        self.exercises = {exercise.name: ExerciseTally(exercise) for exercise in exercises}
        self.mistakes: dict[Mistake, list[Student]] = {}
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
        self, student: Student, results: Sequence[ExerciseResult], concerns: Mapping[Concern, str]
    ) -> None:
        for concern, detail in concerns.items():
            self._cases[concern].append(Case(student, detail))
        for tally, result in zip(self.exercises.values(), results, strict=True):
            self.held_out |= result.held_out
            if result.status in (Status.MISSING, Status.FAULT):
                continue  # these say nothing of how hard a check is
            tally.attempts += 1
            for check in result.checks:
                if check.id not in tally.checks:
                    tally.checks[check.id] = PassRate(check.title, check.hidden)
                rate = tally.checks[check.id]
                rate.tried += 1
                rate.passed += check.status == Status.PASSED
            for advice in {check.advice for check in result.checks if check.advice}:
                self.mistakes.setdefault(Mistake(result.name, advice), []).append(student)
            for name, value in result.metrics.items():
                measurement = Measurement(value, student, result.score, result.max_score)
                tally.metrics.setdefault(name, []).append(measurement)
