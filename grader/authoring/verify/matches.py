"""Play each arena match once, the reference against itself."""

from __future__ import annotations

from collections.abc import Sequence

from grader.authoring.verify.findings import Finding, Verdict
from grader.grading.engine import Engine
from grader.grading.referees import prove_match
from grader.model.matches import match_file
from grader.util.errors import CourseError
from grader.util.terminal import ShowProgress


def try_matches(engine: Engine, verdicts: Sequence[Verdict], show: ShowProgress) -> None:
    chosen = [v for v in verdicts if v.reference_passes and match_file(v.exercise).is_file()]
    for done, verdict in enumerate(chosen):
        show(done / len(chosen), f"{verdict.exercise.name}: the arena match")
        try:
            prove_match(engine.course, verdict.exercise, engine.isolation)
        except CourseError as error:
            verdict.findings.append(Finding(str(error)))
