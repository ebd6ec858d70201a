"""Read the stack that a student's process writes as it is stopped."""

from __future__ import annotations

import re

from grader.model.sources import Trace
from grader.sandbox.folders import CODE_FOLDER

_FRAME = re.compile(rf'File ".*{CODE_FOLDER}[\\/](.+)", line (\d+) in (.+)')
_POSITION = re.compile(r"position (\d{1,9})\n")


def last_position(stack_dump: str) -> tuple[Trace, int | None]:
    """Read where a stopped process was: its lines, and which call of a batch it was making."""
    stacks = [_FRAME.findall(stack) for stack in stack_dump.split("\n\n")]
    main_thread: list[tuple[str, str, str]] = next(filter(None, reversed(stacks)), [])
    trace = [
        (_unescape(file).replace("\\", "/"), int(line[:9]), _unescape(function))
        for file, line, function in reversed(main_thread)
    ]
    position = _POSITION.match(stack_dump)
    return trace, int(position[1]) if position else None


def _unescape(text: str) -> str:
    """Restore the characters that `faulthandler` escaped, since it writes only ASCII."""
    return re.sub(r"\\x([0-9a-f]{2})|\\u([0-9a-f]{4})", lambda m: chr(int(m[1] or m[2], 16)), text)
