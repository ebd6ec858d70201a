"""The module object that a check gets for one of the student's files."""

from __future__ import annotations

import dis
import importlib
import sys
from collections.abc import Iterator, Mapping
from contextlib import AbstractContextManager, nullcontext, suppress
from types import ModuleType
from typing import Any

from grader.check_process.names import StudentNames
from grader.check_process.placeholders import Placeholder
from grader.check_process.stubs import star_names
from grader.explain.abort import Abort

_BY_NAME = {dis.opmap.get(name) for name in ("LOAD_ATTR", "LOAD_METHOD", "IMPORT_FROM")}
_REMOTE_DUNDERS = ("__version__", "__author__", "__annotations__")


def _local(module: ModuleType) -> dict[str, Any]:
    namespace: dict[str, Any] = vars(ModuleType)["__dict__"].__get__(module)
    return namespace


class StudentModule(ModuleType):
    # The module that a check imports. It stays valid when the student's process restarts.
    # This class has no docstring, because `__doc__` must give the student's own.

    def __init__(self, names: StudentNames, name: str) -> None:
        super().__init__(name)
        _local(self).update(__names__=names, __student_name__=name)
        del _local(self)["__doc__"]

    def __student_value__(self) -> Any:
        return self.__names__.student.module(self.__student_name__)

    @property
    def __dict__(self) -> Any:  # type: ignore[override]
        return _Globals(self) if self.__names__.student else _local(self)

    @property
    def __doc__(self) -> Any:  # type: ignore[override]
        return self.__student_value__().__doc__ if self.__names__.student else None

    def __dir__(self) -> list[str]:
        return dir(self.__student_value__()) if self.__names__.student else []

    def __repr__(self) -> str:
        return f"<the student's module {self.__student_name__!r}>"

    def __getattr__(self, name: str) -> Any:
        names: StudentNames = self.__names__
        module = self.__student_name__
        stub = names.exercise.folder / names.student_modules[module]
        if name == "__all__":
            return star_names(stub)
        if name == "__file__":
            return names.student.path_of(module) if names.student else str(stub)
        if name.startswith("__") and not (name in _REMOTE_DUNDERS and names.student):
            raise AttributeError(name)
        if f"{module}.{name}" in names.student_modules.keys() | names.given_modules:
            return importlib.import_module(f"{module}.{name}")
        # `hasattr` and `mock.patch` may ask for what is absent. `board.name` may not.
        caller = sys._getframe(1)
        optional = caller.f_code.co_code[caller.f_lasti] not in _BY_NAME
        if names.student is None:
            if optional and not names.course.is_course_file(caller.f_code.co_filename):
                raise AttributeError(name)
            return Placeholder(names, module, name)
        return names.look_up(module, name, optional=optional)

    def __setattr__(self, name: str, value: Any) -> None:
        is_submodule = (
            issubclass(type(value), ModuleType) and value.__name__ == f"{self.__name__}.{name}"
        )
        if name.startswith("__") or is_submodule:
            _local(self)[name] = value
        elif self.__names__.student is None:
            self.__names__.look_up(self.__student_name__, name)
        else:
            with _unless_stopped(self):
                setattr(self.__student_value__(), name, value)

    def __delattr__(self, name: str) -> None:
        with _unless_stopped(self):
            delattr(self.__student_value__(), name)


def _unless_stopped(module: StudentModule) -> AbstractContextManager[None]:
    """Ignore an `Abort` once the process has ended, so that every patch can still be undone."""
    student = module.__names__.student
    return suppress(Abort) if student and student.log.abort else nullcontext()


class _Globals(Mapping[str, Any]):
    """`vars(board)`, fetched a name at a time."""

    def __init__(self, module: StudentModule) -> None:
        self._module = module

    def __getitem__(self, name: str) -> Any:
        if name.startswith("__"):
            return _local(self._module)[name]
        try:
            return getattr(self._module, name)
        except AttributeError:
            raise KeyError(name) from None

    def __iter__(self) -> Iterator[str]:
        return (name for name in dir(self._module) if not name.startswith("__"))

    def __len__(self) -> int:
        return sum(1 for _ in self)
