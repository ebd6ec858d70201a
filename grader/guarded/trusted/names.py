"""Look up, for a check, the names that the student's files define."""

from __future__ import annotations

import importlib
import os
from contextlib import suppress
from pathlib import Path
from types import ModuleType
from typing import Any, NoReturn

from grader.explaining.words.abort import Abort, refusal
from grader.explaining.words.course_lines import CourseLines
from grader.guarded.trusted.connection.log import student_trace
from grader.guarded.trusted.connection.student_code import StudentCode
from grader.model.course import Exercise
from grader.model.sources import StubNames, modules_of
from grader.running.shared.blame import missing_name
from grader.util.errors import CourseError


class StudentNames:
    """The student's modules for one exercise. While checks are collected, `student` is None."""

    def __init__(self, exercise: Exercise, in_stubs: dict[str, StubNames]) -> None:
        self.exercise, self._in_stubs = exercise, in_stubs
        self.course = CourseLines(exercise.folder)
        self.student: StudentCode | None = None
        self.faults: list[str] = []  # refusals during collection
        self.pythonpath = list(exercise.pythonpath)
        self.student_modules: dict[str, str] = {}  # the file of each
        self.stubs: dict[str, Path] = {}
        self.given_modules: set[str] = set()
        self._find_modules()
        self.check_file = ""  # the file of the check that is running
        self.imported: set[str] = set()  # the student's modules that checks have imported
        # Those imported during collection, and whether the check had input ready for each.
        self.imported_early: dict[str, bool] = {}
        self.imported_names: set[str] = set()  # the names that have had a placeholder
        self.not_looked_into: set[str] = set()  # imported by this check, which read no name yet
        # After `from a import *` and `from b import *`, a name in no stub may be from either.
        self.other_homes: dict[tuple[str, str], list[str]] = {}

    def add_to_pythonpath(self, folder: str) -> None:
        """Follow a check that has put a folder of the answer on `sys.path`."""
        self.pythonpath.insert(0, folder)
        self._find_modules()
        if self.student:
            self.student.import_from(folder)

    def _find_modules(self) -> None:
        stubs = self.exercise.python_files
        self.student_modules |= modules_of(stubs, self.pythonpath)
        self.stubs |= {module: stubs[file] for module, file in self.student_modules.items()}
        self.given_modules.update(modules_of(self.exercise.given, self.pythonpath))

    def in_stub(self, module: str) -> StubNames:
        return self._in_stubs[self.student_modules[module]]

    def is_the_courses(self, path: object) -> bool:
        """Tell whether a path is a file of the course, other than a stub."""
        stubs = [str(self.exercise.folder / file) for file in self.exercise.files]
        return self.course.is_course_file(path) and path not in stubs and os.path.isfile(str(path))

    def look_up(self, module: str, name: str, *, optional: bool = False, proxy: Any = None) -> Any:
        """Return the student's value for a name, from `proxy` if that is another copy of a module.

        A missing name aborts the check. If `optional` is true, it raises AttributeError instead.
        """
        student = self.student
        if student is None:
            self.refuse_early(f"`{name}` is used")
        self.not_looked_into.discard(module)
        proxy = student.module(module) if proxy is None else proxy
        submodule = f"{module}.{name}"
        try:
            value = getattr(proxy, name)
        except AttributeError as error:
            if submodule in self.imported:  # by an earlier process, or during collection
                student.module(submodule)
                return importlib.import_module(submodule)
            if optional or student_trace(error):
                raise AttributeError(f"module {module!r} has no attribute {name!r}") from None
            raise student.log.aborted(self._missing(student, module, name, dir(proxy))) from None
        if submodule in self.student_modules and isinstance(value, ModuleType):
            return importlib.import_module(submodule)  # this one outlives the student's process
        return value

    def import_from(self, module: str, name: str, *, optional: bool = False) -> Any:
        """Do what `from module import name` does, which may be to import a submodule."""
        homes, submodule = self.other_homes.get((module, name), []), f"{module}.{name}"
        if homes or submodule in self.student_modules:
            for home in (*reversed(homes), module):
                with suppress(AttributeError):
                    return self.look_up(home, name, optional=True)
            if self.student and not homes:
                self.student.module(submodule)
        return self.look_up(module, name, optional=optional)

    def _missing(self, student: StudentCode, module: str, name: str, defined: list[str]) -> Abort:
        file, expected = self.student_modules[module], self.in_stub(module).kinds
        return missing_name(student.sources, file, name, expected, defined, student.problems)

    def refuse_early(self, action: str, *, direct_helps: bool = True) -> NoReturn:
        """Refuse something that needs the student's code while the checks are being collected."""
        self.refuse(too_early(action), direct_helps=direct_helps)

    def refuse(self, what: str, *, direct_helps: bool = True) -> NoReturn:
        """Report what a guarded check cannot do. The fault counts even if the error is caught."""
        abort = refusal(what, self.course.current_place(), direct_helps=direct_helps)
        if self.student:
            raise self.student.log.aborted(abort)
        self.faults.append(abort.message)
        raise CourseError(abort.message)


def too_early(action: str) -> str:
    """Explain that `action` needs the student's code, which is not loaded during collection."""
    return (
        f"{action} while the checks are being collected, when there is no student's code yet. "
        "You can move this use into a test or a fixture (or, for Hypothesis, into st.deferred "
        "or st.data)."
    )
