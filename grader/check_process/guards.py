"""Refuse a check that runs a student's file by path: it would run the stub, or run unconfined."""

from __future__ import annotations

import functools
import os
import re
import subprocess
from collections.abc import Callable
from typing import Any

from grader.check_process.names import StudentNames
from grader.util.import_hooks import after_import


def install(names: StudentNames) -> None:
    files = "|".join(re.escape(os.path.basename(file)) for file in names.exercise.files)
    modules = "|".join(map(re.escape, names.student_modules)) or "(?!)"
    names_a_file = re.compile(rf"(?<![\w.-])({files})\b|(-m|import|from)\W+({modules})(?![\w-])")

    def guarded(function: Callable[..., Any], label: str, prefix: str = "") -> Any:
        @functools.wraps(function)
        def guard(*args: Any, **kwargs: Any) -> Any:
            command = [a for a in (*args, *kwargs.values()) if not isinstance(a, subprocess.Popen)]
            if command and names_a_file.search(f"{prefix}{command[0]}"):
                names.refuse(
                    f"{label} cannot run the student's code, which must stay confined. Write "
                    f'grader.run_script("{names.exercise.files[0]}", stdin="...") instead.'
                )
            return function(*args, **kwargs)

        return guard

    def guard_runpy(runpy: Any) -> None:
        runpy.run_path = guarded(runpy.run_path, "runpy")
        runpy.run_module = guarded(runpy.run_module, "runpy", "-m ")

    subprocess.Popen.__init__ = guarded(subprocess.Popen.__init__, "subprocess")  # type: ignore[method-assign]
    os.system = guarded(os.system, "os.system")
    after_import("runpy", guard_runpy)
