"""Say whose fault it is when an instructor's command cannot write a file."""

from __future__ import annotations

import errno
from pathlib import Path

from grader.util.errors import GraderError, UsageError

_OF_THE_MACHINE = (errno.ENOSPC, errno.EDQUOT, errno.EIO, errno.ENOMEM, errno.EMFILE, errno.ENFILE)


def cannot_write(path: Path, error: OSError, next_step: str) -> GraderError:
    """Return the error to raise. A full or failing disk is not a wrong use of the command."""
    problem = f"{path} cannot be written ({error.strerror})."
    if error.errno in _OF_THE_MACHINE:
        return GraderError(f"{problem} That is a fault of the machine. {next_step}")
    return UsageError(f"{problem} {next_step}")
