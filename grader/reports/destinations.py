"""Where each report goes: `--report FORMAT[:PATH]`."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from grader import reports, terminal
from grader.errors import UsageError, nearest
from grader.results import Report


class Destination(NamedTuple):
    format: str
    path: Path | None  # None is standard output


def parse_destinations(wanted: Sequence[str]) -> list[Destination]:
    """The text report takes standard output unless another does."""
    destinations = list(dict.fromkeys(map(_parse, wanted)))
    for index, (_, path) in enumerate(destinations):
        if path in (earlier.path for earlier in destinations[:index]):
            raise UsageError(
                f"Two reports would both go to {path or 'standard output'}. Give each its own "
                "file, as in --report json:report.json."
            )
    if all(destination.path for destination in destinations):
        destinations.append(Destination("text", None))
    return destinations


def deliver(report: Report, destinations: Sequence[Destination]) -> None:
    """Write every report that can be written; then raise for the first that could not."""
    failures = []
    for format, path in destinations:
        if path is None and format == "text":
            from grader.reports.text import render_in_colour

            terminal.write(render_in_colour(report))
        elif path is None:
            terminal.write(reports.render(format, report))
        else:
            try:
                path.parent.mkdir(parents=True, exist_ok=True)
                path.write_text(reports.render(format, report), encoding="utf-8", newline="\n")
            except OSError as error:
                failures.append(f"The report {path} cannot be written ({error.strerror}).")
    if failures:
        raise UsageError(f"{failures[0]} Choose another place.")


def _parse(text: str) -> Destination:
    format, _, path = text.partition(":")
    if format not in reports.FORMATS:
        near = nearest(format, reports.FORMATS)
        advice = f"Did you mean {near}?" if near else f"Use one of {', '.join(reports.FORMATS)}."
        raise UsageError(f"There is no report format {format!r}. {advice}")
    if path.lower().endswith((".py", ".ipynb")):
        raise UsageError(f"A report would overwrite code at {path}. Choose another name.")
    return Destination(format, Path(path).expanduser() if path not in ("", "-") else None)
