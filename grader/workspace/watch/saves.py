"""Hear of saved files at once. The loop also looks now and then, so a missed save is only late."""

from __future__ import annotations

import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from grader.workspace.watch.events import Post, Saved

# Changes are reported after one quiet step; watchfiles' own 50 ms would double the wait.
_STEP_MS = 4
_LONGEST_BURST_MS = 100


@contextmanager
def saves(folders: Sequence[Path], post: Post) -> Iterator[None]:
    """Folders are watched, not files, because many editors save by renaming a new file."""
    stop = threading.Event()

    def listen() -> None:
        import watchfiles

        with suppress(OSError, RuntimeError):  # such as the system's limit on watches
            for changes in watchfiles.watch(
                *filter(Path.is_dir, folders),
                watch_filter=None,
                step=_STEP_MS,
                debounce=_LONGEST_BURST_MS,
                stop_event=stop,
                ignore_permission_denied=True,
            ):
                post(Saved(frozenset(path for _, path in changes)))

    thread = threading.Thread(target=listen, daemon=True)
    thread.start()
    try:
        yield
    finally:
        stop.set()
        thread.join()
