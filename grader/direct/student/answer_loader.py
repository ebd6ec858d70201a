"""Import a student's files for checks that run beside them, and keep what went wrong."""

from __future__ import annotations

import builtins
import io
import sys
from contextlib import AbstractContextManager, nullcontext
from typing import Any, NoReturn

import pytest

from grader.model.notebooks.shell import Shell
from grader.model.outcomes import ImportProblem
from grader.running.loading.loader import InputOnImport, Loader
from grader.running.shared.blame import Answer
from grader.running.shared.messages import Problem
from grader.running.shared.working_folder import WorkingFolder


class AnswerLoader(Loader):
    """Also a pytest plugin. It adds each error to `problems`, which a `LocalRunner` shares."""

    def __init__(self, folder: WorkingFolder, answer: Answer) -> None:
        super().__init__(folder.originals, self._tell)
        self.working_folder = folder
        sources = self.sources = answer.sources
        self.graded = tuple(sources.origins)
        self.cells = {
            file: sources.cell_starts(file) for file in sources.files if file.endswith(".py")
        }
        self.problems: list[ImportProblem] = []
        self._depth, self._is_collecting = 0, True
        self._imported: set[str] = set()
        self._no_input = _NoInput()  # held here, as its end would close its `buffer`
        self._given, self._input = answer.given, builtins.input

    def on_step(self, file: str, line: int) -> None:
        """A top-level statement begins. With no file, the student's code has been loaded."""

    def on_problem(self, problem: Problem) -> None:
        """An exception has stopped one of the student's files."""
        self.problems.append(problem.explained(self.sources))

    def importing(self, path: str) -> AbstractContextManager[object]:
        has_input = builtins.input is not self._input or type(sys.stdin) is not EmptyInput
        if self._is_collecting or has_input or path in self._imported:
            return nullcontext()  # what is there after collecting is kept anyway
        return self.working_folder.keeping()

    def run(self, path: str, namespace: dict[str, Any]) -> None:
        # A check that imports a file again runs it as a program, and expects to see its errors.
        self.strict = path in self._imported and not self._is_collecting
        self._imported.add(path)
        stdin = sys.stdin
        if self._is_collecting:
            sys.stdin = self._no_input
        self._depth += 1
        try:
            super().run(path, namespace)
        finally:
            self._depth -= 1
            if self._is_collecting:
                sys.stdin = stdin
            if not self._depth:
                self.on_step("", 0)

    def run_cell_of_notebook(
        self, cell: str, file: str, namespace: dict[str, Any], shell: Shell | None
    ) -> None:
        """Run a cell for the checks that are among the cells."""
        sys.stdin = self._no_input
        self._depth += 1
        try:
            self.run_cell(cell, file, namespace, shell)
        finally:
            self._depth -= 1

    def _tell(self, subject: str, file: str, *facts: Any) -> None:
        if subject == "step":
            self.on_step(file, facts[0])
            return
        kind, text, lines, column, *scene = facts
        trace = [line for line in lines if line[0] in self.sources.files or line[0] in self._given]
        self.on_problem(Problem(file, kind, text, trace, column, *scene))

    @pytest.hookimpl(tryfirst=True)
    def pytest_load_initial_conftests(self) -> None:
        self.install(self.sources.pythonpath)  # now, to come before pytest's own import hook

    def pytest_collection_finish(self) -> None:
        self._is_collecting = False


class EmptyInput(io.TextIOWrapper):
    """The standard input of a check that has set up none."""

    def __init__(self) -> None:
        super().__init__(io.BytesIO(), "utf-8")


class _NoInput(EmptyInput):
    def readline(self, size: int | None = -1, /) -> NoReturn:
        raise InputOnImport("EOF when reading a line")
