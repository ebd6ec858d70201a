"""Measure the CPU time that one process spends on copying values and passing messages."""

from __future__ import annotations

from time import thread_time  # bound now, because a check may patch `time` later


class CopyClock:
    """A stopwatch. It is stopped while a check or the student's code runs."""

    def __init__(self) -> None:
        self.is_running = False
        self.seconds = 0.0  # up to the last stop
        self._started = 0.0

    def start(self) -> None:
        self.is_running, self._started = True, thread_time()

    def stop(self) -> None:
        self.seconds += self.since_start()
        self.is_running = False

    def since_start(self) -> float:
        return max(thread_time() - self._started, 0.0) if self.is_running else 0.0
