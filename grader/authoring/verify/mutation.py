"""Grade the mutants of each reference answer. A survivor shows that a check is missing."""

from __future__ import annotations

import difflib
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from msgspec.structs import replace

from grader.authoring.proof import graded
from grader.authoring.verify.findings import Finding, Level, Verification
from grader.authoring.verify.mutants import Mutant, equivalent_lines, mutants
from grader.grading import answers
from grader.grading.engine import Engine
from grader.grading.job import Grading
from grader.model.course import Exercise
from grader.model.sources import Sources
from grader.util.parallel import threaded_map
from grader.util.terminal import ShowProgress
from grader.util.text import plural


class _Change(NamedTuple):
    """A mutant of one file, with the reference answer that the file belongs to."""

    exercise: Exercise
    reference: Sources
    file: str
    mutant: Mutant
    is_equivalent: bool  # its line has an `# equivalent:` comment

    @property
    def path(self) -> str:
        return f"solutions/{self.reference.path_in_submission(self.file)}"

    def diff(self) -> str:
        old, new = self.reference.files[self.file].decode(), self.mutant.code
        lines = difflib.unified_diff(old.split("\n"), new.split("\n"), lineterm="", n=1)
        return "\n".join(list(lines)[2:])


def try_mutants(engine: Engine, verifications: Sequence[Verification], show: ShowProgress) -> None:
    """Add to each verification what its mutants show."""

    def attempt(change: _Change) -> Grading:
        files = change.reference.files | {change.file: change.mutant.code.encode()}
        sources = replace(change.reference, files=files)
        return graded(engine, change.exercise, sources, stop_at_first_failure=True)

    chosen = [each for each in verifications if each.exercise.mutate]
    changes = [change for verification in chosen for change in _changes(verification.exercise)]
    results: dict[Exercise, list[tuple[_Change, Grading]]] = {each.exercise: [] for each in chosen}
    gradings = threaded_map(attempt, changes, engine.jobs, show, "mutants")
    for change, grading in zip(changes, gradings, strict=True):
        results[change.exercise].append((change, grading))
    for verification in verifications:
        if verification.exercise in results:
            _judge(verification, results[verification.exercise])
        else:
            verification.facts.append("no mutants (mutate = false)")


def _changes(exercise: Exercise) -> Iterator[_Change]:
    reference = answers.reference(exercise).sources
    for file, data in reference.files.items():
        if file.endswith(".py"):
            try:
                found, equivalent = mutants(data.decode()), equivalent_lines(data.decode())
            except SyntaxError:  # the reference passes, so no check imports this file
                continue
            for mutant in found:
                yield _Change(exercise, reference, file, mutant, mutant.line in equivalent)


def _judge(verification: Verification, results: list[tuple[_Change, Grading]]) -> None:
    passing = [change for change, each in results if not (each.fault or each.failures())]
    survivors = [change for change in passing if not change.is_equivalent]
    verification.facts.append(
        f"{len(results) - len(passing)} of {plural(len(results), 'mutant')} caught"
    )
    if excused := len(passing) - len(survivors):
        verification.facts.append(f"{excused} declared equivalent")
    verification.findings += map(
        Finding, dict.fromkeys(each.fault for _, each in results if each.fault)
    )
    verification.findings += [
        Finding(
            f"{change.path} line {change.mutant.line}: this mutant survives. Add a check that "
            "catches it. If the mutant is also right, end the line with "
            "`# equivalent: the reason`.",
            change.diff(),
        )
        for change in survivors
    ]
    needed = {(change.path, change.mutant.line) for change in passing}
    equivalent = {
        (change.path, change.mutant.line) for change, _ in results if change.is_equivalent
    }
    verification.findings += [
        Finding(
            f"{path} line {line} is declared equivalent, but all its mutants are caught. Remove "
            "the `# equivalent:` comment.",
            level=Level.WARNING,
        )
        for path, line in sorted(equivalent - needed)
    ]
