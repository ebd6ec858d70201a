"""The small records in `.grade/`. Losing one is never worth more than a note."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import TypeVar

import click
import msgspec

from grader.util.files import write_atomically
from grader.util.text import decode, printable

T = TypeVar("T")

STATE_FOLDER = ".grade"
_FORMAT = 1


class _Stored(msgspec.Struct):
    format: int
    entries: object = None


def print_note(message: str) -> None:
    click.echo(printable(f"Note: {message}"), err=True)


class StateFile:
    """A JSON file of entries by name. `mend` tells the student how to get lost ones back."""

    def __init__(
        self, folder: Path, name: str, mend: str = "", note: Callable[[str], None] = print_note
    ) -> None:
        self._path = folder / f"{name}.json"
        self._mend, self._note = mend, note
        self._is_newer = False
        self._noted: set[str] = set()

    def read(self, kind: type[T]) -> dict[str, T]:
        try:
            stored = msgspec.json.decode(decode(self._path.read_bytes()), type=_Stored)
            self._is_newer = stored.format > _FORMAT
            if not self._is_newer:
                entries: dict[str, T] = msgspec.convert(stored.entries, dict[str, kind])  # type: ignore[valid-type]
                return entries
            self._say(f"{self._path} is from a newer kata-grader. Upgrade it to use that file.")
        except FileNotFoundError:
            pass
        except OSError as error:
            self._report_unusable(error)
        except (ValueError, RecursionError):
            self._say(f"{self._path} is damaged. Your work is safe. {self._mend}".strip())
        return {}

    def write(self, entries: Mapping[str, object]) -> None:
        """Replace what `read` returned."""
        if not self._is_newer:
            try:
                stored = msgspec.json.encode(_Stored(_FORMAT, entries))
                write_atomically(self._path, msgspec.json.format(stored) + b"\n")
            except OSError as error:
                self._report_unusable(error)

    def _report_unusable(self, error: OSError) -> None:
        self._say(
            f"{self._path} cannot be used, so progress is not kept. Your work is safe. To mend "
            f"it, rename {self._path.parent} and run `grade` again. ({error.strerror})"
        )

    def _say(self, message: str) -> None:
        cause = message.rpartition(" (")[0] or message
        if cause not in self._noted:
            self._noted.add(cause)
            self._note(message)
