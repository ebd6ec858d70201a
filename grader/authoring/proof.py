"""Prove that a course grades, by grading answers whose results are known in advance.

`grade verify` and `grade release` both use this, on the course itself or on a trial copy.
"""

from __future__ import annotations

import tempfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from grader.grading import answers
from grader.grading.answers import Answer
from grader.grading.engine import Engine
from grader.grading.job import Grading
from grader.grading.scoring import score
from grader.model.course import Course, Exercise
from grader.model.statuses import Status
from grader.util.files import write_files
from grader.util.parallel import threaded_map
from grader.util.terminal import ShowProgress


class Trial(NamedTuple):
    """One known answer, and how it was graded."""

    exercise: Exercise
    answer: Answer
    grading: Grading
    again: Grading | None = None  # a second run, up to the first failure

    @property
    def passes(self) -> bool:
        return not (self.grading.fault or self.grading.failures())

    @property
    def shows_course_fault(self) -> bool:
        return score(self.grading).status == Status.FAULT


def run_trials(
    engine: Engine,
    known: Mapping[Exercise, Sequence[Answer]],
    show: ShowProgress,
    *,
    thorough: bool,
) -> dict[Exercise, list[Trial]]:
    """Grade each exercise's answers, and return the trials in the same order.

    A thorough run grades the reference and the wrong answers twice, to find checks that depend on
    chance. Any other run grades each answer once, and a stub only up to its first failure.
    """

    def run(task: tuple[Exercise, Answer]) -> Trial:
        exercise, answer = task
        stop = answer.kind == "stub" and not thorough
        grading = engine.grade(exercise, answer.sources, stop_at_first_failure=stop)
        if thorough and answer.kind in ("reference", "wrong"):
            again = engine.grade(exercise, answer.sources, stop_at_first_failure=True)
            return Trial(exercise, answer, grading, again)
        return Trial(exercise, answer, grading)

    tasks = [(exercise, answer) for exercise in known for answer in known[exercise]]
    trials: dict[Exercise, list[Trial]] = {exercise: [] for exercise in known}
    for trial in threaded_map(run, tasks, engine.jobs, show, "answers"):
        trials[trial.exercise].append(trial)
    return trials


@contextmanager
def trial_copy(files: Mapping[str, bytes]) -> Iterator[Path]:
    """Yield the root of a temporary course. `files` has paths within its `exercises/`."""
    with tempfile.TemporaryDirectory(prefix="grade-trial-") as temporary:
        root = Path(temporary).resolve()
        write_files(root / "exercises", files)
        yield root


def failures_in_copy(
    engine: Engine, original: Course, show: ShowProgress, *, with_stubs: bool
) -> Iterator[tuple[Trial, str]]:
    """Yield each trial that goes wrong in the engine's course, which is a copy of `original`.

    A reference answer must pass, and a stub must be graded without a course fault. Each trial comes
    with a description, which names the original's files because the copy will soon be deleted.
    """
    copy = engine.course
    known: dict[Exercise, list[Answer]] = {}
    for exercise in copy.exercises:
        known[exercise] = [answers.stub(exercise)] if with_stubs else []
        if (source := original.exercise(exercise.name)).solution.is_dir():
            known[exercise].append(answers.reference(source))
    for trials in run_trials(engine, known, show, thorough=False).values():
        for trial in trials:
            if trial.shows_course_fault if trial.answer.kind == "stub" else not trial.passes:
                details = describe_failures(trial.grading)
                yield trial, details.replace(str(copy.root), str(original.root))


def describe_failures(grading: Grading, most: int = 3) -> str:
    """Explain the first failures in full, whatever `feedback` hides from students."""
    failures = [
        (id, each) for id, each in grading.failures().items() if each.status != Status.BLOCKED
    ]
    lines = [grading.fault or "", *grading.notes, *grading.hidden_notes]
    for id, outcome in failures[:most]:
        lines += [f"{id} ({outcome.status})", *(f"  {x}" for x in outcome.message.splitlines())]
    if failures[most:]:
        lines.append(f"... and {len(failures) - most} more")
    return "\n".join(filter(None, lines))
