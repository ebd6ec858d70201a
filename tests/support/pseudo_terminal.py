"""Drive a command in a real pseudo-terminal, as someone at a keyboard would."""

import os
import select
import sys
import time
from contextlib import contextmanager

import psutil
import pytest
from click import unstyle

from support import GRADE, environment

CLEAR = "\x1b[2J"
_PATIENCE_SECONDS = 60
# Take the terminal as the controlling one, so that Ctrl-C is a signal; then become the command.
_LOGIN = (
    "import os, signal, sys; os.login_tty(0); signal.signal(signal.SIGINT, signal.SIG_DFL); "
    "os.execv(sys.argv[1], sys.argv[1:])"
)


class Terminal:
    def __init__(self, process, master):
        self.process, self.master = process, master
        self._received = b""
        self._read_up_to = 0

    @property
    def raw(self):
        return self._received.decode(errors="replace").replace("\r\n", "\n")

    @property
    def screen(self):
        """The text since the screen was last cleared."""
        return unstyle(self.raw.rpartition(CLEAR)[2])

    def type(self, keys):
        os.write(self.master, keys.encode())

    def expect(self, *texts):
        """Wait for each text in turn, after whatever was expected before. Return the screen."""
        for text in texts:
            while (position := unstyle(self.raw).find(text, self._read_up_to)) < 0:
                assert self._read(), f"It ended without {text!r}:\n{self.screen}"
            self._read_up_to = position + len(text)
        return self.screen

    def finish(self):
        """Wait for the end, and return the exit status."""
        while self._read():
            pass
        assert "Traceback" not in self.raw, self.raw
        return self.process.wait(_PATIENCE_SECONDS)

    def _read(self):
        ready = select.select([self.master], [], [], _PATIENCE_SECONDS)[0]
        assert ready, f"Nothing more is coming:\n{self.screen}"
        try:
            data = os.read(self.master, 65536)
        except OSError:  # how Linux says that the other end has closed
            data = b""
        self._received += data
        return bool(data)


@contextmanager
def in_terminal(*args, cwd, env=None, size=(40, 100)):
    termios = pytest.importorskip("termios", reason="this system has no pseudo-terminals")
    master, slave = os.openpty()
    termios.tcsetwinsize(slave, size)
    variables = environment(TERM="xterm") | (env or {})
    variables = {name: v for name, v in variables.items() if name not in ("COLUMNS", "LINES")}
    command = [sys.executable, "-S", "-c", _LOGIN, *GRADE, *map(str, args)]
    process = psutil.Popen(command, cwd=cwd, env=variables, stdin=slave)
    os.close(slave)
    try:
        yield Terminal(process, master)
    finally:
        if process.poll() is None:
            process.kill()
        process.wait()
        os.close(master)


def wait_until(condition):
    deadline = time.monotonic() + _PATIENCE_SECONDS
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)
