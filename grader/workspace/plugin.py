"""Let plain pytest run a workspace's visible checks. A workspace's pytest.ini names this module.

Exercises reuse names such as test_examples.py and tictactoe.py, and Python holds one module of each
name. So only one exercise's modules are in `sys.modules` at a time.
"""

from __future__ import annotations

import os
import sys
import tempfile
from collections.abc import Generator
from contextlib import chdir, suppress
from pathlib import Path
from types import ModuleType

import pytest

from grader.model.course import Exercise, load_course
from grader.model.dialogues import Leniency
from grader.model.locate import workspace_course
from grader.model.notebooks.shell import silence_check
from grader.model.sources import Sources
from grader.running.shared.notebook_walk import InNotebook
from grader.running.shared.text_checks import DOCTEST_ENCODING, Dialogues
from grader.submissions.finding import find_sources
from grader.submissions.submission import open_submission
from grader.util.errors import GraderError
from grader.util.files import walk, write_files
from grader.workspace.notebook_importer import NotebookImporter


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.addini("doctest_encoding", "Encoding used for doctest files", default=DOCTEST_ENCODING)


@pytest.hookimpl(tryfirst=True)
def pytest_load_initial_conftests(early_config: pytest.Config) -> None:
    sys.dont_write_bytecode = True  # Python can miss a second save within the same second
    silence_check()
    workspace = _Workspace(early_config.rootpath)
    early_config.pluginmanager.register(workspace)
    early_config.pluginmanager.register(InNotebook(workspace.answer_for))
    workspace.load_conftests(early_config)


class _Workspace:
    """The pytest plugin that swaps modules as pytest moves from one exercise to another."""

    def __init__(self, top: Path) -> None:
        self._top = top
        self._folder: Path | None = None
        self._common: set[str] = set()
        self._set_aside: dict[Path, dict[str, ModuleType]] = {}
        self._exercises: dict[str, Exercise] = {}
        with suppress(GraderError):  # the visible checks are all here, even if the course is not
            self._exercises = {e.name: e for e in load_course(workspace_course(top)).exercises}

    def load_conftests(self, config: pytest.Config) -> None:
        """Load each conftest.py that pytest needs early, among its own exercise's modules."""
        options = config.known_args_namespace
        asked = options.file_or_dir
        here = config.invocation_params.dir
        paths = [Path(os.path.abspath(here / arg.partition("::")[0])) for arg in asked] or [here]
        folders = {self._folder_of(path) for path in paths}
        if self._top in paths:  # pytest refuses a `pytest_plugins` that it finds later
            conftests = self._top.glob("[!._]*/conftest.py")
            folders |= {file.parent for file in conftests if b"pytest_plugins" in file.read_bytes()}
        try:
            for folder in (self._top, *sorted(filter(None, folders))):
                self._enter(folder)
                options.file_or_dir = [str(folder)]
                config.pytest_load_initial_conftests(config)
        finally:
            options.file_or_dir = asked

    @pytest.hookimpl(tryfirst=True)
    def pytest_collectstart(self, collector: pytest.Collector) -> None:
        self._enter(collector.path)

    def pytest_collect_file(self, file_path: Path, parent: pytest.Collector) -> pytest.File | None:
        folder = self._folder_of(file_path)
        if folder is None:
            return None
        if exercise := self._exercises.get(folder.name):
            plugin = Dialogues((*exercise.files, *exercise.given), exercise.dialogues)
        else:
            plugin = Dialogues([name for name, _ in walk(folder)], Leniency())
        return plugin.pytest_collect_file(file_path, parent)

    @pytest.hookimpl(wrapper=True)
    def pytest_make_collect_report(
        self, collector: pytest.Collector
    ) -> Generator[None, pytest.CollectReport, pytest.CollectReport]:
        with chdir(self._folder_of(collector.path) or os.getcwd()):
            return (yield)

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_protocol(self, item: pytest.Item) -> Generator[None, object, object]:
        """Run each check as `grade` does: in a fresh folder with the answer and the given files."""
        self._enter(item.path)
        folder = self._folder_of(item.path)
        exercise = self._exercises.get(folder.name) if folder else None
        if folder is None or exercise is None:
            with chdir(folder or os.getcwd()):
                return (yield)
        with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch, chdir(scratch):
            write_files(scratch, _answer(exercise, folder).files | exercise.read(exercise.given))
            return (yield)

    def answer_for(self, item: pytest.Item) -> tuple[Sources, Path]:
        folder = self._folder_of(item.path)
        if folder is None or folder.name not in self._exercises:
            pytest.fail("The course of this workspace was not found. Run: grade run")
        return _answer(self._exercises[folder.name], folder), folder

    def _folder_of(self, path: Path) -> Path | None:
        parts = path.relative_to(self._top).parts if path.is_relative_to(self._top) else ()
        is_exercise = parts and parts[0][0] not in "._" and (self._top / parts[0]).is_dir()
        return self._top / parts[0] if is_exercise else None

    def _enter(self, path: Path) -> None:
        folder = self._folder_of(path)
        if folder is None or folder == self._folder:
            return
        if self._folder is None:
            self._common = set(sys.modules)
        else:
            self._leave(self._folder)
        sys.modules.update(self._set_aside.pop(folder, {}))
        exercise = self._exercises.get(folder.name)
        sys.path[:0] = (
            str(folder / each) for each in (*(exercise.pythonpath if exercise else ()), "")
        )
        self._folder = folder
        sys.meta_path[:] = [each for each in sys.meta_path if type(each) is not NotebookImporter]
        if exercise and (sources := _answer(exercise, folder)).cells:
            sys.meta_path.insert(0, NotebookImporter(sources, folder))

    def _leave(self, folder: Path) -> None:
        # Shared helpers are removed too, because they may have imported this exercise's modules.
        prefixes = (f"{folder}{os.sep}", f"{self._top / '_shared'}{os.sep}")
        names = [
            name
            for name, module in list(sys.modules.items())
            if name not in self._common and _module_path(module).startswith(prefixes)
        ]
        self._set_aside[folder] = {name: sys.modules.pop(name) for name in names}
        sys.path[:] = [
            entry for entry in sys.path if not f"{entry}{os.sep}".startswith(prefixes[0])
        ]


def _answer(exercise: Exercise, folder: Path) -> Sources:
    """Return the student's files, with the helpers and data that `grade` would find for them."""
    return find_sources(open_submission(folder), exercise, alone=True)


def _module_path(module: object) -> str:
    spec = getattr(module, "__spec__", None)
    folders = getattr(spec, "submodule_search_locations", None) or ()
    return str(getattr(spec, "origin", None) or next(iter(folders), ""))
