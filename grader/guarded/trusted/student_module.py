"""The module object that a check gets for one of the student's files."""

from __future__ import annotations

import ast
import builtins
import dis
import importlib
import sys
from collections.abc import Iterator, Mapping
from contextlib import AbstractContextManager, nullcontext, suppress
from types import FrameType, ModuleType
from typing import Any

from grader.explaining.words.abort import Abort
from grader.guarded.trusted.callers import globals_in, is_the_course_asking, nodes_of, package_of
from grader.guarded.trusted.names import StudentNames
from grader.guarded.trusted.placeholders import Placeholder
from grader.guarded.wire.proxies import ref_of

_BY_NAME = {dis.opmap.get(name) for name in ("LOAD_ATTR", "LOAD_METHOD", "IMPORT_FROM")}
_STAR = {dis.opmap.get(name) for name in ("IMPORT_STAR", "CALL_INTRINSIC_1")}
_REMOTE_DUNDERS = ("__all__", "__version__", "__author__", "__annotations__")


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
        own_copy = _local(self).get("__own_copy__")
        if own_copy is not None and ref_of(own_copy).connection.alive:
            return own_copy
        return self.__names__.student.module(self.__student_name__)

    @property
    def __dict__(self) -> Any:  # type: ignore[override]
        return Globals(self) if _can_answer(self, "__dict__") else _local(self)

    @property
    def __doc__(self) -> Any:  # type: ignore[override]
        return self.__student_value__().__doc__ if _can_answer(self, "__doc__") else None

    def __dir__(self) -> list[str]:
        return dir(self.__student_value__()) if _can_answer(self, "__dir__") else []

    def __repr__(self) -> str:
        return f"<the student's module {self.__student_name__!r}>"

    def __getattr__(self, name: str) -> Any:
        names: StudentNames = self.__names__
        module, caller = self.__student_name__, sys._getframe(1)
        stub = names.stubs[module]
        instruction = caller.f_code.co_code[caller.f_lasti]
        if name == "__all__" and instruction in _STAR and names.student is None:
            return _star_names(self, names.in_stub(module).exported, caller)
        if name == "__file__":
            return names.student.path_of(module) if names.student else str(stub)
        if name.startswith("__") and not (name in _REMOTE_DUNDERS and _can_answer(self, name)):
            raise AttributeError(name)
        submodule = f"{module}.{name}"
        if submodule in names.given_modules:
            return importlib.import_module(submodule)
        # `hasattr` and `mock.patch` may ask for what is absent. `board.name` may not.
        optional = instruction not in _BY_NAME
        if names.student:
            return names.look_up(module, name, optional=optional, proxy=self.__student_value__())
        if optional and names.course.is_course_file(caller.f_code.co_filename):
            if _decides_on_hasattr(caller):
                names.refuse_early(f"`hasattr` looks for `{name}`")
        elif optional and submodule not in names.student_modules:
            raise AttributeError(name)
        return Placeholder(names, module, name)

    def __setattr__(self, name: str, value: Any) -> None:
        # Python sets each submodule that it imports. The package may have given that name to
        # something else, so only the student's process can say what the name stands for.
        submodule = f"{self.__name__}.{name}"
        if type(value) is StudentModule and package_of(sys._getframe(1)) in (
            "importlib",
            "_pytest",
        ):
            return
        if name.startswith("__") or (type(value) is ModuleType and value.__name__ == submodule):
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


def _can_answer(module: StudentModule, attribute: str) -> bool:
    """Tell whether there is a student's module. During collection, only a tool may go without."""
    names: StudentNames = module.__names__
    if names.student is None and is_the_course_asking(sys._getframe(2), names.course):
        names.refuse_early(f"`{module.__student_name__}.{attribute}` is read")
    return names.student is not None


def _star_names(module: StudentModule, in_stub: list[str], importer: FrameType) -> list[str]:
    """Return the stub's names, and those that the importer uses but gets from nowhere else."""
    names: StudentNames = module.__names__
    used = globals_in(importer.f_code, "LOAD") - globals_in(importer.f_code, "STORE")
    unknown = []
    for name in sorted(used - {*in_stub, *vars(builtins)}):
        if name[0] == "_" or not name.isidentifier():  # pytest adds such names
            continue
        if name not in importer.f_globals:
            unknown.append(name)
        elif type(earlier := importer.f_globals[name]) is Placeholder:
            names.other_homes.setdefault(earlier.__student_key__, []).append(
                module.__student_name__
            )
    return [*in_stub, *unknown]


def _decides_on_hasattr(frame: FrameType) -> bool:
    """Tell whether a line calls `hasattr`. In a skip marker that is harmless: the check runs."""
    called = [
        ast.unparse(node.func)
        for node in nodes_of(frame.f_code.co_filename)
        if isinstance(node, ast.Call) and node.lineno <= frame.f_lineno <= (node.end_lineno or 0)
    ]
    return "hasattr" in called and not any("skip" in name for name in called)


class Globals(Mapping[str, Any]):
    """`vars(board)`, fetched a name at a time."""

    def __init__(self, module: StudentModule) -> None:
        self.module = module

    def copy(self) -> dict[str, Any]:
        return {"__name__": self.module.__name__, **self}

    def __getitem__(self, name: str) -> Any:
        if name.startswith("__"):
            return _local(self.module)[name]
        try:
            return getattr(self.module, name)
        except AttributeError:
            raise KeyError(name) from None

    def __setitem__(self, name: str, value: Any) -> None:
        setattr(self.module, name, value)

    def __iter__(self) -> Iterator[str]:
        return (name for name in dir(self.module) if not name.startswith("__"))

    def __len__(self) -> int:
        return sum(1 for _ in self)
