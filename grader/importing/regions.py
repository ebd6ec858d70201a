"""Take out the lines between two markers, such as BEGIN SOLUTION and END SOLUTION."""

from __future__ import annotations

import ast
import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

from grader.importing.draft import BadSource
from grader.importing.python_code import try_parse
from grader.util.syntax import first_line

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
_PROMPT = Region("BEGIN PROMPT", "END PROMPT")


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
    tree = _parsed(lines)
    outside = SOLUTION.replace(
        _with_whole_statements_marked(lines, tree) if tree else lines,
        place,
        lambda line: [] if _NO_PROMPT.search(line) else [f"{margin(line)}..."],
    )
    stub = [_blanked(line) for line in outside if not _DROPPED_LINE.search(line)]
    # A prompt is the author's own text for students, and may have gaps on purpose.
    if tree and not _PROMPT.is_in(lines) and not _parsed(stub):
        raise BadSource(
            place,
            "without its solution, this code is not valid Python, so a part of the answer may "
            "be left in it. Put # BEGIN SOLUTION and # END SOLUTION around whole statements.",
        )
    return stub


def _parsed(lines: Sequence[str]) -> ast.Module | None:
    text = "\n".join(lines)
    return try_parse(text) or try_parse(re.sub(r"(?m)^([ \t]*)[%!].*", r"\1pass", text))


def _with_whole_statements_marked(lines: Sequence[str], tree: ast.Module) -> list[str]:
    """A mark on one line of a statement takes out all of its lines."""
    spans = [
        range(first_line(node) - 1, node.end_lineno or 0)
        for node in ast.walk(tree)
        if isinstance(node, ast.stmt)
    ]
    marked = list(lines)
    for index, line in enumerate(lines):
        if _is_solution_line(line) and not line.lstrip().startswith("#"):
            span = min((each for each in spans if index in each), key=len, default=range(0))
            for other in span:
                is_marker = any(_marks(marker, lines[other]) for marker in (*SOLUTION, *_PROMPT))
                if not (is_marker or _DROPPED_LINE.search(marked[other])):
                    has_prompt = other == span.start and not _NO_PROMPT.search(line)
                    marked[other] += "  # SOLUTION" if has_prompt else "  # SOLUTION NO PROMPT"
    return marked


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
