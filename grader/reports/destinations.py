"""Where each report goes: `--report FORMAT[:PATH]`."""

from __future__ import annotations

import importlib
import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from types import ModuleType
from typing import NamedTuple

from grader import reports
from grader.model.results import Report
from grader.reports.remarks import who_is_at_fault
from grader.util import terminal
from grader.util.errors import GraderError, UsageError, nearest

# These formats can say "not graded". For the others, a stopped run writes no report.
_CAN_SAY_STOPPED = ("junit", "github", "gradescope", "prairielearn")
_NEVER_REPORTS = (".py", ".ipynb", ".zip", ".toml")


class Destination(NamedTuple):
    """A report format, and where that report goes."""

    format: str
    path: Path | None  # None is standard output


def parse_destinations(wanted: Sequence[str]) -> list[Destination]:
    """Read the `--report` options. Add the text report if nothing else uses standard output."""
    destinations = list(dict.fromkeys(map(_parse, wanted)))
    places = [path and os.path.abspath(path) for _, path in destinations]
    for index, place in enumerate(places):
        if place in places[:index]:
            raise UsageError(
                f"Two reports would both go to {place or 'standard output'}. Give each its own "
                "file, as in --report json:report.json."
            )
    if all(places):
        destinations.append(Destination("text", None))
    return destinations


@contextmanager
def reporting_a_stop(destinations: Sequence[Destination]) -> Iterator[None]:
    """Remove old reports, and write "not graded" ones if the code inside this block raises.

    So nobody can mistake the report of an earlier run for the report of this one.
    """
    for _, path in destinations:
        if path:
            _discard(path)
    try:
        if any(format == "gradescope" for format, _ in destinations):
            _module("gradescope").hidden_visibility()  # a bad setting is found before the work
        yield
    except Exception as error:
        cause = str(error) if isinstance(error, GraderError) else f"The grader failed: {error!r}"

        def render(format: str, path: Path | None) -> str:
            if format == "github":
                with suppress(OSError):
                    _module("github_step").publish_stopped(cause)
            return _module(format).render_stopped(cause) if format in _CAN_SAY_STOPPED else ""

        _write_all(destinations, render)
        raise


def deliver(
    report: Report,
    destinations: Sequence[Destination],
    submission: Path,
    has_passed: bool,
    prints: bool = False,
) -> None:
    """Write every report that can be written. Then raise an error if any could not be."""

    def render(format: str, path: Path | None) -> str:
        module = _module(format)
        if format == "classroom50":
            _warn_for_classroom50(report, module.unset_variables())
        if format == "github":
            return str(module.render(report, submission))
        if format == "text":
            return str((module.render if path else module.render_in_colour)(report, prints))
        return str(module.render(report))

    failures = _write_all(destinations, render)
    if any(format == "github" for format, _ in destinations):
        try:
            _module("github_step").publish(report, has_passed)
        except OSError as error:
            failures.append(_cannot_write(error.filename, error))
    if failures:
        raise UsageError(f"{failures[0]} Choose another place.")


def _write_all(
    destinations: Sequence[Destination], render: Callable[[str, Path | None], str]
) -> list[str]:
    """Return the failures. A report that is empty makes no file."""
    failures = []
    for format, path in destinations:
        content = render(format, path)
        if path is None:
            (terminal.write if format == "text" else terminal.write_verbatim)(content)
            continue
        _discard(path)  # again: with no sandbox, the student's code could have put one there
        try:
            if content:
                path.parent.mkdir(parents=True, exist_ok=True)
                path.write_text(content, encoding="utf-8", newline="\n")
        except OSError as error:
            _discard(path)
            failures.append(_cannot_write(path, error))
    return failures


def _discard(path: Path) -> None:
    """Remove a file or a link, which a student may have committed. Leave devices and pipes."""
    is_device = os.path.abspath(path.parent).startswith(("/dev/fd", "/proc/"))
    if is_device or os.path.abspath(path.parent) == "/dev":
        return
    if os.path.islink(path) or os.path.isfile(path):
        try:
            path.unlink()
        except OSError:  # such as a file that is mounted into a container
            with suppress(OSError):
                os.truncate(path, 0)


def _warn_for_classroom50(report: Report, unset: list[str]) -> None:
    if report.has_fault:
        why = who_is_at_fault(report.exercises)
        terminal.say(f"Warning: no classroom50 result is written, because {why}.", err=True)
    elif unset:
        terminal.say(
            "Warning: the classroom50 report has empty fields, because these variables are not "
            f"set: {', '.join(unset)}. Classroom 50's runner normally sets them.",
            err=True,
        )


def _cannot_write(path: object, error: OSError) -> str:
    return f"The report {path} cannot be written ({error.strerror})."


def _module(name: str) -> ModuleType:
    return importlib.import_module(f"grader.reports.{name}")


def _parse(text: str) -> Destination:
    format, _, path = text.partition(":")
    if format not in reports.FORMATS:
        near = nearest(format, reports.FORMATS)
        advice = f"Did you mean {near}?" if near else f"Use one of {', '.join(reports.FORMATS)}."
        raise UsageError(f"There is no report format {format!r}. {advice}")
    if path.lower().endswith(_NEVER_REPORTS):
        raise UsageError(
            f"A report would overwrite somebody's work at {path}. Choose another name."
        )
    return Destination(format, Path(path).expanduser() if path not in ("", "-") else None)
