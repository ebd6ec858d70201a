"""Import the student's files so that whatever a file defines before it fails still counts.

The loader runs one top-level statement at a time, and tells the trusted process about each one. If
a statement never ends, the trusted process knows which one it was, and the next student's process
stops before that statement. In a notebook, the next cell still runs.
"""

from __future__ import annotations
import __future__

import ast
import io
import os
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, nullcontext
from functools import partial
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from types import CodeType, ModuleType
from typing import Any, TypeVar

from grader.explaining.words import scenes
from grader.model import notebooks
from grader.model.notebooks.shell import Shell, interpreter, silence_check
from grader.running.shared.working_folder import WorkingFolder
from grader.util.text import printable, text_of

Trace = tuple[tuple[str, int, str], ...]
T = TypeVar("T")

_TRACE_LINES = 40


class InputOnImport(EOFError):
    """There is nobody to answer `input()` while a file is being imported."""


class Loader:
    """The import hook for the student's files. It reports their errors to the checks."""

    def __init__(self, code: str, notify: Callable[..., None]) -> None:
        self.code = code
        self.working_folder = WorkingFolder(code, code)
        self.graded: Sequence[str] = ()  # the exercise's own files, as opposed to helpers
        self.cells: dict[str, Sequence[int]] = {}  # the first lines of the cells of each file
        self.pythonpath: list[str] = []  # the folders that imports start from, among the originals
        self.stops: Sequence[tuple[str, int]] = ()
        self.strict = False  # run a file as Python does, so that its first error is raised?
        self._notify = notify
        self.is_importing = False

    def install(self, pythonpath: Sequence[str]) -> None:
        """Arrange imports as `python file.py` would, with these folders of the answer in front."""
        silence_check()
        code = (_read(os.path.join(self.code, file)) for file in self.graded if file in self.cells)
        if any(notebooks.MARK.encode() in each for each in code):
            interpreter()  # not on the student's time, and before their files can hide a module
        for folder in ("", *reversed(pythonpath)):
            self.import_from(folder)
        sys.meta_path.insert(0, self)

    def import_from(self, folder: str) -> None:
        """Put a folder of the answer first on the import path."""
        path = os.path.normpath(os.path.join(self.code, folder))
        for entry in os.listdir(path) if os.path.isdir(path) else ():
            name = entry.removesuffix(".py")
            is_module = name != entry or os.path.isfile(f"{path}/{name}/__init__.py")
            origin = getattr(getattr(sys.modules.get(name), "__spec__", None), "origin", None)
            if is_module and name in sys.modules and origin not in ("built-in", "frozen", None):
                for loaded in [each for each in sys.modules if each.partition(".")[0] == name]:
                    del sys.modules[loaded]
        sys.path[:0] = path, self.working_folder.copy_of(path)
        self.pythonpath.insert(0, path)

    def find_spec(
        self, name: str, path: Sequence[str] | None = None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        stem, files = name.rpartition(".")[2], self.working_folder.files
        if not any(f"/{file}".endswith((f"/{stem}.py", f"/{stem}/__init__.py")) for file in files):
            return None
        spec = PathFinder.find_spec(name, path or [*self.pythonpath, *sys.path])
        if not (spec and spec.origin and self.relative(spec.origin) in files):
            return None
        spec.loader = _FileLoader(self, name, self.working_folder.original_of(spec.origin))
        return spec

    def importing(self, path: str) -> AbstractContextManager[object]:
        """A module keeps the files that it makes. A program that a check runs does not."""
        return nullcontext() if self.strict else self.working_folder.keeping()

    def relative(self, path: str | None) -> str | None:
        path = self.working_folder.original_of(path) if isinstance(path, str) else ""
        inside = path.startswith(self.code + os.sep)
        return path[len(self.code) + 1 :].replace(os.sep, "/") if inside else None

    def trace(self, error: BaseException) -> Trace:
        """Return the student's own lines that led to `error`, innermost last."""
        lines = []
        entry = error.__traceback__
        while entry is not None:
            code = entry.tb_frame.f_code
            if code.co_filename.startswith((self.code, self.working_folder.path)):
                lines.append((code, entry.tb_lineno))
            entry = entry.tb_next
        return tuple(
            (self.relative(code.co_filename) or "", line or 0, code.co_name)
            for code, line in lines[-_TRACE_LINES:]
        )

    def report(self, file: str, error: BaseException) -> None:
        """Tell the checks that `error` stopped `file`, with the fields of `messages.Problem`."""
        trace, column, text = self.trace(error), None, text_of(error)
        if isinstance(error, SyntaxError) and (broken := self.relative(error.filename)):
            trace, column, text = (
                ((broken, _position(error.lineno) or 1, ""),),
                _position(error.offset),
                str(error.msg),
            )
        scene = scenes.capture(error, self.relative)
        kind, text = type(error).__name__[:80], printable(text)[:2000]
        self._notify("problem", file, kind, text, trace, column, scene)

    def run(self, path: str, namespace: dict[str, Any]) -> None:
        """Run a file one statement at a time. A statement in `stops` ends its cell."""
        path = self.working_folder.original_of(path)
        file = self.relative(path) or path
        with io.open(path, encoding="utf-8") as opened:  # noqa: UP020 (a check may patch `open`)
            source = opened.read()
        if self.strict:
            self.run_whole(source, path, namespace)
            return
        shell = _shell_for(source, namespace)
        for cell in notebooks.split(source, self.cells[file]):
            self.run_cell(cell, file, namespace, shell)

    def run_cell(
        self, cell: str, file: str, namespace: dict[str, Any], shell: Shell | None
    ) -> None:
        if (file, 0) in self.stops:
            return
        path = os.path.join(self.code, *file.split("/"))
        try:
            self._notify("step", file, 0)
            if shell:
                shell.run_cell(cell, path, partial(self._steps, file))
            else:
                for code in self._until_a_stop(file, list(_statements(cell, path))):
                    exec(code, namespace)
        except BaseException as error:
            is_ordinary = isinstance(error, Exception) and type(error) is not InputOnImport
            if is_ordinary and file not in self.graded:
                raise  # the file that imports this helper may catch the error
            self.report(file, error)

    def _steps(self, file: str, statements: list[ast.stmt]) -> Iterator[ast.stmt]:
        """Yield the statements of a cell that are to run."""
        return self._until_a_stop(file, [(node.lineno, node) for node in statements])

    def _until_a_stop(self, file: str, statements: Sequence[tuple[int | None, T]]) -> Iterator[T]:
        for line, statement in statements:
            if (file, line) in self.stops:
                return
            if line:
                self._notify("step", file, line)
            yield statement

    def run_whole(self, source: str, path: str, namespace: dict[str, Any]) -> None:
        """Run a file as Python does, or a notebook as "Run All" does: the first error ends it."""
        if shell := _shell_for(source, namespace):
            starts = self.cells.get(self.relative(path) or path, [1])
            for cell in notebooks.split(source, starts):
                shell.run_cell(cell, path)
        else:
            exec(compile(source, path, "exec", dont_inherit=True), namespace)

    def run_as_main(self, file: str, args: Sequence[str]) -> tuple[int, ModuleType]:
        """Run a file as `python file args` would. Return the exit status, and `__main__`."""
        file = notebooks.python_name(file)
        path = os.path.join(self.code, *file.split("/"))
        copy = self.working_folder.copy_of(path)
        sys.argv = [copy, *args]
        sys.path.insert(0, os.path.dirname(copy))
        main = sys.modules["__main__"] = ModuleType("__main__")
        main.__file__ = copy
        try:
            self.run_whole(_read(path).decode(), path, vars(main))
        except SystemExit as leaving:
            if leaving.code is None or isinstance(leaving.code, int):
                return int(leaving.code or 0) & 0xFF, main
            print(leaving.code, file=sys.stderr)
            return 1, main
        except BaseException as error:
            self.report(file, error)
            return 1, main
        return 0, main


def _read(path: str) -> bytes:
    with io.FileIO(path) as file:
        return file.readall()


def _position(value: object) -> int:
    """Return a line or a column, or 0. Code that raises a SyntaxError can put anything there."""
    return value if type(value) is int and 0 < value < 10**9 else 0


def _shell_for(source: str, namespace: dict[str, Any]) -> Shell | None:
    return Shell(namespace) if notebooks.MARK in source else None


class _FileLoader(SourceFileLoader):
    """Runs a file of the student's one statement at a time, and a given file as Python does."""

    def __init__(self, loader: Loader, name: str, path: str) -> None:
        super().__init__(name, path)
        self._loader = loader

    def exec_module(self, module: ModuleType) -> None:
        loader = self._loader
        module.__file__ = loader.working_folder.copy_of(self.path)
        is_nested, loader.is_importing = loader.is_importing, True
        try:
            with nullcontext() if is_nested else loader.importing(self.path):
                if loader.relative(self.path) in loader.cells:
                    loader.run(self.path, vars(module))
                else:
                    super().exec_module(module)
        finally:
            loader.is_importing = is_nested


def _statements(source: str, path: str) -> Iterator[tuple[int | None, CodeType]]:
    """Yield the line and the compiled code of each top-level statement.

    The line is None for a simple function definition, which runs none of the student's code.
    """
    flags = 0
    for index, node in enumerate(ast.parse(source, path).body):
        if index and isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant):
            continue  # alone, a string would become the docstring
        code = compile(ast.Module([node], []), path, "exec", flags, dont_inherit=True)
        flags |= code.co_flags & __future__.annotations.compiler_flag
        inert = isinstance(node, ast.FunctionDef) and not any(
            isinstance(part, ast.Call) for part in ast.walk(node.args)
        )
        yield None if inert and not getattr(node, "decorator_list", ()) else node.lineno, code
