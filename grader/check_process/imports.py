"""Make `import board` in a check reach the student's process."""

from __future__ import annotations

import importlib.util
import os
import sys
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any

from grader.check_process.names import StudentNames
from grader.check_process.student_module import StudentModule


class ImportHook:
    """A finder and loader that gives a check a `StudentModule` for each of the student's files."""

    def __init__(self, names: StudentNames) -> None:
        self._names = names

    def install(self) -> None:
        for name in self._names.student_modules:
            sys.modules.pop(name, None)  # an exercise may be called queue.py
        sys.meta_path.insert(0, self)
        from_file = importlib.util.spec_from_file_location

        def spec_from_file_location(name: str, location: Any = None, **options: Any) -> Any:
            for module, file in self._names.student_modules.items():
                if f"/{location}".replace(os.sep, "/").endswith(f"/{file}") and self._asked_here():
                    return self._spec(name, module)
            return from_file(name, location, **options)

        importlib.util.spec_from_file_location = spec_from_file_location

    def find_spec(self, name: str, path: object = None, target: object = None) -> ModuleSpec | None:
        if name in self._names.student_modules:
            return self._spec(name, name)
        return None

    def create_module(self, spec: ModuleSpec) -> ModuleType:
        return StudentModule(self._names, spec.loader_state)

    def exec_module(self, module: Any) -> None:
        if hasattr(module, "__is_imported__"):
            self._names.refuse(
                "The student's module is imported once, and cannot be reloaded. To run it afresh, "
                "write grader.run_script(file)."
            )
        module.__is_imported__ = True
        if self._names.student:
            self._names.student.module(module.__student_name__)

    def _spec(self, name: str, module: str) -> ModuleSpec:
        spec = ModuleSpec(name, self, loader_state=module)  # type: ignore[arg-type]
        file = self._names.exercise.folder / self._names.student_modules[module]
        if file.name == "__init__.py":
            spec.submodule_search_locations = [str(file.parent)]
        return spec

    def _asked_here(self) -> bool:
        return self._names.course.is_course_file(sys._getframe(2).f_code.co_filename)
