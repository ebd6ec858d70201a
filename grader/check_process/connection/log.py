"""The log of how one check has used the student's code."""

from __future__ import annotations

import marshal
from collections import deque
from typing import Any

from grader.explain.abort import Abort
from grader.explain.errors import tidy_trace
from grader.explain.evidence import NO_RESULT
from grader.model.sources import Trace
from grader.remote.packing import Packer
from grader.remote.proxies import origin_of


class LoggedUse:
    """One use of the student's code: a call or, where `args` is None, reading an attribute."""

    # One of these two knows what the arguments held before the call.
    packer: Packer | None = None
    encoded: bytes | None = None
    result = NO_RESULT

    def __init__(
        self, callee: Any, args: Any, kwargs: dict[str, Any] | None, printed_before: int
    ) -> None:
        self.callee = callee  # a proxy, or the text to show
        self.args = args
        self.kwargs = kwargs
        self.printed_before = printed_before

    def original_arguments(self) -> tuple[tuple[Any, ...], dict[int, Any]]:
        """Return the arguments and, by id, what the containers among them held at first."""
        if self.encoded:
            return marshal.loads(self.encoded)[2], {}  # this process's own bytes
        mutables = (
            zip(self.packer.mutables, self.packer.originals, strict=True) if self.packer else ()
        )
        return self.args, {id(value): contents for value, contents in mutables}


class CheckLog:
    """What happened in one check: its last calls, what was printed, and why it was aborted."""

    def __init__(self) -> None:
        self.used = False  # has the check used the student's code?
        self.used_objects = False  # see `Outcome`
        self.met_the_boundary = False
        self.abort: Abort | None = None
        self.calls: deque[LoggedUse] = deque(maxlen=12)
        self.printed = 0
        self.printed_tail = b""
        self.script_error: str | None = None

    def aborted(self, abort: Abort) -> Abort:
        self.abort = self.abort or abort
        return abort

    def printed_by(self, call: LoggedUse) -> str:
        """Return the end of what has been printed since `call` began."""
        size = self.printed - call.printed_before
        return self.printed_tail[-size:].decode(errors="replace") if size else ""


def student_trace(error: BaseException) -> Trace | None:
    """Return the student's lines if their code raised `error`, else None."""
    ref = origin_of(error)
    return None if ref is None else tidy_trace(ref.trace)


def student_text(error: BaseException) -> str:
    """Return what `str(error)` gave in the student's process."""
    ref = origin_of(error)
    return str(error) if ref is None else str(ref.plain)
