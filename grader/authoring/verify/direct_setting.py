"""Read and write an exercise's `direct` setting."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path

import tomlkit
from tomlkit.items import AoT, Array, Table

from grader.model.course import Exercise
from grader.util.files import cannot_write, write_atomically
from grader.util.text import encoding_of


def direct_line(exercise: Exercise, files: Sequence[str]) -> str:
    """Return the setting as it must be written for `files` to be direct too."""
    earlier = () if isinstance(exercise.direct, bool) else exercise.direct
    return tomlkit.dumps({"direct": [*earlier, *files]}).strip()


def add_direct(settings_file: Path, files: Sequence[str]) -> None:
    """Add `files` to the setting. The comments, the encoding and the line ends stay as they are."""
    path = settings_file.resolve()
    try:
        data = path.read_bytes()
        encoding = encoding_of(data).replace("ascii", "utf-8")  # a file's name may need more
        text = data.decode(encoding, "surrogateescape")
        changed = _with_direct(text, files).encode(encoding, "surrogateescape")
        with path.open("ab"):  # replacing a file would ignore that it is read-only
            mode = path.stat().st_mode
        write_atomically(path, changed)
        path.chmod(mode)
    except OSError as error:
        raise cannot_write(settings_file, error, "Fix that, and run the command again.") from None


def _with_direct(text: str, files: Sequence[str]) -> str:
    line_end = next((end for end in ("\r\n", "\r") if end in text), "\n")
    document = tomlkit.parse(text.replace(line_end, "\n"))
    if isinstance(listed := document.get("direct"), Array):
        listed.extend(files)
    elif "direct" in document:
        document["direct"] = list(files)
    else:
        # tomlkit would put a new key between a [table] and the comment above that table.
        *_, last = (
            item for key, item in document.body if key and not isinstance(item, Table | AoT)
        )
        last.trivia.trail = "\n" + tomlkit.dumps({"direct": list(files)})
    return document.as_string().replace("\n", line_end)
