"""Make `import board` in a check reach the student's process.

While checks are collected there is no student, so each imported name is a `Placeholder`. Before a
check runs, the placeholders in the course's modules are replaced by the real values; one whose name
the student has not defined stays, and fails only the checks that use it.
"""

from __future__ import annotations

import importlib.util
import os
import sys
import traceback
from collections.abc import Callable
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any, NoReturn

from grader.check_process.connection.log import Abort, student_trace
from grader.check_process.connection.student_code import Student, module_name
from grader.check_process.placeholders import Placeholder
from grader.check_process.stubs import stub_names
from grader.check_process.student_module import StudentModule
from grader.model.course import Exercise
from grader.remote.proxies import is_remote
from grader.util.errors import CourseError, nearest


class Imports:
    def __init__(self, exercise: Exercise) -> None:
        self.exercise = exercise
        self.student: Student | None = None
        self.faults: list[str] = []
        self.student_modules = {module_name(f): f for f in exercise.files if f.endswith(".py")}
        self.given_modules = {module_name(f) for f in exercise.given if f.endswith(".py")}
        self.copies: dict[int, tuple[str, Any]] = {}  # dicts read from a module, by id
        self._course = os.path.join(exercise.folder.parent, "")
        self._waiting: dict[str, Callable[[Any], None]] = {}
        self._slots: list[tuple[Any, str, Any]] = []
        self._bound: dict[tuple[str, str], Any] = {}
        self._bound_from: dict[str, Any] = {}

    # Importing.

    def install(self) -> None:
        for name in self.student_modules:
            sys.modules.pop(name, None)  # an exercise may be called queue.py
        sys.meta_path.insert(0, self)
        from_file = importlib.util.spec_from_file_location

        def spec_from_file_location(name: str, location: Any = None, **options: Any) -> Any:
            for module, file in self.student_modules.items():
                if f"/{location}".replace(os.sep, "/").endswith(f"/{file}") and self._asked_here():
                    return self._spec(name, module)
            return from_file(name, location, **options)

        importlib.util.spec_from_file_location = spec_from_file_location

    def after_import(self, name: str, action: Callable[[Any], None]) -> None:
        """Adjust a slow library once a check has imported it, rather than import it to do so."""
        if name in sys.modules:
            action(sys.modules[name])
        else:
            self._waiting[name] = action

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        if name in self.student_modules:
            return self._spec(name, name)
        if action := self._waiting.pop(name, None):
            spec: Any = importlib.util.find_spec(name)
            spec.loader = _Afterwards(spec.loader, action)
            return spec  # type: ignore[no-any-return]
        return None

    def create_module(self, spec: ModuleSpec) -> ModuleType:
        return StudentModule(self, spec.loader_state)

    def exec_module(self, module: Any) -> None:
        if hasattr(module, "__is_imported__"):
            self.refuse(
                "The student's module is imported once, and cannot be reloaded. To run it afresh, "
                "write grader.run_script(file)."
            )
        module.__is_imported__ = True
        if self.student:
            self.student.module(module.__student_name__)

    def _spec(self, name: str, module: str) -> ModuleSpec:
        spec = ModuleSpec(name, self, loader_state=module)  # type: ignore[arg-type]
        file = self.exercise.folder / self.student_modules[module]
        if file.name == "__init__.py":
            spec.submodule_search_locations = [str(file.parent)]
        return spec

    # Looking names up.

    def look_up(self, module: str, name: str, *, optional: bool = False) -> Any:
        """Fetch a name. An absent one aborts the check or, if `optional`, is an AttributeError."""
        student = self.student
        if student is None:
            self.refuse(
                f"`{name}` is used while the checks are being collected, when there is no "
                "student's code yet. Outside a test it may only be stored: move this use into a "
                "test or a fixture (or, for Hypothesis, into st.deferred or st.data)."
            )
        proxy = student.module(module)
        try:
            value = getattr(proxy, name)
        except AttributeError as error:
            if optional or student_trace(error):
                raise AttributeError(f"module {module!r} has no attribute {name!r}") from None
            raise student.record.aborted(self._missing(student, module, name, dir(proxy))) from None
        if type(value) is dict:
            self.copies[id(value)] = f"{module}.{name}", value
        return value

    def _missing(self, student: Student, module: str, name: str, defined: list[str]) -> Abort:
        file = self.student_modules[module]
        if problems := [problem for problem in student.problems if problem.file == file]:
            # A file that will not parse is the cause, even if it is another that imports it.
            cause = next((p for p in student.problems if p.is_syntax), problems[0])
            return Abort("error", cause.message, cause.trace)
        expected = stub_names(self.exercise.folder / file)
        message = f"{file} has no {expected.get(name, 'name')} `{name}`"
        others = [n for n in defined if type(n) is str and n not in expected and n[:2] != "__"]
        near = nearest(name, (other[:100] for other in others[:2000]))
        return Abort("missing", f"{message}; did you mean `{near}`?" if near else f"{message}.")

    def refuse(self, message: str) -> NoReturn:
        """Report a fault of the course's, which counts even if the check catches it."""
        frames = [f for f in traceback.extract_stack() if self.is_course_file(f.filename)]
        message = (
            f"{frames[-1].filename} line {frames[-1].lineno}: {message}" if frames else message
        )
        if self.student:
            raise self.student.record.aborted(Abort("fault", message))
        self.faults.append(message)
        raise CourseError(message)

    # Replacing placeholders.

    def course_modules(self) -> list[ModuleType]:
        return [
            module
            for module in list(sys.modules.values())
            if type(module) is ModuleType and self.is_course_file(vars(module).get("__file__"))
        ]

    def find_placeholders(self, modules: list[ModuleType]) -> None:
        for module in dict.fromkeys(modules):
            classes = [v for v in vars(module).values() if issubclass(type(v), type)]
            own_classes = [cls for cls in classes if cls.__module__ == module.__name__]
            for owner in (module, *own_classes):
                self._slots += [
                    (owner, name, value)
                    for name, value in vars(owner).items()
                    if type(value) is Placeholder
                ]

    def bind(self) -> bool:
        """Put the student's values in place. Return whether any is plain, so is used unseen."""
        values = [self.value_of(placeholder) for _, _, placeholder in self._slots]
        for (owner, name, _), value in zip(self._slots, values, strict=True):
            setattr(owner, name, value)
        return any(not is_remote(value) and type(value) is not Placeholder for value in values)

    def value_of(self, placeholder: Any) -> Any:
        """Return what a placeholder stands for, or the placeholder if the student lacks that."""
        assert self.student
        key = module, _ = placeholder.__student_key__
        if self._bound.get(key) is placeholder:
            return placeholder
        try:
            proxy = self.student.module(module)
            if self._bound_from.get(module) is not proxy:  # a new process
                self._bound = {k: v for k, v in self._bound.items() if k[0] != module}
                self._bound_from[module] = proxy
            if not (key in self._bound and is_remote(self._bound[key])):
                self._bound[key] = self.look_up(*key, optional=True)
        except (Abort, Exception):
            self._bound[key] = placeholder
        return self._bound[key]

    # Telling the course's code from the rest.

    def is_course_file(self, file: object) -> bool:
        return isinstance(file, str) and file.startswith(self._course)

    def place_of(self, error: BaseException) -> str | None:
        """Name the course's innermost line that led to `error`."""
        lines = [
            f"{frame.f_code.co_filename} line {line}"
            for frame, line in traceback.walk_tb(error.__traceback__)
            if self.is_course_file(frame.f_code.co_filename)
        ]
        return lines[-1] if lines else None

    def _asked_here(self) -> bool:
        return self.is_course_file(sys._getframe(2).f_code.co_filename)


class _Afterwards:
    def __init__(self, loader: Any, action: Callable[[Any], None]) -> None:
        self._loader, self._action = loader, action

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: Any) -> None:
        module.__spec__.loader = module.__loader__ = self._loader
        self._loader.exec_module(module)
        self._action(module)
