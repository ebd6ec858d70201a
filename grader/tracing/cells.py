"""Split a file into the parts that run, or fail, on their own."""

from __future__ import annotations

from grader.model.sources import Sources


def cells_of(sources: Sources, file: str) -> list[tuple[int, str]]:
    """Return the first line and the text of each cell. An ordinary file is one cell."""
    text = sources.files[file].decode(errors="replace")
    if not sources.cells.get(file):
        return [(1, text)]
    lines = text.split("\n")
    starts = [line for line, _ in sources.cells[file]]
    return [
        (start, "".join(f"{line}\n" for line in lines[start - 1 : end - 1]))
        for start, end in zip(starts, [*starts[1:], len(lines) + 1], strict=True)
    ]
