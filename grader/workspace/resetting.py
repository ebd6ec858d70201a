"""Restore an exercise's stubs and given files, after making a copy of the student's work."""

from __future__ import annotations

import itertools
import os
import time
from pathlib import Path

from grader.model import visibility
from grader.model.course import Exercise
from grader.model.visibility import Audience
from grader.util.errors import UsageError
from grader.util.files import cannot_write, write_atomically
from grader.util.stored import STATE_FOLDER


def changed_files(exercise: Exercise, workspace: Path) -> dict[Path, bytes]:
    """Return the course's content for each stub or given file that differs in the workspace."""
    original = visibility.exercise_files(exercise, Audience.WORKSPACE)
    folder = workspace / exercise.name
    return {
        folder / file: original[file]
        for file in (*exercise.files, *exercise.given)
        if _read(folder / file) != original[file]
    }


def reset_files(changed: dict[Path, bytes], exercise: Exercise, workspace: Path) -> list[Path]:
    """Copy the student's files, then overwrite them. Return the paths of the copies."""
    work = {path: content for path in changed if (content := _read(path)) is not None}
    copies = []
    try:
        backup = _new_backup(workspace / STATE_FOLDER / "backups" / exercise.name) if work else None
        for path, content in work.items():
            assert backup
            copies.append(backup / path.relative_to(workspace / exercise.name))
            write_atomically(copies[-1], content)
    except OSError as error:
        raise UsageError(
            f"No copy of your work can be kept in {workspace / STATE_FOLDER} ({error.strerror}), "
            "so nothing was reset. If that is a file, rename it. If the disk is full, make room. "
            "Then try again."
        ) from None
    for path, content in changed.items():
        try:
            write_atomically(path, content)
        except OSError as error:
            kept = f" A copy of your work is in {backup}." if backup else ""
            advice = f"Close any program that has it open, and try again.{kept}"
            raise cannot_write(path, error, advice) from None
    return copies


def _read(path: Path) -> bytes | None:
    try:
        return path.read_bytes()
    except FileNotFoundError:
        return None
    except OSError as error:
        raise UsageError(
            f"{path} cannot be read ({error.strerror}), so nothing was reset. Move it away, and "
            "try again."
        ) from None


def _new_backup(parent: Path) -> Path:
    stamp = time.strftime("%Y-%m-%d-%H%M%S")
    names = itertools.chain([stamp], (f"{stamp}-{number}" for number in itertools.count(2)))
    folder = next(parent / name for name in names if not os.path.lexists(parent / name))
    folder.mkdir(parents=True)
    return folder
