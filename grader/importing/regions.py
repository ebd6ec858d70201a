"""Take out the lines between two markers, such as BEGIN SOLUTION and END SOLUTION."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

from grader.importing.draft import BadSource

_ASSIGNMENT = re.compile(r"\s*[\w.]+(\[[^=]*\])?(\s*,\s*[\w.]+)*,?\s*=(?!=)")
_SOLUTION_LINE = re.compile(r"#\s*SOLUTION|(?i:#\s*solution\s*$)")
_NO_PROMPT = re.compile(r"(?i)\bNO\s+PROMPT\s*$")
_DROPPED_LINE = re.compile(r"(?i)#\s*(SOLUTION\s+NO\s+PROMPT|(BEGIN|END)\s+PROMPT)\s*$")


class Region(NamedTuple):
    """The texts that mark the first and the last line of a region."""

    begin: str
    end: str

    def is_in(self, lines: Sequence[str]) -> bool:
        return any(_marks(self.begin, line) for line in lines)

    def without_markers(self, lines: Sequence[str]) -> list[str]:
        return [line for line in lines if not (_marks(self.begin, line) or _marks(self.end, line))]

    def replace(
        self, lines: Sequence[str], place: str, by: Callable[[str], list[str]] = lambda line: []
    ) -> list[str]:
        """Put `by(its first line)` in the place of each region."""
        kept, start = [], 0
        for number, line in enumerate(lines, 1):
            begins, ends = _marks(self.begin, line), _marks(self.end, line)
            if begins and not start:
                kept += by(line)
                start = number
            elif ends and not start:
                problem = f"{self.end} has no {self.begin} above it. Add that line."
                raise BadSource(f"{place}, line {number}", problem)
            elif begins:
                break
            elif ends:
                start = 0
            elif not start:
                kept.append(line)
        if start:
            problem = f"{self.begin} has no {self.end} of its own below it. Add that line."
            raise BadSource(f"{place}, line {start}", problem)
        return kept


SOLUTION = Region("BEGIN SOLUTION", "END SOLUTION")


def _marks(marker: str, line: str) -> bool:
    """A comment counts whatever its case and spacing, since a missed marker gives a secret away."""
    loosely = r"\s+".join(map(re.escape, marker.strip("# ").split()))
    return marker in line or bool(re.fullmatch(rf"(?i)\s*#+\s*{loosely}( NO PROMPT)?[\s#]*", line))


def margin(line: str) -> str:
    return line[: len(line) - len(line.lstrip())]


def has_solution_marks(lines: Sequence[str]) -> bool:
    return SOLUTION.is_in(lines) or any(map(_is_solution_line, lines))


def without_solutions(lines: Sequence[str], place: str) -> list[str]:
    """Follow Otter's rules: a solution becomes `...`, and a prompt is uncovered."""
    outside = SOLUTION.replace(
        lines, place, lambda line: [] if _NO_PROMPT.search(line) else [f"{margin(line)}..."]
    )
    return [_blanked(line) for line in outside if not _DROPPED_LINE.search(line)]


def _is_solution_line(line: str) -> bool:
    found = _SOLUTION_LINE.search(line)
    return bool(found and (found[0].isupper() or line[: found.start()].strip("# \t")))


def _blanked(line: str) -> str:
    if not _is_solution_line(line):
        return line
    assignment = _ASSIGNMENT.match(line)
    return f"{assignment[0]} ..." if assignment else f"{margin(line)}..."


def without_prompts(lines: Sequence[str]) -> list[str]:
    """Return the solution alone. The prompts are strings that only the stub uncovers."""
    text = "\n".join(lines)
    return re.sub(r"(?ms)^[^\n]*# BEGIN PROMPT *$.*?# END PROMPT *$\n?", "", text).split("\n")
