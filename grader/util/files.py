"""Write files safely, say why one cannot be written, and read all the files in a folder."""

from __future__ import annotations

import errno
import os
import threading
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path

from grader.util.errors import GraderError, UsageError

_OF_THE_MACHINE = (errno.ENOSPC, errno.EDQUOT, errno.EIO, errno.ENOMEM, errno.EMFILE, errno.ENFILE)
ANOTHER_OUT = "Close any program that has the results open, or choose another --out."


def write_atomically(path: Path, content: str | bytes, *, durable: bool = False) -> None:
    """Write a file so that a crash or a full disk leaves either the old one or the new one.

    Text is written as UTF-8, with its line ends as they are. A `durable` file is on the disk when
    this returns, so it also survives a power cut. That takes longer.
    """
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{os.getpid()}-{threading.get_ident()}.partial")
    try:
        with open(partial, "wb") as file:
            file.write(content.encode() if isinstance(content, str) else content)
            if durable:
                file.flush()
                _sync(file.fileno())
        os.replace(partial, path)
    except BaseException:
        with suppress(OSError):
            partial.unlink()
        raise
    if durable:
        with suppress(OSError):  # Windows cannot open a folder
            folder = os.open(path.parent, os.O_RDONLY)
            try:
                _sync(folder)  # the new name is a part of the folder
            finally:
                os.close(folder)


def append_durably(path: Path, content: bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with open(path, "ab") as file:
        file.write(content)
        file.flush()
        _sync(file.fileno())


def _sync(handle: int) -> None:
    try:
        os.fsync(handle)
    except OSError as error:
        if error.errno not in (errno.EINVAL, errno.ENOTSUP):  # some network drives cannot do it
            raise


def write_files(folder: str | Path, files: Mapping[str, bytes]) -> None:
    """Fill a temporary folder. Each name is a relative path with "/" between its parts."""
    for name, content in files.items():
        path = os.path.join(folder, *name.split("/"))
        if "/" in name:
            os.makedirs(os.path.dirname(path), exist_ok=True)
        with open(path, "wb") as file:
            file.write(content)


def contents(folder: Path) -> Iterator[tuple[str, bytes]]:
    """Yield the relative path and the content of each file, without caches and dot files."""
    return ((name, path.read_bytes()) for name, path in walk(folder))


def walk(folder: Path, *, follow_links: bool = True) -> Iterator[tuple[str, Path]]:
    """Yield the relative and the full path of each file, without caches and dot files."""
    for parent, folders, names in os.walk(folder, followlinks=follow_links):
        folders[:] = sorted(name for name in folders if name != "__pycache__" and name[0] != ".")
        prefix = os.path.join(parent, "")[len(os.path.join(folder, "")) :].replace(os.sep, "/")
        for name in sorted(names):
            if name[0] != "." and os.path.isfile(path := Path(parent, name)):
                yield prefix + name, path


def cannot_write(path: Path, error: OSError, next_step: str) -> GraderError:
    """Return the error to raise. A full or failing disk is not a wrong use of the command."""
    problem = f"{path} cannot be written ({error.strerror})."
    if error.errno in _OF_THE_MACHINE:
        return GraderError(f"{problem} That is a fault of the machine. {next_step}")
    return UsageError(f"{problem} {next_step}")
