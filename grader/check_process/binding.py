"""Replace the placeholders in the course's modules with the student's values.

While checks are collected there is no student, so each imported name is a `Placeholder`. Before a
check runs, each is replaced. If the student has not defined a name, its placeholder stays, and only
the checks that use it fail.
"""

from __future__ import annotations

import sys
from types import ModuleType
from typing import Any

from grader.check_process.names import StudentNames
from grader.check_process.placeholders import Placeholder
from grader.explain.abort import Abort
from grader.remote.proxies import is_remote


class Binder:
    """Knows where the placeholders are, and what each stands for in the current process."""

    def __init__(self, names: StudentNames) -> None:
        self._names = names
        self._slots: list[tuple[ModuleType | type, str, Placeholder]] = []
        self._bound: dict[tuple[str, str], Any] = {}
        self._bound_from: dict[str, Any] = {}

    def course_modules(self) -> list[ModuleType]:
        return [
            module
            for module in list(sys.modules.values())
            if type(module) is ModuleType
            and self._names.course.is_course_file(vars(module).get("__file__"))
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
        """Put the student's values in place, and return whether any of them is a plain value.

        A check can use a plain value without a request, so the log would not show that use.
        """
        values = [self.value_of(placeholder) for _, _, placeholder in self._slots]
        for (owner, name, _), value in zip(self._slots, values, strict=True):
            setattr(owner, name, value)
        return any(not is_remote(value) and type(value) is not Placeholder for value in values)

    def value_of(self, placeholder: Any) -> Any:
        """Return what a placeholder stands for, or the placeholder if the student lacks that."""
        assert self._names.student
        key = module, _ = placeholder.__student_key__
        if self._bound.get(key) is placeholder:
            return placeholder
        try:
            proxy = self._names.student.module(module)
            if self._bound_from.get(module) is not proxy:  # a new process
                self._bound = {k: v for k, v in self._bound.items() if k[0] != module}
                self._bound_from[module] = proxy
            if not (key in self._bound and is_remote(self._bound[key])):
                self._bound[key] = self._names.look_up(*key, optional=True)
        except (Abort, Exception):
            self._bound[key] = placeholder
        return self._bound[key]
