"""List the programs that are one small edit away from a student's program."""

from __future__ import annotations

import ast
from collections.abc import Collection, Iterator
from contextlib import suppress
from typing import NamedTuple

from msgspec.structs import replace

from grader.explaining.debugging import (
    borrowed_edits,
    expression_edits,
    statement_edits,
    text_edits,
)
from grader.explaining.debugging.code import Code, Edit, Kind, last_line
from grader.explaining.debugging.text_edits import Mismatch
from grader.explaining.words.syntax import Function
from grader.model.probes import Line
from grader.model.sources import Sources
from grader.util.syntax import parse

LARGEST_FILE = 50_000


class Change(NamedTuple):
    """An edit that has been made, as seen from the student's own file."""

    file: str
    line: int
    kind: Kind
    first_line: int  # of the text that was replaced
    added_lines: int


class Candidate(NamedTuple):
    """A changed program, with the changes that lead to it from the student's."""

    sources: Sources
    changes: tuple[Change, ...] = ()

    def edited(self, edit: Edit) -> Candidate:
        sources, file = self.sources, edit.file
        old = sources.files[file]
        new = old[: edit.start] + edit.text.encode() + old[edit.end :]
        first, added = old.count(b"\n", 0, edit.start) + 1, new.count(b"\n") - old.count(b"\n")
        cells = sources.cells
        if added and file in cells:
            moved = [(line + added if line > first else line, n) for line, n in cells[file]]
            cells = cells | {file: moved}
        line = edit.line
        for earlier in reversed(self.changes):
            if earlier.file == file and line > earlier.first_line:
                line = max(line - earlier.added_lines, earlier.first_line)
        return Candidate(
            replace(sources, files=sources.files | {file: new}, cells=cells),
            (*self.changes, Change(file, line, edit.kind, first, added)),
        )


def edits_of(
    sources: Sources, lines_run: Collection[Line] = (), mismatches: Collection[Mismatch] = ()
) -> list[Edit]:
    """Return the edits, the likeliest first. A few of them may give code that does not compile.

    If `lines_run` has any, a function in which none of them lies is left alone.
    """
    found: list[Edit] = []
    for code in parsed(sources):
        with suppress(RecursionError):
            found += text_edits.edits_of(code, mismatches)
            for node in code.nodes():
                if lines_run and not _may_have_run(code, node, lines_run):
                    continue
                if isinstance(node, ast.stmt):
                    found += statement_edits.edits_of(code, node)
                else:
                    found += expression_edits.edits_of(code, node)
                found += borrowed_edits.edits_of(code, node)
    return sorted(found, key=lambda edit: edit.kind.rank)


def _may_have_run(code: Code, node: ast.AST, lines_run: Collection[Line]) -> bool:
    function = node if isinstance(node, Function) else code.function_of(node)
    if (
        function is None
        or function.decorator_list
        or isinstance(code.parent(function), ast.ClassDef)
    ):
        return True  # its first line alone can make a call fail
    lines = range(function.lineno, last_line(function) + 1)
    return any((code.file, line) in lines_run for line in lines)


def too_large(sources: Sources) -> list[str]:
    """Name the files that `parsed` leaves out."""
    return [
        f for f, data in sources.answer.items() if f.endswith(".py") and len(data) > LARGEST_FILE
    ]


def parsed(sources: Sources) -> Iterator[Code]:
    """Yield each of the student's files or cells that is valid Python."""
    for file, data in sources.answer.items():
        if file.endswith(".py") and len(data) <= LARGEST_FILE:
            trees = []
            for cell in sources.split_cells(file):
                with suppress(SyntaxError):
                    trees.append(parse(cell))
            yield from (Code(file, data, tree, trees) for tree in trees)
