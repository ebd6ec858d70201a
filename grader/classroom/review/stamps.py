"""Which version of the work each entry was about, so that a change since then is noticed.

`grade review` stamps what it saves, in a file that travels with the reviewer's sheet. `grade class`
stamps any other entry when it first sees it, with the work that reviewers could see until then.
"""

from __future__ import annotations

from collections.abc import Mapping
from pathlib import Path

from grader.classroom.review.folios import Version
from grader.classroom.review.sheets import FOLDER, GROUP, Entry
from grader.util import stored
from grader.util.digests import digest

_SUFFIX = ".seen.json"


class _StampFile(stored.Stored, kw_only=True):
    stamps: dict[str, str] = {}  # by the digest of an entry


class Stamps:
    """All the stamps of one results folder."""

    def __init__(self, out: Path) -> None:
        self.warnings: list[str] = []
        self._folder = out / FOLDER
        self._first_seen = out / stored.STATE_FOLDER / "class" / f"reviews{_SUFFIX}"
        paths = [self._first_seen, *sorted(self._folder.glob(f"*{_SUFFIX}"))]
        self._files = {path: self._load(path) for path in paths}

    def has(self, entry: Entry) -> bool:
        return bool(self._stamps_of(entry))

    def is_outdated(self, entry: Entry, version: Version) -> bool:
        return self.has(entry) and _stamp(entry, version) not in self._stamps_of(entry)

    def add(self, versions: Mapping[Entry, Version], reviewer: str | None = None) -> None:
        path = self._folder / f"{reviewer}{_SUFFIX}" if reviewer else self._first_seen
        if versions:
            known = self._files.setdefault(path, {})
            known |= {_key(entry): _stamp(entry, version) for entry, version in versions.items()}
            stored.save(path, _StampFile(stamps=known), durable=True)

    def _stamps_of(self, entry: Entry) -> set[str]:
        key = _key(entry)
        return {stamps[key] for stamps in self._files.values() if key in stamps}

    def _load(self, path: Path) -> dict[str, str]:
        try:
            return (stored.load(path, _StampFile) or _StampFile()).stamps
        except (stored.Damaged, OSError):
            self.warnings.append(
                f"{path} cannot be read, so a change in the work since a review may go unnoticed. "
                "Restore that file, or delete it."
            )
            return {}


def _key(entry: Entry) -> str:
    """The reviewer is left out, so that a sheet may be renamed."""
    points = None if entry.points is None else float(entry.points)
    return digest(entry.place, points, entry.comment)[:16]


def _stamp(entry: Entry, version: Version) -> str:
    """After a regrade, the same work may no longer make the mistake of its group."""
    return version.work + (version.group if entry.place.item == GROUP else "")
