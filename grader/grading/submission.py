"""Grade one submission on several exercises: intake, then the engine, then scores and advice."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from msgspec.structs import replace

from grader.grading.engine import Engine
from grader.grading.job import Grading, Progress
from grader.grading.scoring import score
from grader.model.course import Exercise
from grader.model.results import ExerciseResult, Report
from grader.model.sources import Sources
from grader.submissions.finding import find_sources
from grader.submissions.submission import Submission
from grader.util.text import printable


def mark_exercise(
    engine: Engine, exercise: Exercise, sources: Sources, progress: Progress | None = None
) -> ExerciseResult:
    return mark_grading(engine, engine.grade(exercise, sources, progress=progress))


def mark_grading(engine: Engine, grading: Grading) -> ExerciseResult:
    return advise(engine, grading, score(grading))


def advise(engine: Engine, grading: Grading, result: ExerciseResult) -> ExerciseResult:
    """Add a known mistake's advice to the first failure. With none to add, return `result`."""
    if result.status != "failed" or not result.started or grading.exercise.feedback == "verdict":
        return result
    from grader.grading.diagnosis import diagnose  # only here, so that a passing run pays nothing

    advice = printable(diagnose(engine, grading))
    if not advice:
        return result
    first = next(iter(grading.failures()))
    checks = [replace(c, advice=advice) if c.id == first else c for c in result.checks]
    return replace(result, checks=checks)


def mark_submission(
    engine: Engine,
    exercises: Sequence[Exercise],
    submission: Submission,
    show_progress: Callable[[float, str], None] | None = None,
) -> Report:
    fractions = {exercise.name: 0.0 for exercise in exercises}

    def progress(exercise: Exercise, done: int, total: int) -> None:
        fractions[exercise.name] = done / total
        if show_progress:
            label = f"{exercise.name}: {done} of {total} checks"
            show_progress(sum(fractions.values()) / len(fractions), label)

    def mark(exercise: Exercise) -> ExerciseResult:
        sources = find_sources(
            submission, exercise, alone=len(exercises) == 1, others=engine.course.exercises
        )
        return mark_exercise(engine, exercise, sources, progress)

    return engine.report(list(engine.map(mark, exercises)))
