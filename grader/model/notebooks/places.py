"""Prepare a notebook for tests that run among its cells, as nbgrader and Otter prepare it.

A *place* is the id of one of nbgrader's test cells, or the name of one of Otter's questions. In the
notebook's code, a cell that holds only a comment stands for it.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any
from urllib.parse import quote, unquote

if TYPE_CHECKING:
    from grader.model.notebooks.cells import Cell

MARKER = "in_notebook"
SETUP = "hidden/notebook_setup.py"  # of an exercise. It runs first, and may set a seed.
_PLACE = "# Here run the checks of "
_LACKING = " (the notebook lacks that cell)"
_NO_CHECK = re.compile(r'# There is no check\("(.+)"\)')


def no_check(name: str) -> str:
    """Return the cell that shows the place of a question with only hidden checks."""
    return f'# There is no check("{name}"): its checks are hidden.'


def has_the_marker(checks: Path) -> bool:
    """This must be known before a file is collected, as it decides which process gets the file."""
    return f"mark.{MARKER}(".encode() in checks.read_bytes()


def place_in(cell: str) -> str | None:
    """Return the place that a cell's code stands for, if it stands for one."""
    found = re.match(rf"\n*{_PLACE}(\S*)", cell)
    return unquote(found[1]) if found else None


def lacking_tests(code: str) -> list[str]:
    """Return the ids of the test cells that a notebook lacks. nbgrader would not run them."""
    return list(map(unquote, re.findall(rf"(?m)^{_PLACE}(\S*){re.escape(_LACKING)}$", code)))


def with_places(cells: Sequence[Cell], stub: Sequence[Cell]) -> list[Cell]:
    return list(_as_otter_runs(_as_nbgrader_runs(cells, stub)))


def _as_nbgrader_runs(cells: Sequence[Cell], stub: Sequence[Cell]) -> list[Cell]:
    """Restore each cell's type, and the text of a locked cell. Of two copies, the last counts."""
    given = {_id(cell): cell for cell in stub if _id(cell)}
    found = {_id(cell): index for index, cell in enumerate(cells) if _id(cell) in given}
    lacking = given.keys() - found.keys()
    # An editor may have dropped the ids.
    nameless = [index for index, cell in enumerate(cells) if not _id(cell)]
    for id in (id for id, cell in given.items() if id not in found and _is_a_test(cell)):
        same = (i for i in nameless if cells[i].source.strip() == given[id].source.strip())
        if (index := next(same, None)) is not None and given[id].source.strip():
            nameless.remove(found.setdefault(id, index))
    ids = {index: id for id, index in found.items()}
    # A test that was deleted goes before the next cell that is still there.
    deleted: dict[int, list[Cell]] = {}
    following = len(cells)
    for id, cell in reversed(given.items()):
        following = found.get(id, following)
        if id not in found and _is_a_test(cell):
            place = _place(id, min(following + 1, len(cells)), is_lacking=True)
            deleted.setdefault(following, []).insert(0, place)
    restored = []
    for index, cell in enumerate(cells):
        restored += deleted.get(index, [])
        if id := ids.get(index, ""):
            original, role = given[id], _settings(given[id], "nbgrader")
            is_locked = role.get("locked") and not role.get("solution")
            source = original.source if is_locked else cell.source
            cell = cell._replace(kind=original.kind, source=source)
            cell = _place(id, cell.number, id in lacking) if _is_a_test(original) else cell
        restored.append(cell)
    return restored + deleted.get(len(cells), [])


def _as_otter_runs(cells: Sequence[Cell]) -> Iterator[Cell]:
    for cell in cells:
        settings, tags = _settings(cell, "otter"), cell.metadata.get("tags")
        if not (settings.get("ignore") or (isinstance(tags, list) and "otter_ignore" in tags)):
            yield cell
            names = settings.get("tests") or _NO_CHECK.findall(cell.source)
            if isinstance(names, list):
                yield from (_place(str(name), cell.number) for name in names)


def _place(name: str, number: int, is_lacking: bool = False) -> Cell:
    from grader.model.notebooks.cells import Cell  # most courses have no notebook

    return Cell("code", _PLACE + quote(name, errors="replace") + _LACKING * is_lacking, number)


def _settings(cell: Cell, tool: str) -> dict[str, Any]:
    found = cell.metadata.get(tool)
    return found if isinstance(found, dict) else {}


def _id(cell: Cell) -> str:
    return str(_settings(cell, "nbgrader").get("grade_id") or "")


def _is_a_test(cell: Cell) -> bool:
    role = _settings(cell, "nbgrader")
    is_by_hand = role.get("solution") or role.get("task")
    return cell.kind == "code" and bool(role.get("grade")) and not is_by_hand
