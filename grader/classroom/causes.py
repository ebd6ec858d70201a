"""Why a check lost its points when the student's code gave no answer at all."""

from __future__ import annotations

from enum import StrEnum

from grader.model.results import CheckResult
from grader.model.statuses import ImportFailure, Status


class Cause(StrEnum):
    """What kept the code from answering. The values are the words that the instructor reads."""

    SYNTAX_ERROR = "syntax error"
    STOPS_ON_IMPORT = "stops on import"
    MISSING_NAME = "missing function or name"
    TIMEOUT = "timeout"
    CRASH = "crash or broken limit"


def cause_of_failure(check: CheckResult) -> Cause | None:
    """Return None if the code answered, whether with a value or with an exception."""
    if check.status == Status.TIMEOUT:
        return Cause.TIMEOUT
    if check.status == Status.MISSING:
        return Cause.MISSING_NAME
    if check.import_failure:
        is_syntax = check.import_failure is ImportFailure.SYNTAX
        return Cause.SYNTAX_ERROR if is_syntax else Cause.STOPS_ON_IMPORT
    return Cause.CRASH if check.status == Status.ERROR and not check.got else None
