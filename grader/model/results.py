"""What grading gives: plain data, of which every report is a function. This is the JSON report."""

from __future__ import annotations

from fractions import Fraction

from msgspec import Struct

FORMAT = 1


class Picture(Struct, frozen=True):
    caption: str
    text: str
    svg: str | None = None


class CheckResult(Struct, frozen=True, kw_only=True):
    id: str
    title: str
    hidden: bool
    status: str  # passed, failed, error, timeout, blocked, missing or fault
    score: float
    max_score: float
    message: str = ""  # the whole explanation; the next three repeat its parts
    output: str = ""
    call: str | None = None
    expected: str | None = None
    got: str | None = None
    file: str | None = None  # relative to the submission
    line: int | None = None
    advice: str | None = None
    pictures: list[Picture] = []


class ExerciseResult(Struct, frozen=True, kw_only=True):
    name: str
    title: str
    status: str  # passed, failed, missing or fault
    score: float
    max_score: float
    started: bool = True  # False while the student's files are the untouched stubs
    held_out: bool = False  # did its checks draw held-out seeds?
    files: list[str] = []  # those that were graded, relative to the submission
    notes: list[str] = []
    metrics: dict[str, float] = {}
    checks: list[CheckResult] = []


class Report(Struct, frozen=True, kw_only=True):
    format: int = FORMAT
    grader_version: str
    score: float
    max_score: float
    isolation: str  # sandbox or process
    secret: str  # practice or private
    scope: str  # all or visible
    exercises: list[ExerciseResult]

    @property
    def has_fault(self) -> bool:
        return any(exercise.status == "fault" for exercise in self.exercises)

    def reaches(self, percent: float) -> bool:
        return exact(self.score) * 100 >= exact(percent) * exact(self.max_score)


def exact(number: float) -> Fraction:
    """Read a number as it was written, so that 0.1 + 0.2 is 0.3."""
    return Fraction(repr(number))


def total(numbers: list[float]) -> float:
    return tidy(sum(map(exact, numbers), Fraction()))


def tidy(number: Fraction) -> float:
    return int(number) if number.denominator == 1 else float(number)


def show_score(score: float, max_score: float) -> str:
    """Write "6.67/10". Anything short of full marks is never rounded up to them."""
    shown, most = round(score, 2), round(max_score, 2)
    if score < max_score and shown >= most:
        shown = max(round(most - 0.01, 2), 0)
    return f"{shown:.10g}/{most:.10g}"
