"""The report of `grade verify`: a line for each exercise, and then a list of what to fix."""

from __future__ import annotations

import shutil
import sys
from collections.abc import Iterator, Sequence
from fractions import Fraction
from textwrap import fill

from grader.authoring.verify.findings import Finding, Level, Verification
from grader.grading.scoring import shares
from grader.model.results import exact, show_score
from grader.util.terminal import style
from grader.util.text import plural, printable


def render(verifications: Sequence[Verification]) -> str:
    width = max(len(printable(verification.exercise.name)) for verification in verifications)
    table = "\n".join(_row(verification, width) for verification in verifications)
    found = [(v.exercise.name, finding) for v in verifications for finding in v.findings]
    faults, warnings, notes = (
        [(name, finding) for name, finding in found if finding.level is level]
        for level in (Level.FAULT, Level.WARNING, Level.NOTE)
    )
    if faults:
        total = style(f"Not verified: {plural(len(faults), 'thing')} to fix", "red", bold=True)
    else:
        total = style(f"Verified: {plural(len(verifications), 'exercise')}", "green", bold=True)
    total += f", with {plural(len(warnings), 'warning')}." if warnings else "."
    lists = [
        *_listed("Notes:", notes),
        *_listed("Warnings:", warnings),
        *_listed("To fix:", faults),
    ]
    return "\n\n".join([table, *lists, f"{_direct_share(verifications)}\n{total}\n"])


def _direct_share(verifications: Sequence[Verification]) -> str:
    direct = sum(map(_direct_points, verifications), Fraction())
    points = sum((exact(each.exercise.points) for each in verifications), Fraction())
    shown = show_score(float(direct), float(points))
    return f"{_percent(direct, points)} of the points ({shown}) rest on direct checks."


def _direct_points(verification: Verification) -> Fraction:
    checks = verification.checks
    pairs = zip(checks, shares(checks, verification.exercise.points), strict=True)
    return sum((share for check, share in pairs if check.direct), Fraction())


def _percent(part: Fraction, whole: Fraction) -> str:
    """Round to a whole number, but show 0% only for none and 100% only for all."""
    if part in (0, whole):
        return "100%" if part else "0%"
    return f"{min(max(round(100 * part / whole), 1), 99)}%"


def _row(verification: Verification, width: int) -> str:
    word, colour = ("FAILED", "red") if verification.has_faults else ("ok", "green")
    name, facts = printable(verification.exercise.name), ", ".join(verification.facts)
    if direct := _direct_points(verification):
        facts += f", {_percent(direct, exact(verification.exercise.points))} direct"
    return f"{style(f'{word:<6}', colour)}  {name:<{width}}  {facts}".rstrip()


def _listed(heading: str, findings: list[tuple[str, Finding]]) -> Iterator[str]:
    if findings:
        yield style(heading, bold=True)
    for number, (name, finding) in enumerate(findings, 1):
        first, _, rest = f"{name}: {finding.summary}\n{finding.details}".partition("\n")
        yield f"{_wrapped(f'{number:>2}. {first}')}\n{_indented(rest)}".rstrip()


def _indented(details: str) -> str:
    return "\n".join(f"      {line}" if line.strip() else line for line in details.split("\n"))


def _wrapped(line: str) -> str:
    """Break between words on a terminal. In a log, one finding stays one line."""
    if not sys.stdout.isatty():
        return line
    line = printable(line)  # escaping changes the width
    width = max(shutil.get_terminal_size().columns - 1, 40)
    return fill(
        line, width, subsequent_indent="    ", break_long_words=False, break_on_hyphens=False
    )
