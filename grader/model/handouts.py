"""The records in a handout. `grade release` writes them, and `grade update` reads them."""

from __future__ import annotations

from pathlib import Path

from grader.util.stored import StateFile

COURSE_FOLDER = ".course"  # holds the public part of the course, and the grader's wheel


def released_digests(handout: Path) -> StateFile:
    """For each file, a digest of what was released. It shows whether the file was edited since."""
    return StateFile(handout / COURSE_FOLDER, "released")


def release_times(handout: Path) -> StateFile:
    """For each exercise, when its handout last changed, in seconds since 1970.

    Exercises with the same time came in the same handout. Early handouts have no times.
    """
    return StateFile(handout / COURSE_FOLDER, "times")
