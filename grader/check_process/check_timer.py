"""The limit by the clock on a whole check, which leaves out time spent waiting for a core."""

from __future__ import annotations

import signal
from collections.abc import Callable
from time import monotonic, process_time

from grader.sandbox.cores import queued_seconds
from grader.sandbox.watchdog import Watchdog

_SHORTEST_WAIT_SECONDS = 0.05


def when_time_is_up(seconds: float, action: Callable[[], None]) -> None:
    """Handle the alarm that pytest-timeout has just set, and put it off while time is left."""
    start, start_cpu = _clock(), process_time()

    def ring(number: int, frame: object) -> None:
        left = seconds - max(_clock() - start, process_time() - start_cpu)
        if left > 0:
            signal.setitimer(signal.ITIMER_REAL, max(left, _SHORTEST_WAIT_SECONDS))
        else:
            action()

    signal.signal(signal.SIGALRM, ring)


def _clock() -> float:
    return monotonic() - queued_seconds() - Watchdog.queued_seconds
