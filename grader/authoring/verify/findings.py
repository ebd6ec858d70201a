"""What verifying an exercise finds, as plain data."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import NamedTuple

from grader.model.course import Exercise


class Finding(NamedTuple):
    """One fault in an exercise, or one warning about it."""

    summary: str  # what is wrong, and what to do about it
    details: str = ""
    is_warning: bool = False


@dataclass
class Verification:
    """What has been learned about one exercise. Each step of `grade verify` adds to it."""

    exercise: Exercise
    facts: list[str] = field(default_factory=list)  # what was tried, such as "3 wrong"
    findings: list[Finding] = field(default_factory=list)
    reference_passes: bool = False  # if not, the later steps leave this exercise out

    @property
    def has_faults(self) -> bool:
        return not all(finding.is_warning for finding in self.findings)
