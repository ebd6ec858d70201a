"""A download as a tree of entries, which is the same for a folder and for a zip.

`submission` does the listing. This module only groups the files, and unpacks nothing.
"""

from __future__ import annotations

import os
import stat
import unicodedata
import zipfile
from collections.abc import Callable, Collection, Iterable, Iterator
from functools import partial
from pathlib import Path
from typing import NamedTuple

from grader.submissions.submission import (
    File,
    Refused,
    is_clutter,
    list_folder,
    list_zip,
    member_files,
    open_folder,
)
from grader.util.errors import UsageError

_Members = list[tuple[str, zipfile.ZipInfo]]


class Entry(NamedTuple):
    """A file or a folder in a download."""

    name: str
    # Everything in a folder, by relative path; for a file, itself. May raise Refused or OSError.
    files: Callable[[], Iterable[tuple[str, File]]]
    children: Callable[[], list[Entry]] | None = None  # None for a file


def top_entries(path: Path, skip: Collection[Path] = ()) -> list[Entry]:
    """List a folder or a zip, in order, without clutter and without the paths in `skip`."""
    try:
        if path.is_dir():
            return _on_disk(os.path.realpath(path), {os.path.realpath(each) for each in skip})
        if not stat.S_ISREG(path.stat().st_mode):
            raise zipfile.BadZipFile
        archive = zipfile.ZipFile(path)
    except FileNotFoundError:
        raise UsageError(f"{path} does not exist. Check the path.") from None
    except OSError as error:
        raise UsageError(f"{path} cannot be opened ({error.strerror}). Check the path.") from None
    except (zipfile.BadZipFile, ValueError, NotImplementedError):
        raise UsageError(
            f"{path} is not a folder or a whole zip. Name the folder or zip that holds everybody's "
            "work; if it is a zip, download it again."
        ) from None
    return _in_zip(path.name, archive, list_zip(archive))


def _on_disk(folder: str, skip: set[str]) -> list[Entry]:
    entries = []
    for listed, found in list_folder(folder):
        if found.path in skip:
            continue
        name = unicodedata.normalize("NFC", listed)  # a student has the same name as in a zip
        if os.path.isdir(found.path):
            children = partial(_readable_children, found.path, skip)
            entries.append(Entry(name, partial(open_folder, Path(found.path)), children))
        else:
            entries.append(Entry(name, partial(_loose_file, name, found.path)))
    return sorted(entries, key=lambda entry: entry.name)


def _readable_children(folder: str, skip: set[str]) -> list[Entry]:
    try:
        return _on_disk(folder, skip)
    except OSError:
        return []


def _loose_file(name: str, path: str) -> Iterator[tuple[str, File]]:
    facts = os.lstat(path)
    if not stat.S_ISREG(facts.st_mode):  # a link could lead to a classmate's file
        raise Refused(f"{name} is a link (symlink), or a special file. Hand in the file itself.")
    yield name, File(facts.st_size, Path(path).read_bytes, path, os.path.dirname(path))


def _in_zip(label: str, archive: zipfile.ZipFile, members: _Members) -> list[Entry]:
    entries = []
    folders: dict[str, _Members] = {}
    for path, member in members:
        name, slash, rest = path.lstrip("/").removeprefix("./").partition("/")
        if not name or (is_clutter(name) and name != ".."):
            continue
        if name == ".." or not slash:
            name += slash + rest
            entries.append(Entry(name, partial(member_files, label, archive, [(name, member)])))
        else:
            folders.setdefault(name, []).extend([(rest, member)] if rest else [])
    for name, inside in folders.items():
        files = partial(member_files, label, archive, inside)
        entries.append(Entry(name, files, partial(_in_zip, label, archive, inside)))
    return sorted(entries, key=lambda entry: entry.name)
