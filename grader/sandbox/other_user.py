"""Run the student's process as another user, so that root can protect files without a sandbox."""

from __future__ import annotations

import ctypes
import os
import pwd
import signal
from contextlib import suppress

from grader.sandbox import PR_SET_NO_NEW_PRIVS, PR_SET_PDEATHSIG, Unavailable
from grader.sandbox.seccomp import SyscallRules
from grader.sandbox.self_test import (
    first_that,
    in_a_child,
    is_of_a_course,
    python_files,
    reading,
    secrets,
)


class OtherUser:
    """An ordinary user that the student's process becomes before it loads any code."""

    def __init__(self, name: str) -> None:
        self._user = pwd.getpwnam(name)
        self._libc = ctypes.CDLL(None, use_errno=True)
        self._syscalls = None
        # If seccomp is available, it keeps links out of the folders that the checks read as root.
        with suppress(Unavailable):
            self._syscalls = SyscallRules(self._libc)

    def self_test(self, private: list[str], temporary: str) -> str | None:
        """Say what is wrong, if this user can read the course's secrets or cannot run Python."""
        hidden = reading(file for each in filter(is_of_a_course, private) for file in secrets(each))
        needed = reading(python_files())
        needed[f"enter {temporary}"] = lambda: os.chdir(temporary)

        def test() -> tuple[str | None, str | None]:
            self.enter()
            return first_that(True, hidden), first_that(False, needed)

        leak, lack = in_a_child(test)
        start = f"GRADER_STUDENT_USER failed its self-test: the user {self._user.pw_name} could"
        if leak:
            return f"{start} {leak}. Close the course's folder to that user with `chmod 700`."
        return lack and (
            f"{start} not {lack}, so right answers would fail. Open it and the folders above it to "
            "that user with `chmod o+rX`, or move it to a folder such as /opt."
        )

    def enter(self) -> None:
        os.setgroups([])
        os.setgid(self._user.pw_gid)
        os.setuid(self._user.pw_uid)
        self._libc.prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0)
        self._libc.prctl(PR_SET_PDEATHSIG, signal.SIGKILL, 0, 0, 0)  # changing user cleared it
        if self._syscalls:
            with suppress(Unavailable):
                self._syscalls.enter()
