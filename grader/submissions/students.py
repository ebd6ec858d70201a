"""A student in a class, and the label that names their files."""

from __future__ import annotations

import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from grader.submissions.submission import Submission
from grader.util.digests import digest

_LONGEST_LABEL = 120  # in bytes, leaving room for an id and a suffix
_RESERVED = re.compile(r"(?i)(con|prn|aux|nul|com\d|lpt\d)(\.|$)")  # on Windows


class Submitted(NamedTuple):
    """When a download says that some work was handed in, in the download's own words."""

    text: str = ""
    receipt: str = ""  # the same time, as Blackboard's receipt gives it
    first: str = ""  # the time of the first attempt, if there were several


class Student(NamedTuple):
    """A member of the class, who may or may not have handed in work."""

    key: str  # unique, and the same in the next download
    name: str
    open: Callable[[], Submission]  # lists their files each time, and never raises
    source: str = ""  # where the work is in the download; empty if there is none
    id: str = ""
    email: str = ""
    late: bool | None = False  # None if the platform may say so, in words that are not known
    notes: tuple[str, ...] = ()
    label: str = ""  # unique whatever the letter case, and safe as a file name anywhere
    submitted: Submitted = Submitted()
    is_in_doubt: bool = False  # they have no work, but some under another name may be theirs

    @property
    def title(self) -> str:
        """Return the name for a page, with whatever tells it from a classmate's equal name."""
        extra = self.label.removeprefix(f"{_file_name(self.name)}-")
        return self.name if extra == self.label else f"{self.name} ({extra})"


def labelled(students: Iterable[Student]) -> list[Student]:
    """Sort the students and give each a label. Equal names get an id or a source added."""
    ordered = sorted(students, key=lambda student: (student.name.casefold(), student.key))
    labels = [_file_name(student.name) for student in ordered]
    labels = _told_apart(labels, [student.id or student.source for student in ordered])
    while len({label.casefold() for label in labels}) < len(labels):
        labels = _told_apart(labels, [digest(n, s.key)[:6] for n, s in enumerate(ordered)])
    return [each._replace(label=label) for each, label in zip(ordered, labels, strict=True)]


def _told_apart(labels: Sequence[str], extras: Sequence[str]) -> list[str]:
    uses = Counter(label.casefold() for label in labels)
    return [
        f"{label}-{_file_name(extra, 40)}" if uses[label.casefold()] > 1 else label
        for label, extra in zip(labels, extras, strict=True)
    ]


def _file_name(text: str, longest: int = _LONGEST_LABEL) -> str:
    kept = "".join(
        letter if letter in "-_.@" or unicodedata.category(letter)[0] in "LMN" else " "
        for letter in unicodedata.normalize("NFC", text)
    )
    name = " ".join(kept.split()).encode()[:longest].decode(errors="ignore").strip(" .-")
    return f"_{name}" if _RESERVED.match(name) else name or "student"
