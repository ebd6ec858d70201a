"""Faults of the machine: how they are recognised, put into words, and tried again."""

from __future__ import annotations

import errno
import os
import tempfile
import time
from collections.abc import Callable
from typing import TypeVar

from grader.model.limits import MIB, SCRATCH_BYTES
from grader.util.errors import GraderError

T = TypeVar("T")

KILLED = (
    "One of the grader's processes was killed from outside. A machine does that when it runs out "
    "of memory. Close other programs or use fewer --jobs, and then run the command again."
)
NOT_STARTED = (
    "One of the grader's processes ended as it started. The machine may be short of memory or "
    "processes, so run the command again. If this goes on, reinstall kata-grader."
)
_TRIES = 5
_PAUSE_SECONDS = 0.1


class MachineError(GraderError):
    """The machine is at fault, so the same work may succeed if it is tried again."""


def persist(work: Callable[[], T]) -> T:
    """Do the work, and start it again a few times if it raises MachineError."""
    for failures in range(_TRIES - 1):
        try:
            return work()
        except MachineError:
            time.sleep(failures * _PAUSE_SECONDS)
    return work()


def full_disk(path: str | None = None) -> str:
    folder = os.path.dirname(path) if path else os.environ.get("TMPDIR") or tempfile.tempdir
    return (
        f"The disk that holds the temporary folder{f' {folder}' if folder else ''} is full. Each "
        f"job may need {SCRATCH_BYTES // MIB} MiB there. Make room, or set TMPDIR to a folder on "
        "another disk, and then run the command again."
    )


def exhausted(detail: str) -> str:
    return (
        f"The machine has run out of processes, memory or open files ({detail}). "
        "Close other programs or use fewer --jobs, and then run the command again."
    )


def cause_of(error: BaseException) -> str | None:
    """Explain an error in the grader's own work, if it is one that the machine causes."""
    if isinstance(error, MachineError):
        return str(error)
    if not isinstance(error, OSError):
        return None
    if isinstance(error, ConnectionError):  # the process at the other end has gone
        return KILLED
    if error.errno in (errno.ENOSPC, errno.EDQUOT):
        return full_disk()
    if error.errno in (errno.EAGAIN, errno.ENOMEM, errno.EMFILE, errno.ENFILE):
        return exhausted(str(error.strerror))
    return (
        f"The grader could not use {error.filename or 'a file'} ({error.strerror or error}). "
        "Check the disk and the file's permissions, and then run the command again."
    )
