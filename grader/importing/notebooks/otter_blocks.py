"""Bring the other ways of marking Otter's blocks into the usual one, which uses raw cells."""

from __future__ import annotations

import re
from collections.abc import Iterator

from grader.importing.notebooks.notebook import Cell

_FENCE = re.compile(r"(?ms)^[ \t]*```otter[ \t]*\n(.*?)\n[ \t]*```[ \t]*$")
_OLD_BLOCK = re.compile(r"(?s)```\s*BEGIN (QUESTION|ASSIGNMENT)[ \t]*\n(.*?)```")
_OLD_TEST = re.compile(r"(?i)\s*(#+\s*(HIDDEN\s*)?TEST\b|.*#\s*BEGIN\s*TEST\s*CONFIG)")
_OLD_ANSWER = re.compile(r"(?im)^\s*(<strong>|\*\*)solution:?(</strong>|\*\*)")


def with_raw_cells(cells: list[Cell]) -> list[Cell]:
    return list(_from_old_format(list(_unfenced(cells))))


def _unfenced(cells: list[Cell]) -> Iterator[Cell]:
    """Colab has no raw cells, so a Markdown cell may hold them as ```otter blocks."""
    for cell in cells:
        parts = _FENCE.split(cell.source) if cell.cell_type == "markdown" else []
        if len(parts) < 2:
            yield cell
            continue
        for index, text in enumerate(parts):
            if text.strip():
                kind = "raw" if index % 2 else "markdown"
                yield Cell(kind, text.strip("\n"), attachments=cell.attachments, place=cell.place)


def _from_old_format(cells: list[Cell]) -> Iterator[Cell]:
    """Up to Otter 3, a question was one Markdown cell, one cell for the answer, and its tests."""
    if not any(map(_old_block, cells)):
        yield from cells
        return
    unread = cells[::-1]
    while unread:
        cell = unread.pop()
        found = _old_block(cell)
        if not found:
            # Students must not get a stray hidden test, so it becomes an error.
            if cell.is_code and re.match(r"(?i)\s*#+\s*HIDDEN\s*TEST\b", cell.source):
                yield _raw("# BEGIN TESTS", cell)
            if not _is_written_answer(cell):
                yield cell
            continue
        first = "# BEGIN QUESTION" if found[1] == "QUESTION" else "# ASSIGNMENT CONFIG"
        yield _raw(f"{first}\n{found[2]}", cell)
        if text := cell.source.replace(found[0], "").strip():
            yield cell.with_lines([text])
        if found[1] == "QUESTION":
            yield from _answer_and_tests(unread, cell)


def _answer_and_tests(unread: list[Cell], question: Cell) -> Iterator[Cell]:
    def next_is_a_test() -> bool:
        return bool(unread and unread[-1].is_code and _OLD_TEST.match(unread[-1].source))

    if unread and not next_is_a_test() and not _old_block(unread[-1]):
        if not (unread[-1].is_code or _is_written_answer(unread[-1])):
            yield from (
                _raw("# BEGIN PROMPT", question),
                unread.pop(),
                _raw("# END PROMPT", question),
            )
        if (
            unread
            and not next_is_a_test()
            and (unread[-1].is_code or _is_written_answer(unread[-1]))
        ):
            yield from (
                _raw("# BEGIN SOLUTION", question),
                unread.pop(),
                _raw("# END SOLUTION", question),
            )
    yield _raw("# BEGIN TESTS", question)
    while next_is_a_test():
        yield unread.pop()
    yield from (_raw("# END TESTS", question), _raw("# END QUESTION", question))


def _old_block(cell: Cell) -> re.Match[str] | None:
    return _OLD_BLOCK.search(cell.source) if cell.cell_type == "markdown" else None


def _is_written_answer(cell: Cell) -> bool:
    return cell.cell_type == "markdown" and bool(_OLD_ANSWER.search(cell.source))


def _raw(text: str, near: Cell) -> Cell:
    return Cell("raw", text, place=near.place)
