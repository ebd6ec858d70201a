"""Split a file into the parts that run, or fail, on their own. An ordinary file is one cell."""

from __future__ import annotations

from collections.abc import Iterator

from grader.model import notebooks
from grader.model.sources import Sources


def first_lines(sources: Sources, file: str) -> list[int]:
    return [line for line, _ in sources.cells.get(file, [(1, 0)])]


def cells_of(sources: Sources, file: str) -> Iterator[str]:
    """Yield the text of each cell, in which each line has its number in the whole file."""
    return notebooks.split(sources.files[file].decode(errors="replace"), first_lines(sources, file))
