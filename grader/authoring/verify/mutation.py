"""Grade the mutants of each reference answer. A survivor shows that a check is missing."""

from __future__ import annotations

import difflib
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from msgspec.structs import replace

from grader.authoring.proof import graded
from grader.authoring.verify.findings import Finding, Level, Verification
from grader.authoring.verify.missing_checks import propose
from grader.authoring.verify.mutants import Mutant, equivalent_lines, mutants
from grader.grading import answers
from grader.grading.engine import Engine
from grader.grading.job import Grading
from grader.model.course import Exercise
from grader.model.notebooks import MARK
from grader.model.sources import Sources
from grader.util.parallel import threaded_map
from grader.util.terminal import ShowProgress
from grader.util.text import plural


class Change(NamedTuple):
    """A mutant of one file, with the reference answer that the file belongs to."""

    exercise: Exercise
    reference: Sources
    file: str
    mutant: Mutant
    is_equivalent: bool  # its line has an `# equivalent:` comment

    @property
    def place(self) -> str:
        """Such as "solutions/sums/sums.py line 3", or a notebook's cell and line."""
        reference, file = self.reference, self.file
        line = reference.where(file, self.mutant.line).removeprefix(reference.name_of(file))
        return f"solutions/{reference.path_in_submission(file)}{line}"

    @property
    def sources(self) -> Sources:
        files = self.reference.files | {self.file: self.mutant.code.encode()}
        return replace(self.reference, files=files)

    def diff(self) -> str:
        old, new = self.reference.files[self.file].decode(), self.mutant.code
        lines = difflib.unified_diff(old.split("\n"), new.split("\n"), lineterm="", n=1)
        return "\n".join(list(lines)[2:])


def try_mutants(engine: Engine, verifications: Sequence[Verification], show: ShowProgress) -> None:
    """Add to each verification what its mutants show."""

    def attempt(change: Change) -> Grading:
        return graded(engine, change.exercise, change.sources, stop_at_first_failure=True)

    chosen = [each for each in verifications if each.exercise.mutate]
    changes = [change for verification in chosen for change in changes_of(verification.exercise)]
    results: dict[Exercise, list[tuple[Change, Grading]]] = {each.exercise: [] for each in chosen}
    gradings = threaded_map(attempt, changes, engine.jobs, show, "mutants")
    for change, grading in zip(changes, gradings, strict=True):
        results[change.exercise].append((change, grading))
    for verification in verifications:
        if verification.exercise in results:
            _judge(engine, verification, results[verification.exercise])
        else:
            verification.facts.append("no mutants (mutate = false)")


def changes_of(exercise: Exercise) -> Iterator[Change]:
    reference, stub = answers.reference(exercise).sources, answers.stub(exercise).sources
    for file in reference.answer:
        if file.endswith(".py"):
            # A cell that is also in the stub was given to the student, and is not the answer.
            given = {cell.strip() for cell in _cells(stub, file)} if file in stub.cells else set()
            for index, cell in enumerate(_cells(reference, file)):
                if cell.strip() not in given:
                    yield from _changes_in(exercise, reference, file, index)


def _cells(sources: Sources, file: str) -> list[str]:
    """Return the code of each cell. A plain Python file is one cell."""
    lines = sources.files[file].decode().replace(MARK, "").split("\n")
    spans = (sources.cell_at(file, first) for first in sources.cell_starts(file))
    return ["\n".join(lines[span.start - 1 : span.stop - 1]) for span in spans]


def _changes_in(exercise: Exercise, reference: Sources, file: str, index: int) -> Iterator[Change]:
    cells, is_a_cell = _cells(reference, file), file in reference.cells
    cell, above = cells[index], sum(each.count("\n") + 1 for each in cells[:index])
    try:
        found, equivalent = mutants(cell, is_a_cell=is_a_cell), equivalent_lines(cell)
    except SyntaxError:  # the reference passes, so no check needs this code
        return
    for line, code in found:
        if is_a_cell:  # the later cells must stay at their lines
            code += "\n" * (cell.count("\n") - code.count("\n"))
            code = "\n".join([*cells[:index], code, *cells[index + 1 :]])[:-1] + f"{MARK}\n"
        yield Change(exercise, reference, file, Mutant(above + line, code), line in equivalent)


def _judge(
    engine: Engine, verification: Verification, results: list[tuple[Change, Grading]]
) -> None:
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
    changed = [(change.sources, change.file, change.mutant.line) for change in survivors]
    proposals = propose(engine, verification.exercise, changed)
    verification.findings += [
        Finding(f"{change.place}: this mutant survives. {advice}", f"{change.diff()}\n\n{check}")
        for change, (advice, check) in zip(survivors, proposals, strict=True)
    ]
    needed = {change.place for change in passing}
    equivalent = dict.fromkeys(change.place for change, _ in results if change.is_equivalent)
    verification.findings += [
        Finding(
            f"{place} is declared equivalent, but all its mutants are caught. Remove "
            "the `# equivalent:` comment.",
            level=Level.WARNING,
        )
        for place in equivalent
        if place not in needed
    ]
