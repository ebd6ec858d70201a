"""Seed the global generators, so that identical files get identical scores."""

from __future__ import annotations

import sys
from types import BuiltinMethodType, MethodType, ModuleType
from typing import Any
from zlib import crc32

from grader.util.import_hooks import after_import

_GENERATORS = ("random", "numpy.random")
_NUMPY_SEEDS = 2**32

_latest = 0
_awaited: set[str] = set()


def seed_for(name: str) -> int:
    """Return the first of a run of seeds that is the same on every machine."""
    return crc32(name.encode(errors="replace")) >> 1


def answer_seed(check: str, *, is_direct: bool) -> int:
    """Return the seed of the student's code in a check. Its programs get the seeds after that.

    A guarded check's own process has the first seed, so its answer gets the next in both runs.
    """
    return seed_for(check) + (0 if is_direct else 1)


def seed(number: int) -> None:
    """Seed `random` and NumPy. One that is not loaded yet is seeded when somebody imports it."""
    global _latest
    _latest = number
    for name in _GENERATORS:
        if name in sys.modules or name not in _awaited:
            _awaited.add(name)
            after_import(name, _seed_module)


def _seed_module(module: ModuleType) -> None:
    # The module may be a student's own random.py, and a check may have put a mock in its place.
    for name in ("getrandbits", "get_state"):
        method = getattr(module, name, None)
        if type(method) in (BuiltinMethodType, MethodType):
            generator: Any = method.__self__  # type: ignore[union-attr]
            generator.seed(_latest if module.__name__ == "random" else _latest % _NUMPY_SEEDS)
            return
