"""Start, confine, watch and kill a student's process. This package knows no proxy and no pytest.

- The trusted process runs `launch`, `processes`, `folders`, `watchdog` and `stack_dump`.
- The student's process confines itself before it loads any of the student's code. It runs
  `resources` on every system. On Linux it also runs `linux` (which combines `landlock` and
  `seccomp`) or `other_user`. The fork server prepares those rules once, for all its children, and
  tries them with `self_test`.
- A process that runs guarded checks or matches confines itself too, less tightly, with `checks`.
- The trusted process tells the machine's faults from the student's with `cores`, `incidents` and
  `witness`.

The *lifeline* is a pipe that the trusted process closes to ask the student's process to exit. The
*stack dump* is a file in which the student's process then writes which lines it was running.
"""

from typing import TypedDict

# Options of prctl(2).
PR_SET_PDEATHSIG = 1
PR_SET_NO_NEW_PRIVS = 38

# Beside the student's folders. It holds the checks' own temporary files, and outlasts a job.
CHECKS_FOLDER = "checks"

# A forked process sends this in place of a number if it fails before any of the student's code.
NOT_SET_UP = b"not set up"


class Unavailable(Exception):
    """This machine lacks something that the sandbox needs. The message says what is missing."""


class ServerSettings(TypedDict):
    """What the launcher tells the fork server when it starts the server."""

    code: str  # the folder with the student's code
    work: str  # the only folder in which that code may write
    confine: bool
    private: list[str]  # paths to hide
    readable: list[str]  # paths to show, besides Python and its libraries
    end: str  # see `Launcher`
    libraries: list[str]  # modules to import before the first fork
    user: str | None  # the user to run as, if there is no sandbox


class ServerReport(TypedDict, total=False):
    """The fork server's answer, from which the launcher builds a `Confinement`."""

    measures: list[str]
    landlock: int
    leak: str | None
    unavailable: str
    user_fault: str | None
