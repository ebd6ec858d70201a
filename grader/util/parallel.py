"""Call a function on many items, in several threads at once."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from typing import TypeVar

from grader.util.terminal import ShowProgress, no_progress

T = TypeVar("T")
R = TypeVar("R")


def as_finished(function: Callable[[T], R], items: Iterable[T], threads: int) -> Iterator[R]:
    """Yield each result when it is ready. Only a few items wait in the queue at a time."""
    if threads <= 1:
        yield from map(function, items)
        return
    from concurrent.futures import FIRST_COMPLETED, ThreadPoolExecutor, wait

    pool = ThreadPoolExecutor(threads)
    try:
        futures = (pool.submit(function, item) for item in items)
        running = set(islice(futures, 2 * threads))
        while running:
            # On Windows, Ctrl-C cannot interrupt a wait that has no timeout.
            done, running = wait(running, timeout=0.5, return_when=FIRST_COMPLETED)
            running |= set(islice(futures, len(done)))
            yield from (future.result() for future in done)
    finally:
        pool.shutdown(wait=False, cancel_futures=True)


def threaded_map(
    function: Callable[[T], R],
    items: Iterable[T],
    threads: int,
    show: ShowProgress = no_progress,
    what: str = "",
) -> list[R]:
    """Return the results in the order of the items. Progress reads "3 of 8 `what`"."""
    tasks = list(enumerate(items))
    results: dict[int, R] = {}
    finished = as_finished(lambda t: (t[0], function(t[1])), tasks, min(threads, len(tasks)))
    for index, result in finished:
        results[index] = result
        show(len(results) / len(tasks), f"{len(results):,} of {len(tasks):,} {what}".rstrip())
    return [results[index] for index, _ in tasks]
