"""Why a check lost its points when the student's code gave no answer at all."""

from __future__ import annotations

from enum import StrEnum

from grader.model.results import CheckResult, ExerciseResult
from grader.model.statuses import Status


class Cause(StrEnum):
    """What kept the code from answering. The values are the words that the instructor reads."""

    SYNTAX_ERROR = "syntax error"
    STOPS_ON_IMPORT = "stops on import"
    MISSING_NAME = "missing function or name"
    TIMEOUT = "timeout"
    CRASH = "crash or broken limit"


def cause_of_failure(check: CheckResult, result: ExerciseResult) -> Cause | None:
    """Return None if the code answered, whether with a value or with an exception."""
    if check.status == Status.TIMEOUT:
        return Cause.TIMEOUT
    if check.status == Status.MISSING:
        return Cause.MISSING_NAME
    if check.status != Status.ERROR or check.got:
        return None
    # A problem on import is a note of the exercise, and a check that it stops repeats that note.
    # Only a syntax error has nothing to add, as no line has run.
    if check.message in result.notes:
        return Cause.SYNTAX_ERROR
    is_on_import = any(note in check.message for note in result.notes)
    return Cause.STOPS_ON_IMPORT if is_on_import else Cause.CRASH
