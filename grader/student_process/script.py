"""Run a student's file as a whole program. The process is used for nothing else."""

from __future__ import annotations

import atexit
import builtins
import gc
import os
import sys
import threading
from contextlib import suppress
from types import ModuleType

from grader.model.notebooks import python_name
from grader.student_process.loader import Loader


def run_script(loader: Loader, file: str, args: tuple[str, ...], stdin: str, stdout: str) -> int:
    """Return the exit status. `stdin` and `stdout` name files, so that `open(0)` works too."""
    os.dup2(os.open(stdin, os.O_RDONLY), 0)
    os.dup2(os.open(stdout, os.O_WRONLY), 1)
    sys.stdin = builtins.open(0, encoding="utf-8", closefd=False)  # noqa: SIM115
    output = sys.stdout = builtins.open(1, "w", encoding="utf-8", newline="\n", closefd=False)  # noqa: SIM115
    sys.meta_path.remove(loader)  # in a program, an error during an import is fatal as usual
    file = python_name(file)
    path = os.path.join(loader.code, *file.split("/"))
    sys.argv = [path, *args]
    sys.path.insert(0, os.path.dirname(path))
    main = sys.modules["__main__"] = ModuleType("__main__")
    main.__file__ = path

    status = 0
    try:
        with builtins.open(path, "rb") as source:
            code = source.read().decode()
        loader.run_whole(code, path, vars(main))
    except SystemExit as leaving:
        if leaving.code is None or isinstance(leaving.code, int):
            status = int(leaving.code or 0) & 0xFF
        else:
            print(leaving.code, file=sys.stderr)
            status = 1
    except BaseException as error:
        loader.report(file, error)
        status = 1

    # Do what the interpreter does when it exits. This also flushes files that were left open.
    threading._shutdown()  # type: ignore[attr-defined]
    atexit._run_exitfuncs()
    vars(main).clear()
    gc.collect()
    for stream in (sys.stdout, output):
        with suppress(ValueError, OSError, AttributeError):
            stream.flush()
    return status
