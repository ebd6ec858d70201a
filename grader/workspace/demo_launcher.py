"""The script that runs a demo: `demo_launcher.py STAGE [ARGS]`, with STAGE laid out by `playing`.

It imports little, so that a student's module may have almost any name. Whatever ends the demo early
is written to STAGE/error.json instead of being shown as a traceback.
"""

import builtins
import os
import sys
from typing import Any

_LIBRARY_PATH = sys.path[:]


def main() -> None:
    stage = sys.argv[1]
    code = os.path.join(stage, "code") + os.sep
    sys.argv[:2] = [code + "demo.py"]
    sys.path[:0] = [code, os.path.join(stage, "_shared")]
    stream: Any
    for stream in (sys.stdin, sys.stdout):
        if stream is not None:
            stream.reconfigure(errors="backslashreplace")
    builtins.input = _ending_with_its_input(input, stage, code)
    try:
        with open(sys.argv[0], "rb") as file:
            demo = compile(file.read(), sys.argv[0], "exec")
        module = sys.modules["__main__"] = type(sys)("__main__")
        module.__file__ = sys.argv[0]
        exec(demo, vars(module))
        sys.stdout.flush()
    except BrokenPipeError:
        os._exit(0)
    except BaseException as error:
        if isinstance(error, SystemExit) and error.code in (None, 0):
            raise
        _report(error, stage, code)


def _ending_with_its_input(ask: Any, stage: str, code: str) -> Any:
    """A bare `except:` around `input()` would swallow Ctrl-C, and loop at the end of the input."""
    endings = []

    def ask_or_end(*prompt: object) -> Any:
        try:
            return ask(*prompt)
        except (EOFError, KeyboardInterrupt) as error:
            endings.append(error)
            if len(endings) > 1:
                _report(error, stage, code)
                sys.stdout.flush()
                os._exit(0)
            raise

    return ask_or_end


def _report(error: BaseException, stage: str, code: str) -> None:
    sys.path[:] = _LIBRARY_PATH
    sys.modules.pop("json", None)  # it may be the student's
    import json

    with open(os.path.join(stage, "error.json"), "w") as report:
        json.dump(_describe(error, code), report)


def _describe(error: BaseException, code: str) -> dict[str, object]:
    text, column = str(error), None
    frames = []
    entry = error.__traceback__
    while entry:
        function = entry.tb_frame.f_code
        frames.append((function.co_filename, entry.tb_lineno, function.co_name))
        entry = entry.tb_next
    if isinstance(error, SyntaxError) and (error.filename or "").startswith(code):
        frames = [(str(error.filename), error.lineno or 1, "")]
        text, column = error.msg, error.offset or 0
    if isinstance(error, SystemExit) and isinstance(error.code, int):
        text = ""  # the script has said all that it wanted to
    return {
        "kind": type(error).__name__,
        "text": text.replace(code, "")[:2000],
        "frames": [(f.removeprefix(code).replace(os.sep, "/"), *rest) for f, *rest in frames],
        "column": column,
    }


if __name__ == "__main__":
    main()
