"""Run the student's process as another user, so that root can protect files without a sandbox."""

from __future__ import annotations

import ctypes
import os
import pwd
import signal
from contextlib import suppress

from grader.sandbox import PR_SET_NO_NEW_PRIVS, PR_SET_PDEATHSIG, Unavailable
from grader.sandbox.seccomp import SyscallRules


class OtherUser:
    """An ordinary user that the student's process becomes before it loads any code."""

    def __init__(self, name: str) -> None:
        self._user = pwd.getpwnam(name)
        self._libc = ctypes.CDLL(None, use_errno=True)
        self._syscalls = None
        # If seccomp is available, it keeps links out of the folders that the checks read as root.
        with suppress(Unavailable):
            self._syscalls = SyscallRules(self._libc)

    def enter(self) -> None:
        os.setgroups([])
        os.setgid(self._user.pw_gid)
        os.setuid(self._user.pw_uid)
        self._libc.prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0)
        self._libc.prctl(PR_SET_PDEATHSIG, signal.SIGKILL, 0, 0, 0)  # changing user cleared it
        if self._syscalls:
            with suppress(Unavailable):
                self._syscalls.enter()
