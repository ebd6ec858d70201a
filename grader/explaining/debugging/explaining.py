"""Build the explanation of a failing check from what was recorded and found."""

from __future__ import annotations

import ast
import difflib
from itertools import islice

from msgspec.structs import replace

from grader.explaining.debugging.code import last_line
from grader.explaining.debugging.conditions import mark_conditions
from grader.explaining.debugging.edits import Candidate, parsed
from grader.explaining.debugging.expression_edits import UNKNOWN_NAME
from grader.explaining.debugging.spectrum import Spectrum
from grader.explaining.tracing.tracer import KEPT_AT_EACH_END, MOST_VARIABLES, WIDEST_VALUE
from grader.explaining.words.syntax import Function
from grader.grading.job import Grading
from grader.model.explanations import CodeLine, Explanation, Search, Step, Suspect
from grader.model.outcomes import Check
from grader.model.probes import Recording
from grader.model.sources import Sources
from grader.util.text import plural, printable

_NUMBERS = {2: "two", 3: "three"}
_WIDEST_LINE = 1000
_LONGEST_LISTING = 300


def with_steps(explanation: Explanation, recording: Recording, sources: Sources) -> Explanation:
    """Add a recording. It comes from the student's process, so it is bounded and escaped here."""
    steps = [step for step in recording.steps[: 2 * KEPT_AT_EACH_END] if step.file in sources.files]
    notes = list(explanation.notes)
    if recording.behaviour.is_endless:
        notes.append(f"The call was stopped after {recording.count:,} steps. It had not ended.")
    elif steps and steps[-1].number < recording.count:
        notes.append(f"The call took {recording.count:,} steps. Only its start was recorded.")
    codes = list(parsed(sources))
    mark_conditions(steps, codes, has_ended=notes == explanation.notes)
    functions = [
        (code.file, node)
        for code in codes
        for node in ast.walk(code.tree)
        if isinstance(node, Function)
    ]
    # Python begins a call at the function's first decorator.
    headers = {(f, n.decorator_list[0].lineno): n.lineno for f, n in functions if n.decorator_list}
    for step in steps:
        step.line = headers.get((step.file, step.line), step.line) if step.is_call else step.line
    listing = _listing(steps, functions, sources)
    return replace(explanation, steps=list(map(_safe, steps)), notes=notes, listing=listing)


def with_fix(
    explanation: Explanation, found: Candidate, before: Grading, after: Grading
) -> Explanation:
    """Add a changed program, whose grading is `after`. If any check fails, `before` is whole."""
    sources, exercise = before.sources, before.exercise
    fixed = []
    if after.failures():
        fixed = [
            check
            for check in after.checks
            if check.id in before.failures() and check.id not in after.failures()
            if not exercise.withholds(check.id)
        ]
        checks = plural(len(fixed), "more check")
        note = f"The changed code passes: {_titles(fixed, after.checks)}. Other checks still fail."
        explanation = replace(explanation, notes=[printable(note), *explanation.notes])
    else:
        checks = "every check" if exercise.scope == "all" else "every visible check"
    changes = sorted(found.changes)
    is_a_new_line = changes[0].kind == UNKNOWN_NAME and changes[0].added_lines
    small_change = "A new line above this one" if is_a_new_line else "A small change here"
    claim = f"{small_change} makes {checks} pass."
    if changes[1:]:
        count = _NUMBERS.get(len(changes), len(changes))
        claim = f"This is one of {count} small changes that together make {checks} pass."
    suspects = [
        _suspect(sources, change.file, change.line, f"{claim} Look at {change.kind.look_at}")
        for change in changes
    ]
    files = {c.file: found.sources.files[c.file].decode(errors="replace") for c in changes}
    diffs = (_diff(sources, file, text) for file, text in files.items())
    return replace(
        explanation,
        search=Search.FOUND,
        suspects=list(dict.fromkeys(suspects)),
        fixed_checks=[printable(check.id) for check in fixed] or None,
        fix=files,
        diff="\n".join(diffs),
    )


def with_clues(explanation: Explanation, spectrum: Spectrum, grading: Grading) -> Explanation:
    clues = [
        _suspect(
            grading.sources,
            *line,
            f"It ran in {spectrum.in_failures[line]} of {plural(spectrum.failures, 'failing call')}"
            f", and in {spectrum.in_passes[line]} of {plural(spectrum.passes, 'passing call')}.",
        )
        for line in spectrum.clues()
        if line[0] in grading.sources.files  # the student's process named these lines
    ]
    return replace(explanation, clues=[clue for clue in clues if clue.code])


def _suspect(sources: Sources, file: str, line: int, message: str) -> Suspect:
    return Suspect(
        file=file,
        line=line,
        message=printable(message),
        code=_code(sources, file, line).strip(),
        where=printable(sources.where(file, line)),
    )


def _titles(chosen: list[Check], checks: list[Check]) -> str:
    """A test stands for its cases if all of them are chosen."""
    partly = {check.test for check in checks if check not in chosen}
    titles = (f"{c.title} [{c.case}]" if c.test in partly else c.title for c in chosen)
    return ", ".join(f'"{title}"' for title in dict.fromkeys(titles))


def without_fix(explanation: Explanation) -> Explanation:
    return replace(explanation, fix=None, diff=None)


def _safe(step: Step) -> Step:
    def text(value: str) -> str:
        return printable(value[:WIDEST_VALUE])

    variables = islice(step.variables.items(), MOST_VARIABLES)
    return replace(
        step,
        variables={text(name): text(value) for name, value in variables},
        function=text(step.function),
        depth=min(max(step.depth, 0), 10**6),
        returned=step.returned and text(step.returned),
        raised=step.raised and text(step.raised),
    )


def _listing(
    steps: list[Step], functions: list[tuple[str, Function]], sources: Sources
) -> list[CodeLine]:
    lines = {(step.file, step.line) for step in steps}
    for file, node in functions:
        own = {(file, line) for line in range(node.lineno, last_line(node) + 1)}
        is_entered = any(s.function == node.name and (s.file, s.line) in own for s in steps)
        if is_entered and len(lines | own) <= _LONGEST_LISTING:
            lines |= own
    return [
        CodeLine(file, line, _code(sources, file, line), printable(sources.where(file, line)))
        for file, line in sorted(lines)
    ]


def _code(sources: Sources, file: str, line: int) -> str:
    return printable(sources.line(file, line).expandtabs(4).rstrip()[:_WIDEST_LINE])


def _diff(sources: Sources, file: str, new: str) -> str:
    old_lines, new_lines = sources.files[file].decode(errors="replace").split("\n"), new.split("\n")
    lines = []
    for group in difflib.SequenceMatcher(None, old_lines, new_lines).get_grouped_opcodes(1):
        lines.append(f"From {sources.where(file, group[0][1] + 1)}:")
        for tag, old_start, old_end, new_start, new_end in group:
            sign = " " if tag == "equal" else "-"
            lines += [f"{sign} {line}" for line in old_lines[old_start:old_end]]
            if tag != "equal":
                lines += [f"+ {line}" for line in new_lines[new_start:new_end]]
    return printable("\n".join(line.expandtabs(4).rstrip() for line in lines).rstrip())
