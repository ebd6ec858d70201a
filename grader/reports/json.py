"""The JSON report."""

import msgspec

from grader.reports.services import as_json
from grader.results import Report


def render(report: Report) -> str:
    return as_json(msgspec.to_builtins(report))
