"""Enforce a check's limits on the student's process, from a thread of the trusted one.

The checks' thread just blocks on the pipe, which is both the fastest way to wait and the only one
that Windows offers. Ending the process wakes it.
"""

from __future__ import annotations

import _thread
import signal
import threading
from time import monotonic

from grader.model.limits import MIB, SCRATCH_BYTES, SCRATCH_FILES
from grader.sandbox.processes import Process

FOLDER_FULL = (
    f"filled its folder past the limit of {SCRATCH_BYTES // MIB} MiB or {SCRATCH_FILES:,} files"
)

_TICK_SECONDS = 0.03
_TICKS_BETWEEN_SIZE_CHECKS = 4
_GRACE_SECONDS = 0.3
_CLOCK_FACTOR = 10
_WAKE = getattr(signal, "SIGUSR1", None) if hasattr(signal, "pthread_kill") else None


class Allowance:
    """The time that one check, or one import, may use."""

    __slots__ = ("cpu", "idle", "limit", "waited")

    def __init__(self, limit: float) -> None:
        self.limit = limit
        self.cpu = self.idle = self.waited = 0.0


class Watchdog:
    def __init__(self, process: Process, memory_bytes: int, allowance: Allowance) -> None:
        self.verdict: tuple[str, str] | None = None  # a status, and what the code did
        self.requests_open = 0
        self._process = process
        self._memory_bytes = memory_bytes
        self._allowance = allowance
        self._cpu_seen = 0.0
        self._guard = threading.Lock()
        self._finished = threading.Lock()
        self._finished.acquire()
        self._is_finished = False
        _thread.start_new_thread(self._watch, ())

    def charge_to(self, allowance: Allowance) -> Allowance:
        """Count time against `allowance` from now on; return the one that it replaces."""
        with self._guard:
            self._count_cpu()
            previous, self._allowance = self._allowance, allowance
        return previous

    def finish(self) -> None:
        with self._guard:
            if not self._is_finished:
                self._count_cpu()
                self._is_finished = True
                self._finished.release()

    def _count_cpu(self) -> float:
        now = None if self._is_finished else self._process.cpu_seconds()
        gained = max((now or 0.0) - self._cpu_seen, 0.0)
        self._cpu_seen += gained
        self._allowance.cpu += gained
        return gained

    def _watch(self) -> None:
        ticks, before = 0, monotonic()
        while not self.verdict:
            if self._finished.acquire(timeout=_TICK_SECONDS):
                return
            ticks, now = ticks + 1, monotonic()
            # A long gap means that this process was suspended, which is not the student's doing.
            elapsed, before = min(now - before, 0.5), now
            with self._guard:
                if self._is_finished:
                    return
                verdict = self._judge_time(elapsed) or (
                    None if ticks % _TICKS_BETWEEN_SIZE_CHECKS else self._judge_size()
                )
                if verdict and not self.verdict:  # the link may have given one meanwhile
                    self.verdict = verdict
        process = self._process
        for step in (process.ask_to_stop, process.interrupt, process.kill, self._wake_reader):
            with self._guard:
                if not self._is_finished:
                    step()
            if self._finished.acquire(timeout=_GRACE_SECONDS):
                return

    def _judge_time(self, elapsed: float) -> tuple[str, str] | None:
        time = self._allowance
        gained = self._count_cpu()
        owes_reply = self.requests_open and self._process.channel.is_waiting
        time.idle = time.idle + elapsed if owes_reply and not gained else 0.0
        time.waited += elapsed if self.requests_open else 0.0
        if time.cpu >= time.limit:
            did = f"was still running after the limit of {time.limit:g} s of CPU time"
            if (taken := self._process.resident_bytes()) > self._memory_bytes // 4:
                limit = self._memory_bytes // MIB
                did += f", and had taken {taken // MIB} MB of the memory limit of {limit} MB"
            return "timeout", did
        if time.idle >= time.limit and not self._process.is_runnable():
            return "timeout", f"waited or slept for the whole time limit of {time.limit:g} s"
        if time.waited >= _CLOCK_FACTOR * time.limit:
            clock = _CLOCK_FACTOR * time.limit
            return "timeout", f"was still running after the limit of {clock:g} s by the clock"
        return None

    def _judge_size(self) -> tuple[str, str] | None:
        if self._process.memory_bytes() > self._memory_bytes:
            return "error", over_memory(self._memory_bytes)
        if self._process.box.overflows():
            return "error", FOLDER_FULL
        return None

    def _wake_reader(self) -> None:
        """Without a sandbox, a runaway grandchild can hold the pipe open after the kill."""
        if _WAKE and self.requests_open and signal.getsignal(_WAKE) is _hang_up:
            signal.pthread_kill(threading.main_thread().ident or 0, _WAKE)


def over_memory(memory_bytes: int) -> str:
    return f"used more than the memory limit of {memory_bytes // MIB} MB"


def _hang_up(number: int, frame: object) -> None:
    raise EOFError


if _WAKE and threading.current_thread() is threading.main_thread():
    signal.signal(_WAKE, _hang_up)
