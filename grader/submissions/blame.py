"""Whose fault it is when a submission cannot be used.

`Refused` is the student's, and earns a 0. An OSError is the machine's or the download's, and
leaves the score blank. So nothing that a student can hand in may raise an OSError.
"""

from __future__ import annotations

import errno
import time
from collections.abc import Callable
from contextlib import suppress
from typing import TypeVar

from grader.model.limits import MIB

T = TypeVar("T")

_TRIES = 3
_PAUSE_SECONDS = 0.05
# A very deep folder, a loop of links or a wild offset in a zip causes these.
_CAUSED_BY_CONTENT = (errno.ENAMETOOLONG, errno.ELOOP, errno.EINVAL, errno.EOVERFLOW, errno.EFBIG)


class Refused(Exception):
    """A submission, or one of its files, cannot be used. The text tells the student why."""


class TooLarge(Refused):
    """A submission, or one of its files, is over a limit."""


class Unreadable(OSError):
    """The machine cannot read a file. The text gives the cause and the next step."""


def require_size(what: str, size: int, limit: int, kind: str, advice: str = "Trim it.") -> None:
    if size > limit:
        raise TooLarge(f"{what} is over the limit of {limit // MIB} MiB for {kind}. {advice}")


def is_the_machines(error: Exception) -> bool:
    return isinstance(error, OSError) and error.errno not in _CAUSED_BY_CONTENT


def retried(action: Callable[[], T], pause: float = _PAUSE_SECONDS) -> T:
    """Try a few times, since a network drive or a virus scanner may fail for only a moment."""
    for _ in range(_TRIES - 1):
        with suppress(OSError):
            return action()
        time.sleep(pause)
    return action()


def explained(what: str, error: OSError) -> Unreadable:
    if isinstance(error, Unreadable):
        return error
    step = "Allow this user to read it" if isinstance(error, PermissionError) else "Check the disk"
    return Unreadable(
        f"{what} cannot be read ({error.strerror or error}). {step}, or download it again. Then "
        "run the same command."
    )
