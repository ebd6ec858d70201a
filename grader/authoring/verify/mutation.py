"""Grade the mutants of each reference answer. One that passes every check shows a missing check."""

from __future__ import annotations

import difflib
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from msgspec.structs import replace

from grader.authoring.verify.findings import Finding, Verdict
from grader.authoring.verify.mutants import Mutant, marked_lines, mutants
from grader.grading import answers
from grader.grading.engine import Engine
from grader.grading.job import Grading
from grader.model.course import Exercise
from grader.model.sources import Sources
from grader.util.parallel import threaded_map
from grader.util.terminal import ShowProgress
from grader.util.text import plural


class _Change(NamedTuple):
    exercise: Exercise
    reference: Sources
    file: str
    mutant: Mutant
    is_marked: bool

    @property
    def path(self) -> str:
        return f"solutions/{self.reference.path_in_submission(self.file)}"

    def diff(self) -> str:
        old, new = self.reference.files[self.file].decode(), self.mutant.code
        lines = difflib.unified_diff(old.split("\n"), new.split("\n"), lineterm="", n=1)
        return "\n".join(list(lines)[2:])


def mutate(engine: Engine, verdicts: Sequence[Verdict], show: ShowProgress) -> None:
    """Add to each verdict what its mutants show."""

    def attempt(change: _Change) -> Grading:
        files = change.reference.files | {change.file: change.mutant.code.encode()}
        sources = replace(change.reference, files=files)
        return engine.grade(change.exercise, sources, stop_at_first_failure=True)

    chosen = [each for each in verdicts if each.reference_passes and each.exercise.mutate]
    changes = [change for verdict in chosen for change in _changes(verdict.exercise)]
    graded: dict[Exercise, list[tuple[_Change, Grading]]] = {each.exercise: [] for each in chosen}
    gradings = threaded_map(attempt, changes, engine.jobs, show, "mutants")
    for change, grading in zip(changes, gradings, strict=True):
        graded[change.exercise].append((change, grading))
    for verdict in verdicts:
        if verdict.exercise in graded:
            _judge(verdict, graded[verdict.exercise])
        elif verdict.reference_passes:
            verdict.facts.append("no mutants (mutate = false)")


def _changes(exercise: Exercise) -> Iterator[_Change]:
    reference = answers.reference(exercise).sources
    for file, data in reference.files.items():
        if file.endswith(".py"):
            try:
                found, marked = mutants(data.decode()), marked_lines(data.decode())
            except SyntaxError:  # the reference passes, so no check imports this file
                continue
            for mutant in found:
                yield _Change(exercise, reference, file, mutant, mutant.line in marked)


def _judge(verdict: Verdict, graded: list[tuple[_Change, Grading]]) -> None:
    passing = [change for change, each in graded if not (each.fault or each.failures())]
    survivors = [change for change in passing if not change.is_marked]
    verdict.facts.append(f"{len(graded) - len(passing)} of {plural(len(graded), 'mutant')} caught")
    if excused := len(passing) - len(survivors):
        verdict.facts.append(f"{excused} marked equivalent")
    verdict.findings += map(Finding, dict.fromkeys(each.fault for _, each in graded if each.fault))
    verdict.findings += [
        Finding(
            f"{change.path} line {change.mutant.line}: this mutant survives. Add a check that "
            "fails it or, if it is still right, end the line with `# equivalent: the reason`.",
            change.diff(),
        )
        for change in survivors
    ]
    needed = {(change.path, change.mutant.line) for change in passing}
    marked = {(change.path, change.mutant.line) for change, _ in graded if change.is_marked}
    verdict.findings += [
        Finding(
            f"{path} line {line} is marked as equivalent, but all its mutants are caught. Take "
            "the mark out.",
            is_warning=True,
        )
        for path, line in sorted(marked - needed)
    ]
