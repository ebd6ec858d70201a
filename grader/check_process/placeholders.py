"""A name imported from the student's file before there is a student. Using it looks it up."""

from __future__ import annotations

import math
import operator
import sys
from collections.abc import Callable
from typing import Any

from grader.check_process.connection.introspection import no_subclass
from grader.check_process.names import StudentNames

_own = object.__getattribute__


class Placeholder:
    """Stands for one of the student's names, and passes each operation on to the real value."""

    def __init__(self, names: StudentNames, module: str, name: str) -> None:
        _own(self, "__dict__").update(names=names, key=(module, name))

    def __student_value__(self) -> Any:
        return _own(self, "names").look_up(*_own(self, "key"))

    def __getattribute__(self, name: str) -> Any:
        if name in ("__student_key__", "__mro_entries__"):
            return _own(self, name if name == "__mro_entries__" else "key")
        if _is_collecting(self) and name.startswith("_"):  # pytest probes every name in a module
            if name in ("__name__", "__qualname__"):
                return _own(self, "key")[1]
            if name != "__class__":
                raise AttributeError(name)
            return _own(self, name)
        return getattr(resolved(self), name)

    def __setattr__(self, name: str, value: Any) -> None:
        setattr(resolved(self), name, value)

    def __delattr__(self, name: str) -> None:
        delattr(resolved(self), name)

    def __call__(self, /, *args: Any, **kwargs: Any) -> Any:
        return resolved(self)(*args, **kwargs)

    def __mro_entries__(self, bases: Any) -> Any:
        _own(self, "names").refuse(no_subclass(_own(self, "key")[1]))

    def __repr__(self) -> str:
        return str(_own(self, "key")[1])

    def __hash__(self) -> int:
        return hash(_own(self, "key"))

    def __eq__(self, other: object) -> Any:
        if type(other) is Placeholder and _own(self, "key") == _own(other, "key"):
            return True
        # A library that stores it, as `typing.Optional` does, may compare it with its own things.
        asker = sys._getframe(1).f_code.co_filename
        if _is_collecting(self) and not _own(self, "names").course.is_course_file(asker):
            return False
        return resolved(self) == resolved(other)

    def __or__(self, other: Any) -> Any:
        return Any if _is_collecting(self) else resolved(self) | resolved(other)  # an annotation

    def __ror__(self, other: Any) -> Any:
        return Any if _is_collecting(self) else other | resolved(self)


def resolved(value: Any) -> Any:
    """Return the student's value for a placeholder, and any other value unchanged."""

    return Placeholder.__student_value__(value) if type(value) is Placeholder else value


def _is_collecting(placeholder: Placeholder) -> bool:
    return _own(placeholder, "names").student is None


def _forward(name: str, function: Callable[..., Any]) -> None:
    setattr(Placeholder, f"__{name}__", lambda *operands: function(*map(resolved, operands)))


def _swapped(function: Callable[[Any, Any], Any]) -> Callable[[Any, Any], Any]:
    return lambda self, other: function(other, self)


for _function in (len, iter, next, reversed, bool, int, float, str, format, abs, round, dir):
    _forward(_function.__name__, _function)
for _name in "lt le gt ge neg pos invert index contains getitem setitem delitem".split():  # noqa: SIM905
    _forward(_name, getattr(operator, f"__{_name}__"))
for _name in "add sub mul matmul truediv floordiv mod pow lshift rshift and xor".split():  # noqa: SIM905
    _forward(_name, getattr(operator, f"__{_name}__"))
    _forward(f"r{_name}", _swapped(getattr(operator, f"__{_name}__")))
for _name in ("floor", "ceil", "trunc"):
    _forward(_name, getattr(math, _name))
_forward("instancecheck", _swapped(isinstance))
_forward("subclasscheck", _swapped(issubclass))
_forward("enter", lambda value: value.__enter__())
_forward("exit", lambda value, *error: value.__exit__(*error))
