"""The Linux sandbox: no privileges, Landlock for files, seccomp for the rest, and a self-test."""

from __future__ import annotations

import ctypes
import os
import socket
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

from grader.model.statuses import KILLED_STATUSES
from grader.sandbox import PR_SET_NO_NEW_PRIVS, Unavailable
from grader.sandbox.landlock import FileRules
from grader.sandbox.seccomp import SyscallRules

_CAPABILITY_VERSION_3 = 0x20080522
_MOST_TRIED = 100  # files of one folder, in the self-test


class Sandbox:
    """All the Linux restrictions. The fork server builds them, and each child enters them."""

    def __init__(
        self, readable: list[str], writable: str, private: list[str], version: int | None = None
    ) -> None:
        self._libc = ctypes.CDLL(None, use_errno=True)
        self._files = FileRules(readable, writable, private, version)
        self._syscalls = SyscallRules(self._libc, ["truncate"] if self._files.version >= 3 else [])
        self._writable, self._private = writable, private
        self._no_capabilities = (
            (ctypes.c_uint32 * 2)(_CAPABILITY_VERSION_3, 0),
            (ctypes.c_uint32 * 6)(),
        )

    def enter(self) -> None:
        """Confine this process permanently. The process must have only one thread."""
        libc = self._libc
        if libc.prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) or libc.capset(*self._no_capabilities):
            raise Unavailable(f"privileges cannot be dropped ({os.strerror(ctypes.get_errno())})")
        self._files.enter()
        self._syscalls.enter()
        # seccomp cannot see paths, so these are denied everywhere, which would break `shutil.copy`.
        os.chmod = self._ignored_in_scratch(os.chmod)
        os.utime = self._ignored_in_scratch(os.utime)

    def measures(self) -> list[str]:
        """Describe each restriction for the user."""
        version = self._files.version
        newer = {3: "truncation", 4: "TCP", 6: "signals"}
        lacking = [name for first, name in newer.items() if version < first]
        return [
            f"Landlock version {version}: reads only its own files, Python and installed "
            "libraries; writes only to its scratch folders"
            + (f" (seccomp alone covers {', '.join(lacking)})" if lacking else ""),
            "seccomp: no network, no new processes or programs, no signals to others, no links",
            "no capabilities, even when run as root",
        ]

    def self_test(self) -> str | None:
        """Let a confined child try forbidden actions. Return the first that worked, if any."""
        attempts = list(self._forbidden())
        reading, writing = os.pipe()
        pid = os.fork()
        if not pid:
            try:
                self.enter()
                leak = next((name for name, attempt in attempts if _succeeds(attempt)), "")
                os.write(writing, b"+" + os.fsencode(leak))
            except Exception as error:
                os.write(writing, b"-" + os.fsencode(str(error)))
            finally:
                os._exit(0)
        os.close(writing)
        with open(reading, "rb") as pipe:
            answer = os.fsdecode(pipe.read())
        if os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1]) in KILLED_STATUSES:
            raise ChildProcessError
        if not answer.startswith("+"):
            raise Unavailable(answer[1:] or "a confined process did not survive")
        return answer[1:] or None

    def _forbidden(self) -> Iterator[tuple[str, Callable[[], object]]]:
        for file in dict.fromkeys(f for folder in self._private for f in _secrets(folder)):
            yield f"read {file}", partial(os.open, file, os.O_RDONLY | os.O_NONBLOCK)
        outside = os.path.join(os.path.dirname(self._writable), "self-test")
        yield "write outside its scratch folder", lambda: os.mkdir(outside)
        yield "read another process's environment", lambda: open(f"/proc/{os.getppid()}/environ")  # noqa: SIM115
        yield "create a socket", socket.socket
        yield "signal another process", lambda: os.kill(os.getppid(), 0)

    def _ignored_in_scratch(self, function: Callable[..., None]) -> Callable[..., None]:
        def attempt(path: Any, *args: Any, **kwargs: Any) -> None:
            try:
                function(path, *args, **kwargs)
            except PermissionError:
                place = "" if isinstance(path, int) else os.fsdecode(os.path.abspath(path))
                if not (place.startswith(self._writable + os.sep) and os.path.exists(place)):
                    raise

        return attempt


def _secrets(folder: str) -> Iterator[str]:
    """Yield files for the self-test: many from a course's secret folders, one from any other."""
    is_of_a_course = os.path.basename(folder) in ("hidden", "solutions")
    for root, folders, names in os.walk(folder):
        if "pyvenv.cfg" in names:  # the grader may be running from this virtual environment
            folders.clear()
            continue
        for name in names[:_MOST_TRIED]:
            file = os.path.join(root, name)
            if is_of_a_course:
                yield file
            # A student's link to a library must not stop the grading of the class.
            elif name.endswith(".py") and not os.path.islink(file):
                yield file
                return


def _succeeds(attempt: Callable[[], object]) -> bool:
    try:
        attempt()
    except OSError:
        return False
    return True
