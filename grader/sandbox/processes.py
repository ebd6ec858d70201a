"""A student's process as the trusted side sees it: pipes, a CPU clock, and ways to end it."""

from __future__ import annotations

import errno
import mmap
import os
import re
import signal
import socket
import subprocess
import tempfile
import time
from collections.abc import Callable
from contextlib import suppress
from typing import TYPE_CHECKING, TypeVar

from grader.model import machine
from grader.model.limits import MESSAGE_BYTES
from grader.model.statuses import KILLED_STATUSES
from grader.sandbox import NOT_SET_UP, incidents
from grader.sandbox.cores import proc_file
from grader.sandbox.folders import StudentFolders
from grader.util.channel import Channel

if TYPE_CHECKING:
    import psutil

_Result = TypeVar("_Result")

_cpu_clock = getattr(time, "clock_gettime", None)
_running: set[Process] = set()
_PENDING_SIGNALS = re.compile(rb"^ShdPnd:\s*(\w+)", re.MULTILINE)


class Process:
    """One running student's process. `Forked` and `Spawned` are the two ways to start it."""

    def __init__(self, folders: StudentFolders) -> None:
        self.folders = folders
        self._was_asked_to_stop = False
        try:
            self._connect()
        except OSError as error:
            incidents.note(machine.cause_of(error) or "", is_certain=not self.others_running())
            raise
        _running.add(self)

    def _connect(self) -> None:
        requests, to_student = os.pipe()
        from_student, replies = os.pipe()
        lifeline, writing_end = os.pipe()
        self._lifeline: int | None = writing_end
        self._stack_dump, self._stack_dump_path = tempfile.mkstemp(dir=self.folders.root)
        self.channel = Channel(from_student, to_student, limit=MESSAGE_BYTES)
        try:
            self.pid = self._start(requests, replies, lifeline)
        finally:
            for theirs in (requests, replies, lifeline):
                os.close(theirs)

    def cpu_seconds(self) -> float | None:
        """Return the CPU time used so far, or None if the process has gone."""
        raise NotImplementedError

    def memory_bytes(self) -> int:
        """Return the memory in use, where the system does not limit it by itself."""
        return 0

    def others_running(self) -> bool:
        """Tell whether other code of the student's is running, which could use up the threads."""
        return any(other is not self for other in _running)

    def resident_bytes(self) -> int:
        return self.memory_bytes()

    def ask_to_stop(self) -> None:
        """Ask the process to write its stack dump and exit."""
        self._was_asked_to_stop = True
        lifeline, self._lifeline = self._lifeline, None
        if lifeline is not None:
            os.close(lifeline)

    def interrupt(self) -> None:
        """Get the stack dump of a process that is stuck in C code, and end the process."""
        if os.name != "nt" and hasattr(signal, "SIGABRT"):
            with suppress(OSError):
                os.kill(self.pid, signal.SIGABRT)

    def kill(self) -> None:
        raise NotImplementedError

    def end(self) -> tuple[int, str]:
        """Kill the process and close its files. Return its exit status and its stack dump."""
        _running.discard(self)
        was_killed = not self._was_asked_to_stop and self._was_sent_sigkill()
        status = self._reap()
        if status == -signal.SIGTERM or (was_killed and status in KILLED_STATUSES):
            incidents.note(machine.KILLED)
        self.ask_to_stop()
        self.channel.close()
        os.lseek(self._stack_dump, 0, os.SEEK_SET)
        stack_dump = os.read(self._stack_dump, 1 << 18).decode(errors="replace")
        os.close(self._stack_dump)
        with suppress(OSError):
            os.unlink(self._stack_dump_path)
        return status, stack_dump

    def _was_sent_sigkill(self) -> bool:
        """Tell whether another process has sent SIGKILL. Ask before the grader sends its own."""
        # The signal is listed as pending from the moment that it is sent until the reaping.
        pending = _PENDING_SIGNALS.search(proc_file(f"{self.pid}/status"))
        if not (int(pending[1], 16) >> 8 & 1 if pending else self._has_exited()):
            return False
        # The kernel sends the same signal at the limit of CPU time, which the code can lower.
        limit = re.search(rb"Max cpu time +\w+ +(\d+)", proc_file(f"{self.pid}/limits"))
        return not limit or (self.cpu_seconds() or 0) < int(limit[1]) * 0.5

    def _has_exited(self) -> bool:
        import psutil

        with suppress(psutil.Error):
            return psutil.Process(self.pid).status() == psutil.STATUS_ZOMBIE
        return True

    def _start(self, requests: int, replies: int, lifeline: int) -> int:
        raise NotImplementedError

    def _reap(self) -> int:
        raise NotImplementedError


class Forked(Process):
    """A child of the fork server, which keeps its process id reserved until it is reaped."""

    def __init__(self, folders: StudentFolders, server: socket.socket) -> None:
        self._server = server
        super().__init__(folders)

    def cpu_seconds(self) -> float | None:
        assert _cpu_clock
        try:
            return float(_cpu_clock(~self.pid << 3 | 2))  # what clock_getcpuclockid(3) returns
        except OSError:
            return None

    def resident_bytes(self) -> int:
        """The watchdog's thread calls this, so it must not import a library."""
        pages = proc_file(f"{self.pid}/statm").split()
        return int(pages[1]) * mmap.PAGESIZE if pages else 0

    def interrupt(self) -> None:
        self._signal(signal.SIGABRT)

    def kill(self) -> None:
        self._signal(signal.SIGKILL)

    def _signal(self, number: int) -> None:
        """The server sends it, because a confined process may signal only what it has started."""
        with suppress(OSError):
            self._control.send(bytes([number]))

    def _start(self, requests: int, replies: int, lifeline: int) -> int:
        self._control, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
        with theirs:
            pipes = [requests, replies, lifeline, self._stack_dump, theirs.fileno()]
            socket.send_fds(self._server, [b"fork"], pipes)
        message = self._control.recv(32)
        answer = -errno.EAGAIN if message == NOT_SET_UP else int(message or -errno.EPIPE)
        if answer < 0:  # the server has gone, or could not fork
            raise OSError(-answer, os.strerror(-answer))
        return answer

    def _reap(self) -> int:
        with self._control, suppress(OSError, ValueError):
            self._control.shutdown(socket.SHUT_WR)
            if (message := self._control.recv(32)) == NOT_SET_UP:
                cause = machine.exhausted("a new process could not be set up")
                incidents.note(cause, is_certain=not self.others_running())
                message = self._control.recv(32)
            return int(message)
        incidents.note(machine.KILLED)  # the server has gone, and took its children with it
        return -signal.SIGKILL


class Spawned(Process):
    """A new interpreter that is watched through psutil. macOS and Windows use this class."""

    def __init__(
        self, folders: StudentFolders, start: Callable[..., subprocess.Popen[bytes]]
    ) -> None:
        import psutil

        self._start_python = start
        self._gone = psutil.Error
        super().__init__(folders)
        self._family = [psutil.Process(self.pid)]

    def cpu_seconds(self) -> float | None:
        # On Windows, a virtual environment's python.exe runs the real one as its child.
        times = self._each(lambda process: process.cpu_times())
        return sum(each.user + each.system for each in times) if times else None

    def memory_bytes(self) -> int:
        with suppress(self._gone):
            self._family = list({*self._family, *self._family[0].children(recursive=True)})
            self._family.sort(key=lambda process: process.pid != self.pid)
        return sum(self._each(lambda process: process.memory_info().rss))

    def kill(self) -> None:
        self.memory_bytes()  # finds the newest children
        self._each(lambda process: process.kill())

    def _each(self, action: Callable[[psutil.Process], _Result]) -> list[_Result]:
        results = []
        for process in self._family:
            with suppress(self._gone):
                results.append(action(process))
        return results

    def _start(self, requests: int, replies: int, lifeline: int) -> int:
        self._python = self._start_python(
            self._stack_dump_path, stdin=requests, stdout=replies, stderr=lifeline
        )
        return self._python.pid

    def _has_exited(self) -> bool:
        with suppress(subprocess.TimeoutExpired):
            self._python.wait(0.02)  # let a process that is already exiting keep its own status
        return self._python.returncode is not None

    def _reap(self) -> int:
        self._has_exited()
        self.kill()
        return self._python.wait()


class Leftovers:
    """Ends the processes that a job leaves behind, which could read the next student's files."""

    def __init__(self) -> None:
        self._kept = _children()  # started while the checks were collected

    def end(self) -> None:
        while left := _children() - self._kept:
            for child in left:
                child.kill()
                with suppress(ChildProcessError):
                    os.waitpid(child.pid, 0)


def _children() -> set[psutil.Process]:
    try:
        os.waitid(os.P_ALL, 0, os.WEXITED | os.WNOHANG | os.WNOWAIT)
    except ChildProcessError:
        return set()
    import psutil

    return set(psutil.Process().children())
