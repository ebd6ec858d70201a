"""What verifying an exercise finds, as plain data."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import NamedTuple

from grader.grading.job import Grading
from grader.model.course import Exercise
from grader.model.statuses import Status


class Finding(NamedTuple):
    summary: str  # what is amiss, and what to do about it
    details: str = ""
    is_warning: bool = False


@dataclass
class Verdict:
    exercise: Exercise
    facts: list[str] = field(default_factory=list)  # what was tried, such as "3 wrong"
    findings: list[Finding] = field(default_factory=list)
    reference_passes: bool = False

    @property
    def is_sound(self) -> bool:
        return all(finding.is_warning for finding in self.findings)


def describe_failures(grading: Grading, most: int = 3) -> str:
    """Explain the first failures in full, whatever `feedback` hides from students."""
    failures = [
        (id, each) for id, each in grading.failures().items() if each.status != Status.BLOCKED
    ]
    lines = [grading.fault or "", *grading.notes, *grading.hidden_notes]
    for id, outcome in failures[:most]:
        lines += [f"{id} ({outcome.status})", *(f"  {x}" for x in outcome.message.splitlines())]
    if failures[most:]:
        lines.append(f"... and {len(failures) - most} more")
    return "\n".join(filter(None, lines))
