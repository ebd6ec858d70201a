"""Tell a process that waits for a core from one that sleeps. Only sleep is the code's own doing."""

from __future__ import annotations

# Bound now, because a check may patch these later.
from os import O_RDONLY, close, getpid, listdir, read
from os import open as open_file
from os.path import exists

_HAS_THREAD_STATES = exists("/proc/self/task")
_READY = (b"R", b"D")  # it needs only a core, or the disk
# Without thread states, sleep on a busy machine cannot be proved. It must still end some day.
_SHARE_WHEN_BUSY = 0.2


def proc_file(path: str) -> bytes:
    """Return a file of /proc, or nothing if the process has gone or the system has no such file."""
    try:
        handle = open_file(f"/proc/{path}", O_RDONLY)
        try:
            return read(handle, 8192)
        finally:
            close(handle)
    except OSError:
        return b""


def queued_seconds() -> float:
    """Return how long this process's main thread has waited for a core, if the system tells."""
    fields = proc_file("self/schedstat").split()
    return int(fields[1]) / 1e9 if fields else 0.0


class SleepMeter:
    """Says whether a student's process and the checks' thread are both asleep."""

    def __init__(self, pid: int) -> None:
        self._pid = pid
        self._idle_seconds = 0.0

    def share_asleep(self) -> float:
        """Return how much of the time just past counts as sleep, from 0 to 1."""
        if not _HAS_THREAD_STATES:
            return 1.0 if self._was_a_core_free() else _SHARE_WHEN_BUSY
        try:
            threads = listdir(f"/proc/{self._pid}/task")
        except OSError:
            threads = []
        paths = [*(f"{self._pid}/task/{each}" for each in threads), f"self/task/{getpid()}"]
        states = (proc_file(f"{path}/stat").rpartition(b") ")[2][:1] for path in paths)
        return 0.0 if any(state in _READY for state in states) else 1.0

    def _was_a_core_free(self) -> bool:
        import psutil

        before, self._idle_seconds = self._idle_seconds, psutil.cpu_times().idle
        return self._idle_seconds > before
