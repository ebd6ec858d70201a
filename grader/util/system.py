"""What differs between systems when the grader starts a process of its own."""

from __future__ import annotations

import os
import signal
import sys
from contextlib import suppress

TYPE_CHECKING = False  # `typing` is slow to import, and `headstart` waits for this module
if TYPE_CHECKING:
    from typing import Any

PACKAGE_PARENT = os.path.abspath(os.path.join(__file__, os.pardir, os.pardir, os.pardir))


def _has_resource_limits() -> bool:
    try:
        import resource
    except ImportError:
        return False
    return hasattr(resource, "setrlimit")


# macOS has `fork`, but its system libraries may crash in a forked process.
CAN_FORK = (
    sys.platform == "linux"
    and all(hasattr(os, name) for name in ("fork", "setsid", "setpgid", "killpg"))
    and all(hasattr(signal, name) for name in ("SIGKILL", "setitimer"))
    and _has_resource_limits()
)


def detached() -> dict[str, Any]:
    """Return the `Popen` options that keep Ctrl-C from a child, so that it can clean up first."""
    if os.name == "nt":
        return {"creationflags": 0x200}  # CREATE_NEW_PROCESS_GROUP
    return {"start_new_session": True}


def all_cores() -> int:
    return len(own_cores()) or os.cpu_count() or 1


def own_cores() -> set[int]:
    """Return the numbers of the cores that this process may use, if the system tells."""
    return os.sched_getaffinity(0) if hasattr(os, "sched_getaffinity") else set()


def keep_to_cores(pid: int, cores: set[int]) -> None:
    """Only speed depends on this, so a refusal is ignored."""
    with suppress(AttributeError, OSError):
        os.sched_setaffinity(pid, cores)
