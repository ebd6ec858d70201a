"""What is kept between runs, in the output folder's `.grade/`."""

from __future__ import annotations

import os
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO, TypeVar

from msgspec import Struct

from grader.model.results import ExerciseResult
from grader.util import stored
from grader.util.digests import digest
from grader.util.errors import UsageError

S = TypeVar("S", bound=stored.Stored)


class Marks(Struct, frozen=True):
    """One student's result in one exercise."""

    shown: ExerciseResult  # as `feedback` allows
    unredacted: ExerciseResult | None = None  # if that differs
    digest: str = ""  # of all that the result depends on

    @property
    def full(self) -> ExerciseResult:
        return self.unredacted or self.shown


class Record(stored.Stored, kw_only=True):
    """One student's results."""

    marks: dict[str, Marks] = {}  # by exercise
    published: str = ""  # a digest of the reports as they were written


class Standing(Struct, array_like=True):
    label: str
    score: float | None


class Ledger(stored.Stored, kw_only=True):
    """How the last finished run left things."""

    exercises: list[str] = []
    labels: set[str] = set()  # of every report that may be there, a killed run's too
    standings: dict[str, Standing] = {}  # by student key
    files: dict[str, str] = {}  # a digest of each file that an instructor might edit


class Store:
    def __init__(self, out: Path) -> None:
        self.out = out
        self._folder = out / ".grade" / "class"
        self._records = os.path.join(self._folder, "results")
        self.ledger = _load(self._folder / "ledger.json", Ledger) or Ledger()

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Keep a second run out, and sweep up what a killed one left half written."""
        self._folder.mkdir(parents=True, exist_ok=True)
        with open(self._folder / "lock", "ab") as lock:
            if not _acquire(lock):
                raise UsageError(
                    f"Another `grade class` is writing to {self.out}. Wait for it to finish."
                )
            for folder in (
                self.out,
                self._records,
                self._folder,
                self.out / "reports",
                self.out / "instructor",
            ):
                with suppress(OSError):
                    for name in os.listdir(folder):
                        if name.startswith(".") and name.endswith(".partial"):
                            os.unlink(os.path.join(folder, name))
            yield

    def expect_reports(self, labels: Iterable[str]) -> None:
        if new := set(labels) - self.ledger.labels:
            self.ledger.labels |= new
            self.save_ledger()

    def load(self, key: str) -> Record | None:
        return _load(self._record_path(key), Record)

    def save(self, key: str, record: Record) -> None:
        stored.save(self._record_path(key), record)

    def save_ledger(self) -> None:
        stored.save(self._folder / "ledger.json", self.ledger)

    def _record_path(self, key: str) -> str:
        return os.path.join(self._records, f"{digest(key)[:32]}.json")


def _acquire(lock: BinaryIO) -> bool:
    """Windows and some network drives have no such lock. Each write is still whole there."""
    try:
        if sys.platform != "win32":
            import fcntl

            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except (ImportError, OSError) as error:
        return not isinstance(error, BlockingIOError)
    return True


def _load(path: str | Path, kind: type[S]) -> S | None:
    """A damaged file counts as absent, so its work is done again."""
    try:
        return stored.load(path, kind)
    except (stored.Damaged, NotADirectoryError):
        return None
    except stored.NewerFormat as error:
        raise UsageError(f"{error} Or choose another --out.") from None
