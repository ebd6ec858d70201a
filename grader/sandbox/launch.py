"""Start a student's process: from a fork server on Linux, elsewhere as a new interpreter."""

from __future__ import annotations

import json
import os
import socket
import subprocess
import sys
import sysconfig
from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

from grader.model.isolation import Confinement, student_user
from grader.model.machine import NOT_STARTED, MachineError
from grader.sandbox import ServerSettings
from grader.sandbox.folders import StudentFolders
from grader.sandbox.processes import Forked, Process, Spawned
from grader.util.errors import UsageError
from grader.util.system import CAN_FORK, PACKAGE_PARENT, detached, keep_to_cores, own_cores

if TYPE_CHECKING:
    from pwd import struct_passwd

_INHERITED = ("LD_LIBRARY_PATH", "DYLD_LIBRARY_PATH", "SYSTEMROOT")
_ENVIRONMENT = {
    "PYTHONHASHSEED": "0",
    "PYTHONUTF8": "1",
    "PYTHONCOERCECLOCALE": "0",
    # Each extra thread or heap would take tens of MiB of the memory limit.
    "OPENBLAS_NUM_THREADS": "1",
    "OMP_NUM_THREADS": "1",
    "MALLOC_ARENA_MAX": "1",
    "JOBLIB_MULTIPROCESSING": "0",  # or scikit-learn warns that it may not start processes
}
# The folder above `grader` leaves the import path at once, because it may hold the course.
_BOOTSTRAP = (
    "import gc, sys; gc.disable(); "
    "sys.path[:] = sys.argv[1].split('\\n'); import grader; sys.path.pop(0); "
    "from grader.running.student.{module} import {function} as start; "
    "gc.freeze(); gc.enable(); sys.dont_write_bytecode = True; start(*sys.argv[2:])"
)


class Launcher:
    """Starts students' processes, which all use the same `StudentFolders`.

    The sandbox hides the `private` paths, and lets the processes read the `readable` paths.
    `end` names a function, as "module:function". It returns the class that answers in each process,
    in place of the usual `StudentEnd`. A fork server imports the `libraries` once, for all.
    """

    def __init__(
        self,
        confine: bool,
        private: Sequence[str],
        readable: Sequence[str],
        end: str = "",
        libraries: Sequence[str] = (),
    ) -> None:
        self._user = _student_user()
        self.folders = StudentFolders()
        self._confine, self._end = confine, end
        self._server: subprocess.Popen[bytes] | None = None
        self._spawned: list[Process] = []
        if CAN_FORK:
            settings: ServerSettings = {
                "code": self.folders.code,
                "work": self.folders.work,
                "confine": confine,
                "private": list(private) if confine or self._user else [],
                "readable": list(readable),
                "libraries": list(libraries),
                "end": end,
                "user": self._user.pw_name if self._user else None,
            }
            self._server, self._socket = _waiting.pop() if _waiting else _start_server()
            keep_to_cores(self._server.pid, own_cores())  # they may have changed since its start
            with suppress(BrokenPipeError):  # `confinement` finds out that it has gone
                self._socket.send(json.dumps(settings).encode())

    @cached_property
    def confinement(self) -> Confinement:
        """Wait until processes can be started, and say how they are confined."""
        if self._server is None:
            reason = "the sandbox needs Linux, with fork, signals and resource limits"
            return Confinement(unavailable=reason if self._confine else None)
        answer = b""
        with suppress(ConnectionResetError):  # it has ended without reading its settings
            answer = self._socket.recv(1 << 16)
        if not answer:
            raise MachineError(NOT_STARTED)
        found = Confinement(**json.loads(answer))
        if self._user and not found.measures:
            self.folders.share_with(self._user.pw_uid, self._user.pw_gid)
            if self._end:
                self.folders.let_the_group_write()
        return found

    def launch(self) -> Process:
        """Start a process, which waits for its first request."""
        self.confinement.require("auto")  # never start a process in a sandbox that leaks
        if self._server:
            return Forked(self.folders, self._socket)
        code, root = self.folders.code, self.folders.root
        process = Spawned(
            self.folders,
            lambda stack_dump, **pipes: _python(
                [], "main", "spawned", [stack_dump, code, self._end], cwd=root, **pipes
            ),
        )
        self._spawned.append(process)
        return process

    def close(self) -> None:
        for process in self._spawned:
            process.kill()
        if self._server:
            with suppress(OSError):
                self._socket.shutdown(socket.SHUT_RDWR)
            self._socket.close()
            if "confinement" not in vars(self):  # nobody has used it, and it may still be importing
                self._server.kill()
            self._server.wait()
        self.folders.remove()


class _Server(NamedTuple):
    """A fork server. Its first message is its settings."""

    process: subprocess.Popen[bytes]
    socket: socket.socket


_waiting: list[_Server] = []


def start_early() -> None:
    """Let the next launcher's fork server do its imports, before its settings are known."""
    if CAN_FORK:
        _waiting.append(_start_server())


def _start_server() -> _Server:
    ours, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
    with theirs:
        return _Server(_python(["-S"], "fork_server", "main", [], stdin=theirs), ours)


def _python(
    flags: list[str], module: str, function: str, args: list[str], **options: Any
) -> subprocess.Popen[bytes]:
    program = _BOOTSTRAP.format(module=module, function=function)
    path = "\n".join([PACKAGE_PARENT, *_library_path()])
    options = {"stdout": subprocess.DEVNULL} | options | detached()
    return subprocess.Popen(
        [sys.executable, "-s", "-P", *flags, "-c", program, path, *args],
        env=_ENVIRONMENT | {name: os.environ[name] for name in _INHERITED if name in os.environ},
        **options,
    )


def _student_user() -> struct_passwd | None:
    name = student_user()
    if not name:
        return None
    if not CAN_FORK or os.geteuid():
        raise UsageError("GRADER_STUDENT_USER works only for root on Linux. Unset it.")
    import pwd

    with suppress(KeyError):
        if (user := pwd.getpwnam(name)).pw_uid:
            return user
    raise UsageError(f"GRADER_STUDENT_USER is {name!r}. Name an existing user other than root.")


def _library_path() -> list[str]:
    """Return only the libraries on the import path. Other entries may hold a course."""
    homes = (os.path.join(sys.base_prefix, ""), sysconfig.get_path("stdlib"))

    def is_library(folder: str) -> bool:
        name = os.path.basename(folder)
        is_python = name.lower().startswith(("python", "lib", "dlls"))
        holds_dependencies = os.path.isdir(os.path.join(folder, "msgspec"))
        return (
            name.endswith("-packages")
            or (is_python and folder.startswith(homes))
            or holds_dependencies
        )

    return list(filter(is_library, sys.path))
