"""Show verdicts: a line for each exercise, then the list of what to mend."""

from __future__ import annotations

import shutil
import sys
from collections.abc import Iterator, Sequence
from textwrap import fill, indent

from grader.authoring.verify.findings import Finding, Verdict
from grader.util.terminal import style
from grader.util.text import defuse, plural, printable


def render(verdicts: Sequence[Verdict]) -> str:
    width = max(len(printable(verdict.exercise.name)) for verdict in verdicts)
    table = "\n".join(_row(verdict, width) for verdict in verdicts)
    found = [(v.exercise.name, finding) for v in verdicts for finding in v.findings]
    faults = [(name, finding) for name, finding in found if not finding.is_warning]
    warnings = [(name, finding) for name, finding in found if finding.is_warning]
    if faults:
        total = style(f"Not verified: {plural(len(faults), 'thing')} to mend", "red", bold=True)
    else:
        total = style(f"Verified: {plural(len(verdicts), 'exercise')}", "green", bold=True)
    total += f", with {plural(len(warnings), 'warning')}." if warnings else "."
    blocks = [table, *_listed("Warnings:", warnings), *_listed("To mend:", faults), total]
    return defuse("\n\n".join(blocks)) + "\n"


def _row(verdict: Verdict, width: int) -> str:
    word, colour = ("ok", "green") if verdict.is_sound else ("FAILED", "red")
    name, facts = printable(verdict.exercise.name), ", ".join(verdict.facts)
    return f"{style(f'{word:<6}', colour)}  {name:<{width}}  {facts}".rstrip()


def _listed(heading: str, findings: list[tuple[str, Finding]]) -> Iterator[str]:
    if findings:
        yield style(heading, bold=True)
    for number, (name, finding) in enumerate(findings, 1):
        first, _, rest = printable(f"{name}: {finding.summary}\n{finding.details}").partition("\n")
        yield f"{_wrapped(f'{number:>2}. {first}')}\n{indent(rest, ' ' * 6)}".rstrip()


def _wrapped(line: str) -> str:
    """Break between words on a terminal. In a log, one finding stays one line."""
    if not sys.stdout.isatty():
        return line
    width = max(shutil.get_terminal_size().columns - 1, 40)
    return fill(
        line, width, subsequent_indent="    ", break_long_words=False, break_on_hyphens=False
    )
