"""Interrupt some work when the user has waited long enough."""

from __future__ import annotations

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

_TICK_SECONDS = 0.1


@contextmanager
def time_limit(
    since: float, seconds: float, at_least: float, interrupt: Callable[[], None]
) -> Iterator[None]:
    """Call `interrupt`, again and again, from `seconds` after `since` until the block ends.

    The block gets `at_least` seconds in any case. On an overloaded machine both times are
    stretched, since the work spends most of them waiting for a core.
    """
    began, has_ended = time.monotonic(), threading.Event()

    def is_over(stretch: float) -> bool:
        return time.monotonic() > max(since + seconds * stretch, began + at_least * stretch)

    def watch() -> None:
        while not has_ended.wait(_TICK_SECONDS):
            if is_over(1) and is_over(_overload()):
                interrupt()

    thread = threading.Thread(target=watch, daemon=True)
    thread.start()
    try:
        yield
    finally:
        has_ended.set()
        thread.join()


def _overload() -> float:
    """Return 1, unless more than two processes want each core."""
    import psutil

    return max(psutil.getloadavg()[0] / (2 * (psutil.cpu_count() or 1)), 1)
