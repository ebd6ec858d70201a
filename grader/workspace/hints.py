"""Give out an exercise's hints one at a time."""

from __future__ import annotations

import os
import textwrap
from collections.abc import Callable

from grader.model.course import Exercise
from grader.model.locate import Location
from grader.util.digests import digest
from grader.util.stored import STATE_FOLDER, StateFile, print_note
from grader.util.terminal import style


class Hints:
    """Remembers how many hints of each exercise the student has seen."""

    def __init__(self, location: Location, note: Callable[[str], None] = print_note) -> None:
        if location.workspace:
            folder = location.workspace / STATE_FOLDER
        else:  # the course may be inside the installed package, where nothing is ever written
            from platformdirs import user_cache_path

            course = digest(os.fsencode(location.course.root))[:32]
            folder = user_cache_path("kata-grader", appauthor=False) / "hints" / course
        self._file = StateFile(folder, "hints", "The hints start again from the first.", note)
        self._seen: dict[str, int] = {}  # used if the file cannot be written

    def reveal(self, exercise: Exercise) -> int:
        """Count one more hint as seen, and return how many have been seen."""
        seen = self._seen | self._file.read(int)
        count = min(max(seen.get(exercise.name, 0), 0) + 1, len(exercise.hints))
        self._seen = seen | {exercise.name: count}
        self._file.write(self._seen)
        return count


def render_hints(exercise: Exercise, count: int) -> str:
    """Show the first `count` hints."""
    if not exercise.hints:
        return f"{exercise.name} has no hints. Its lesson may help: grade show {exercise.name}"
    blocks = []
    for number, hint in enumerate(exercise.hints[:count], 1):
        heading = style(f"Hint {number} of {len(exercise.hints)}", "cyan", bold=number == count)
        blocks.append(f"{heading}\n{textwrap.indent(hint.rstrip(), '  ')}")
    return "\n".join(blocks)
