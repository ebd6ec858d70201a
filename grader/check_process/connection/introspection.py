"""Let `inspect` and `mock` look at the student's functions and classes as they would locally."""

from __future__ import annotations

import inspect
import os
from collections.abc import Iterator, Mapping
from typing import Any

from grader.remote.proxies import OPERATORS, ref_of

REBUILT = ("__code__", "__signature__")

NO_PICKLE = (
    "The check tried to pickle an object of the student's, which lives in another process. "
    "Compare its attributes instead, or have the student's own code save and load it."
)

_KINDS_OF_FUNCTION = inspect.CO_GENERATOR | inspect.CO_COROUTINE | inspect.CO_ASYNC_GENERATOR


def no_subclass(name: str) -> str:
    return (
        f"A check cannot subclass {name}, which lives in the student's process. Pass an object of "
        "your own with the same methods, use mock.patch.object, or put the subclass in a `given` "
        "file and run it with grader.run_script."
    )


def rebuild(name: str, facts: Any, code_folder: str) -> Any:
    return _code(code_folder, *facts) if name == "__code__" else _signature(*facts)


def _code(code_folder: str, file: str, line: int, name: str, flags: int) -> Any:
    """Return empty code that carries the place and kind of the student's."""
    empty = (lambda: None).__code__
    is_theirs = os.path.realpath(file).startswith(code_folder + os.sep)
    return empty.replace(
        co_filename=file if is_theirs else "<unknown>",
        co_firstlineno=line,
        co_name=name,
        co_flags=empty.co_flags | flags & _KINDS_OF_FUNCTION,
    )


def _signature(returns: Any, parameters: Any) -> inspect.Signature:
    def value(optional: Any) -> Any:
        return optional[0] if optional else inspect.Signature.empty

    return inspect.Signature(
        [
            inspect.Parameter(name, kind, default=value(default), annotation=value(annotation))
            for name, kind, default, annotation in parameters
        ],
        return_annotation=value(returns),
    )


class Namespace(Mapping[str, Any]):
    """The `__dict__` of a student's class, fetched when it is read."""

    def __init__(self, mirror: type, local: Mapping[str, Any]) -> None:
        self._ref, self._local = ref_of(mirror), local

    def __getitem__(self, name: str) -> Any:
        return self._fetch(name)[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._fetch())

    def __len__(self) -> int:
        return len(self._fetch())

    def _fetch(self, name: str = "") -> Mapping[str, Any]:
        # A built-in class has no handle, and `abc` probes operators at any time.
        is_local = type(self._ref.handle) is str or not self._ref.connection.alive
        if is_local or (name in OPERATORS and name not in self._local):
            return self._local
        fetched: Mapping[str, Any] = self._ref.connection.request(
            "get", self._ref.handle, ("__dict__",)
        )
        return fetched
