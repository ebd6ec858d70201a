"""The JSON report, and the JSON writer that other reports share."""

import json

import msgspec

from grader.model.results import Report
from grader.util.text import defuse


def render(report: Report) -> str:
    return as_json(msgspec.to_builtins(report))


def as_json(data: object) -> str:
    """Write JSON in ASCII, without NaN and without any text that a CI runner would obey."""
    try:  # `json` is several times slower when it indents
        text = msgspec.json.format(json.dumps(data, allow_nan=False), indent=2)
    except msgspec.DecodeError:  # a lone surrogate
        text = json.dumps(data, allow_nan=False, indent=2)
    return defuse(text, lambda character: f"\\u{ord(character):04x}") + "\n"
