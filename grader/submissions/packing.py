"""The zip that a student hands in. `grade submit` and the course's web site both make it."""

from __future__ import annotations

from collections.abc import Mapping

from grader.util.archives import zipped


def pack(answers: Mapping[str, Mapping[str, bytes]]) -> bytes:
    """Give each exercise a folder, as in a workspace. `answers` has the files of each exercise."""
    return zipped(
        {f"{name}/{file}": data for name, files in answers.items() for file, data in files.items()}
    )
