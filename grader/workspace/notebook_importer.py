"""Import a student's notebooks outside `grade`, such as under plain pytest."""

from __future__ import annotations

import linecache
import traceback
from importlib.abc import Loader, MetaPathFinder
from importlib.machinery import ModuleSpec
from pathlib import Path
from types import ModuleType

from grader.model import notebooks
from grader.model.notebooks.shell import Shell
from grader.model.sources import Sources, module_name


class NotebookImporter(MetaPathFinder, Loader):
    """An import hook for the notebooks among `sources`, and for the modules that they write."""

    def __init__(self, sources: Sources, folder: Path) -> None:
        self._sources, self._folder = sources, folder
        self._files = {
            module_name(file): file
            for file in sources.files
            if file in sources.cells or (file.endswith(".py") and not (folder / file).exists())
        }

    def find_spec(self, name: str, path: object = None, target: object = None) -> ModuleSpec | None:
        file = self._files.get(name)
        return ModuleSpec(name, self, origin=str(self._folder / file)) if file else None

    def exec_module(self, module: ModuleType) -> None:
        file = self._files[module.__name__]
        code, path = self._sources.files[file].decode(), str(self._folder / file)
        module.__file__ = path
        linecache.cache[path] = len(code), None, code.splitlines(keepends=True), path
        if file not in self._sources.cells:
            exec(compile(code, path, "exec", dont_inherit=True), vars(module))
            return
        shell = Shell(vars(module))
        for cell in notebooks.split(code, [first for first, _ in self._sources.cells[file]]):
            try:
                shell.run_cell(cell, path)
            except (Exception, SystemExit):  # as under `grade`, the next cell still runs
                traceback.print_exc(limit=-1)
