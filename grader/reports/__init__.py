"""Reports: each is a function from a `Report` to text."""

from __future__ import annotations

import importlib
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from grader.results import Report

# Each is a module here with `render(report) -> str`, imported only when it is asked for.
FORMATS = ("text", "json", "html", "junit", "github", "gradescope", "classroom50")


def render(format: str, report: Report) -> str:
    text: str = importlib.import_module(f"grader.reports.{format}").render(report)
    return text
