"""Keep the checks and the student's process on one core, while that makes their calls quicker.

Only one of the two runs at a time. On many machines, waking another core takes longer than a small
call does. On others it does not, or the core is needed for other work. So both ways are timed.
"""

from __future__ import annotations

from os import getpid  # bound now, because a check may patch these later
from time import perf_counter

from grader.sandbox.cores import proc_file
from grader.util.system import keep_to_cores, own_cores

CALLS_IN_A_ROUND = 200
_ROUNDS_BETWEEN_TRIALS = 15
_SLOW_ROUND_SECONDS = 0.1  # waking a core is a small part of calls that take this long
_CORE_FIELD = 36  # in /proc/PID/stat, counted from the field after the name

_ALL_CORES = own_cores()


class Pairing:
    """Times rounds of calls to one process. Now and then, a round tries the other way."""

    def __init__(self, pid: int) -> None:
        self.is_paired = False
        self._pid = pid
        self._calls = 0
        self._began = perf_counter()
        self._rounds, self._rounds_due = 0, 1
        self._to_beat: float | None = None  # in a trial, the seconds of a round the usual way

    def count_call(self) -> None:
        self._calls += 1
        if self._calls == CALLS_IN_A_ROUND:
            self._end_round()

    def part(self) -> None:
        """Let both use any core again. Call this before the process is reaped."""
        self._pair(False)
        self._calls = self._rounds = 0
        self._began, self._rounds_due, self._to_beat = perf_counter(), 1, None

    def _end_round(self) -> None:
        self._calls, self._rounds = 0, self._rounds + 1
        seconds = (perf_counter() - self._began) / self._rounds
        if seconds > _SLOW_ROUND_SECONDS:
            self.part()
        elif self._rounds == self._rounds_due:
            if self._to_beat is None:
                self._pair(not self.is_paired)
                self._to_beat, self._rounds_due = seconds, 1
            else:
                self._pair(self.is_paired if seconds < self._to_beat else not self.is_paired)
                self._to_beat, self._rounds_due = None, _ROUNDS_BETWEEN_TRIALS
            self._began, self._rounds = perf_counter(), 0

    def _pair(self, is_paired: bool) -> None:
        if is_paired == self.is_paired:
            return
        self.is_paired = is_paired
        if len(_ALL_CORES) > 1:
            cores = _own_core() if is_paired else _ALL_CORES
            for pid in (getpid(), self._pid):  # only their main threads, so not the watchdog
                keep_to_cores(pid, cores)


def _own_core() -> set[int]:
    fields = proc_file("self/stat").rpartition(b") ")[2].split()
    return {int(fields[_CORE_FIELD])} if fields else _ALL_CORES
