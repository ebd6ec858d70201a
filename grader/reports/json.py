"""The JSON report. It is ASCII, so it is the same on any console."""

import json

import msgspec

from grader.results import Report


def render(report: Report) -> str:
    text = json.dumps(msgspec.to_builtins(report), indent=2)
    return text.replace("##[", "#\\u0023[") + "\n"  # a GitHub runner obeys that anywhere in a line
