"""Enforce a check's limits on the student's process, from a thread of the trusted process.

The thread that runs the checks simply blocks on the pipe. That is the fastest way to wait, and the
only way on Windows. When the watchdog ends the student's process, the blocked thread wakes up.
"""

from __future__ import annotations

import _thread
import signal
import threading
from time import monotonic, process_time, thread_time

from grader.model import machine
from grader.model.statuses import Stop, StopReason
from grader.sandbox import incidents
from grader.sandbox.cores import SleepMeter
from grader.sandbox.processes import Process

_TICK_SECONDS = 0.03
_TICKS_BETWEEN_SIZE_CHECKS = 4
_GRACE_SECONDS = 0.3
_CLOCK_FACTOR = 10
_WAKE = getattr(signal, "SIGUSR1", None) if hasattr(signal, "pthread_kill") else None


class Allowance:
    """The time that one check, or one import, may use."""

    __slots__ = ("clock_limit", "cpu", "idle", "limit", "waited")

    def __init__(self, limit: float) -> None:
        self.limit = limit
        self.clock_limit = _CLOCK_FACTOR * limit
        self.cpu = self.idle = self.waited = 0.0


class Watchdog:
    """A thread that ends one student's process when it uses too much time, memory or disk.

    Time counts only while the code computes or sleeps, and never while it waits for a core.
    """

    queued_seconds = 0.0  # how long all the students' processes have waited for a core

    def __init__(self, process: Process, memory_bytes: int, allowance: Allowance) -> None:
        self.stop: Stop | None = None  # set once the process must end
        self.requests_open = 0
        self._process = process
        self._memory_bytes = memory_bytes
        self._allowance = allowance
        self._cpu_seen = 0.0
        self._own_cpu_seen = process_time()
        self._sleep = SleepMeter(process.pid)
        self._lock = threading.Lock()
        self._finished = threading.Lock()
        self._finished.acquire()
        self._is_finished = False
        try:
            _thread.start_new_thread(self._watch, ())
        except RuntimeError as error:
            process.end()
            incidents.note(machine.exhausted(str(error)), is_certain=not process.others_running())
            raise

    def charge_to(self, allowance: Allowance) -> Allowance:
        """Count time against `allowance` from now on; return the one that it replaces."""
        with self._lock:
            self._count_cpu()
            previous, self._allowance = self._allowance, allowance
        return previous

    def refund(self, seconds: float) -> None:
        """Take back time that went into copying values, which is not the student's work."""
        with self._lock:
            self._count_cpu()
            time = self._allowance
            time.cpu = max(time.cpu - seconds, 0.0)
            time.waited = max(time.waited - 2 * seconds, 0.0)  # the checks' side copies too

    @property
    def limit(self) -> float:
        """The CPU seconds that the running check or import may use."""
        return self._allowance.limit

    def finish(self) -> None:
        with self._lock:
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
        while not self.stop:
            if self._finished.acquire(timeout=_TICK_SECONDS):
                return
            ticks, now = ticks + 1, monotonic()
            # A long gap means that this process was suspended, which is not the student's fault.
            elapsed, before = min(now - before, 0.5), now
            with self._lock:
                if self._is_finished:
                    return
                stop = self._check_time(elapsed) or (
                    None if ticks % _TICKS_BETWEEN_SIZE_CHECKS else self._check_size()
                )
                if stop and not self.stop:  # the connection may have set one meanwhile
                    self.stop = stop
        process = self._process
        for step in (process.ask_to_stop, process.interrupt, process.kill, self._wake_reader):
            with self._lock:
                if not self._is_finished:
                    step()
            if self._finished.acquire(timeout=_GRACE_SECONDS):
                return

    def _check_time(self, elapsed: float) -> Stop | None:
        time = self._allowance
        gained = self._count_cpu()
        own_cpu = process_time() - thread_time()  # the check's, such as in a callback
        own_gained, self._own_cpu_seen = max(own_cpu - self._own_cpu_seen, 0.0), own_cpu
        asleep = 0.0
        if self.requests_open:
            unused = max(elapsed - gained - own_gained, 0.0)
            asleep = unused * self._sleep.share_asleep()
            if late := self._count_cpu():  # it woke up while its threads were being read
                gained, asleep = gained + late, 0.0
            elif gained:  # the rest of a long tick may have been spent waiting for a core
                asleep = min(asleep, 2 * _TICK_SECONDS)
            time.waited += gained + own_gained + asleep
            Watchdog.queued_seconds += unused - asleep
        owes_reply = self.requests_open and self._process.channel.is_waiting
        time.idle = time.idle + asleep if owes_reply and not gained else 0.0
        if time.cpu >= time.limit:
            used = self._process.resident_bytes()
            return Stop(StopReason.CPU_TIME, time.limit, self._memory_bytes, used)
        if time.idle >= time.limit:
            return Stop(StopReason.SLEEP, time.limit)
        if time.waited >= time.clock_limit:
            return Stop(StopReason.CLOCK_TIME, time.clock_limit)
        return None

    def _check_size(self) -> Stop | None:
        if self._process.memory_bytes() > self._memory_bytes:
            return Stop(StopReason.MEMORY, memory_limit=self._memory_bytes)
        if self._process.folders.overflows():
            return Stop(StopReason.FULL_FOLDER)
        return None

    def _wake_reader(self) -> None:
        """Wake the checks' thread. Without a sandbox, a grandchild can keep the pipe open."""
        if _WAKE and self.requests_open and signal.getsignal(_WAKE) is _hang_up:
            signal.pthread_kill(threading.main_thread().ident or 0, _WAKE)


def _hang_up(number: int, frame: object) -> None:
    raise EOFError


if _WAKE and threading.current_thread() is threading.main_thread():
    signal.signal(_WAKE, _hang_up)
