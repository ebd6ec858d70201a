"""Find outputs that were saved in a stub notebook, where they may show the answers."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress

from grader.model.course import Exercise
from grader.model.notebooks import is_notebook
from grader.model.notebooks.cells import read_cells

_CELLS_NAMED = 6


def stored_outputs(exercise: Exercise) -> Iterator[str]:
    """Yield a warning for each such notebook."""
    for file, data in exercise.read(list(filter(is_notebook, exercise.files))).items():
        numbers = []
        with suppress(ValueError):  # grading the stub reports a damaged notebook
            numbers = [str(cell.number) for cell in read_cells(data) if cell.has_outputs]
        if numbers:
            more = f" and {len(numbers) - _CELLS_NAMED} more" if numbers[_CELLS_NAMED:] else ""
            cells = f"cell{'s' if numbers[1:] else ''} {', '.join(numbers[:_CELLS_NAMED])}{more}"
            yield (
                f"The stub exercises/{exercise.name}/{file} has saved outputs ({cells}), which "
                "students will see. If they show an answer, clear them in Jupyter and save the "
                "notebook before you hand it out."
            )
