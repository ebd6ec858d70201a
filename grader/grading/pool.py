"""A trusted child process, and the messages to and from it. It ends when its input closes."""

from __future__ import annotations

import threading
from contextlib import suppress
from typing import Any

from grader.grading.headstart import start
from grader.util.channel import Channel, Garbled


class TrustedProcess:
    """Runs `module.main` in a new interpreter, so its hash seed is fixed."""

    def __init__(self, module: str, expect: Any) -> None:
        self._process = start(module)
        assert self._process.stdin and self._process.stdout
        self._requests, self._replies = self._process.stdin, self._process.stdout
        self._channel = Channel(self._replies.fileno(), self._requests.fileno(), expect=expect)
        self._sending = threading.Lock()

    def send(self, message: object) -> None:
        with self._sending, suppress(OSError):  # `receive` finds out that it has gone
            if not self._requests.closed:
                self._channel.send(message)

    def receive(self) -> Any:
        """Return the next message, or None if the process has gone."""
        try:
            return self._channel.receive()
        except (EOFError, Garbled, OSError):
            return None

    def stop(self) -> None:
        """Tell it to clean up and exit, even in the middle of its work. Any thread may."""
        with self._sending, suppress(OSError):
            self._requests.close()

    def wait(self) -> int:
        self._replies.close()  # it may be blocked on writing
        return self._process.wait()
