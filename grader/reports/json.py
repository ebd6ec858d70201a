"""The JSON report."""

import msgspec

from grader.model.results import Report
from grader.reports.services import as_json


def render(report: Report) -> str:
    return as_json(msgspec.to_builtins(report))
