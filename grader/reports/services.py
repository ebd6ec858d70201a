"""What the reports for CI and grading services have in common."""

from __future__ import annotations

import json

import msgspec

from grader.model.results import CheckResult, ExerciseResult
from grader.model.statuses import Status
from grader.util.text import defuse, printable, shorten

NO_VERDICT = "There is no score, and that is no verdict on the submission."


def as_json(data: object) -> str:
    """ASCII, never NaN, and free of "##[", which a GitHub runner obeys anywhere in a line."""
    try:  # `json` is several times slower when it indents
        text = msgspec.json.format(json.dumps(data, allow_nan=False), indent=2)
    except msgspec.DecodeError:  # a lone surrogate
        text = json.dumps(data, allow_nan=False, indent=2)
    return defuse(text, lambda character: f"\\u{ord(character):04x}") + "\n"


def explanation(check: CheckResult, most: int = 8_000) -> str:
    """Return all that is known of a check as plain text, of about `most` characters at most."""
    parts = [shorten(printable(check.message), most // 2)]
    if check.advice:
        parts.append(f"Advice: {check.advice}")
    parts += [f"{picture.caption}\n{picture.text.rstrip()}" for picture in check.pictures]
    if check.output and check.status != Status.PASSED:
        parts.append(f"It printed:\n{shorten(printable(check.output), most // 3)}")
    return shorten(printable("\n\n".join(filter(None, parts))), most)


def fault_of(exercise: ExerciseResult) -> str:
    """Say why an exercise whose status is "fault" has no score."""
    messages = [check.message for check in exercise.checks if check.status == Status.FAULT]
    return "\n".join(dict.fromkeys(messages or exercise.notes))
