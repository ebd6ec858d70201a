"""The results of grading. These records are the JSON report, and other reports are made of them."""

from __future__ import annotations

from fractions import Fraction
from functools import lru_cache
from typing import Literal

from msgspec import UNSET, Struct, UnsetType

import grader
from grader.model.explanations import Explanation
from grader.model.statuses import ImportFailure, Scope, Status

FORMAT = 1
HANDED_IN_CHECK = "handed-in"  # the only check of an exercise that a person grades alone
UNCOUNTED_POINTS = ".uncounted_points"  # ends a metric that an imported gradescope-utils test adds


class Picture(Struct, frozen=True):
    """A picture that a check attached: `text` for a terminal, and `svg` for a page."""

    caption: str
    text: str
    svg: str | None = None


class CheckResult(Struct, frozen=True, kw_only=True):
    """One check's status, score and explanation, as the student may see them."""

    id: str
    title: str
    hidden: bool
    direct: bool = False  # did it run inside the student's process?
    status: Status
    score: float
    max_score: float
    message: str = ""  # the whole explanation; `call`, `expected` and `got` repeat parts of it
    output: str = ""
    call: str | None = None
    expected: str | None = None
    got: str | None = None
    file: str | None = None  # relative to the submission
    line: int | None = None
    import_failure: ImportFailure | None = None
    cause: str | None = None  # in one sentence, why the check could not reach the code
    advice: str | None = None
    pictures: list[Picture] = []
    # With one of these, `max_score` is 0, and `score` is what the check has earned or cost.
    bonus: float | UnsetType = UNSET
    penalty: float | UnsetType = UNSET

    @property
    def is_only_a_bonus(self) -> bool:
        """Failing such a check costs nothing, and does not fail its exercise."""
        return bool(self.bonus and not self.penalty)

    @property
    def extra_points(self) -> str:
        """Say what a bonus or a penalty did. Return "" for any other check."""
        if self.score < 0:
            return f"costs {round(-self.score, 2):.10g}"
        if self.bonus:
            return f"bonus {show_score(self.score, self.bonus)}"
        return "no penalty" if self.penalty else ""

    def repeats(self, note: str) -> bool:
        """Tell whether the message says all that this note of its exercise says."""
        return note in (self.cause, self.message)


class RubricResult(Struct, frozen=True):
    """What a person gave for one rubric item. An adjustment is an item with a maximum of 0."""

    name: str
    score: float | None  # None until it is reviewed, and while reviewers disagree
    max_score: float
    comments: list[str] = []
    place: str = ""  # the line or the cell that it is about, such as "board.py line 9"


class ExerciseResult(Struct, frozen=True, kw_only=True):
    """One exercise's status and score, with the results of its checks."""

    name: str
    title: str
    status: Status
    score: float
    max_score: float
    fault: Literal["course", "machine"] | None = None  # who is at fault, if the status is "fault"
    started: bool = True  # False while the student's files are the untouched stubs
    held_out: bool = False  # did its checks draw held-out seeds?
    hidden_share: float | None = None  # of the points, if a handout lacks some hidden checks
    files: list[str] = []  # those that were graded, relative to the submission
    notes: list[str] = []
    metrics: dict[str, float] = {}
    lower_is_better: list[str] = []  # the metrics in which the lowest value leads
    checks: list[CheckResult] = []
    rubric: list[RubricResult] = []  # only from `grade class`; the scores above include these
    explanation: Explanation | UnsetType = UNSET  # left out of the JSON unless one was asked for
    max_bonus: float | UnsetType = UNSET  # what bonus checks can add on top of `max_score`

    @property
    def highest_score(self) -> float:
        return total([self.max_score, self.max_bonus or 0])

    @property
    def failures(self) -> list[CheckResult]:
        """The checks that ran and did not pass. The first is the one to fix first."""
        return [c for c in self.checks if c.status not in (Status.PASSED, Status.BLOCKED)]

    @property
    def lacks_explanation(self) -> bool:
        return self.status == Status.FAILED and self.started and not self.explanation

    @property
    def is_known(self) -> bool:
        """Tell whether the score is complete: there is no fault, and no review is awaited."""
        return self.status != Status.FAULT and all(item.score is not None for item in self.rubric)


class Report(Struct, frozen=True, kw_only=True):
    """The results of one submission, and the conditions under which it was graded."""

    format: int = FORMAT
    grader_version: str
    score: float
    max_score: float
    isolation: str  # sandbox or process
    secret: Literal["practice", "private"]
    scope: Scope
    exercises: list[ExerciseResult]

    @classmethod
    def of(cls, results: list[ExerciseResult], isolation: str, secret: str, scope: Scope) -> Report:
        """Add the results up. The report says only whether there is a secret."""
        return cls(
            grader_version=grader.__version__,
            score=total([result.score for result in results]),
            max_score=total([result.max_score for result in results]),
            isolation=isolation,
            secret="private" if secret else "practice",
            scope=scope,
            exercises=results,
        )

    @property
    def has_fault(self) -> bool:
        return any(exercise.status == Status.FAULT for exercise in self.exercises)

    def reaches(self, percent: float) -> bool:
        """For work with no points, the share of the checks that passed decides."""
        if not self.max_score:
            passed = [c.status == Status.PASSED for e in self.exercises for c in due(e.checks)]
            return sum(passed) * 100 >= exact(percent) * len(passed)
        return exact(self.score) * 100 >= exact(percent) * exact(self.max_score)


def due(checks: list[CheckResult]) -> list[CheckResult]:
    """Return the checks that an exercise must pass: all but the bonuses, if there are others."""
    return [check for check in checks if not check.is_only_a_bonus] or checks


@lru_cache(maxsize=1024)  # a class has the same few weights and credits again and again
def exact(number: float) -> Fraction:
    """Read a number as it was written, so that 0.1 + 0.2 is 0.3."""
    return Fraction(repr(number))


def total(numbers: list[float]) -> float:
    return tidy(sum(map(exact, numbers), Fraction()))


def tidy(number: Fraction) -> float:
    """Return an int if the number is whole, so that a report shows 10 and not 10.0."""
    return int(number) if number.denominator == 1 else float(number)


def round_score(score: float, max_score: float) -> float:
    """Round to two decimal places, but never up to the full score."""
    shown, most = round(score, 2), round(max_score, 2)
    return max(round(most - 0.01, 2), 0) if score < max_score and shown >= most else shown


def show_score(score: float, max_score: float) -> str:
    """Write a score as in "6.67/10"."""
    return f"{round_score(score, max_score):.10g}/{round(max_score, 2):.10g}"
