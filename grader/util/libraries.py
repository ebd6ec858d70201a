"""Notice that a library was installed, removed or changed, without importing any."""

from __future__ import annotations

import os
import re
import sys
import sysconfig
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from grader.util.digests import digest
from grader.util.files import walk

_MODULES = (".py", ".so", ".pyd")
_ABOUT_LIBRARIES = (".dist-info", ".egg-info", ".egg-link", ".pth")
_TOP_NAME = re.compile(rb"\n([^/,\n]+)")


def libraries_digest(skip: Path) -> str:
    """Digest what a new Python process could import, apart from Python's own modules and `skip`."""
    return digest([list(_describe(folder, skip)) for folder in _library_folders()])


def installed_libraries() -> set[str]:
    """Return the name and version of each library that an installer added, as in "numpy-2.1"."""
    names = (name for folder in _library_folders() for name in _names(folder))
    return {name.removesuffix(".dist-info") for name in names if name.endswith(".dist-info")}


def _library_folders() -> list[Path]:
    """The front of `sys.path` depends on how this process was started, so it does not count."""
    named = filter(None, os.environ.get("PYTHONPATH", "").split(os.pathsep))
    standard = sysconfig.get_path("stdlib")
    start = sys.path.index(standard) + 1 if standard in sys.path else 0
    added = [each for each in sys.path[start:] if os.path.basename(each) != "lib-dynload"]
    return [Path(each) for each in dict.fromkeys(map(os.path.abspath, (*named, *added)))]


def _describe(folder: Path, skip: Path) -> Iterator[object]:
    """An installer's RECORD file has a hash of each file, so only the other files are looked at."""
    if not os.path.isdir(folder):
        yield _stamp(folder)  # a zip, or nothing
        return
    names, recorded = _names(folder), set()
    for name in names:
        if name.endswith(_ABOUT_LIBRARIES):
            yield os.fsencode(name)
            with suppress(OSError):
                record = (folder / name / "RECORD").read_bytes()
                recorded.update(_TOP_NAME.findall(b"\n" + record))
                yield digest(record)
    for name in names:
        if os.fsencode(name) not in recorded and folder / name != skip:
            yield from map(_stamp, _importable(folder / name))


def _importable(path: Path, *, is_top: bool = True) -> Iterator[Path]:
    if path.name.endswith(_MODULES):
        yield path
    elif os.path.isfile(path / "__init__.py"):
        yield from (file for _, file in walk(path, follow_links=False))
    elif is_top and path.name.isidentifier():
        # This may be a package with no __init__.py. It may be any large folder too, so stop here.
        for name in _names(path):
            yield from _importable(path / name, is_top=False)


def _names(folder: Path) -> list[str]:
    try:
        return sorted(name for name in os.listdir(folder) if name != "__pycache__")
    except OSError:
        return []


def _stamp(path: Path) -> object:
    try:
        facts = os.stat(path)
    except OSError:
        return None
    return os.fsencode(path), facts.st_size, facts.st_mtime_ns
