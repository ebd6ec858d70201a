"""Join a notebook's code cells into one Python file."""

from __future__ import annotations

import ast
import re
from collections.abc import Collection, Sequence
from contextlib import suppress

from grader.model.notebooks import MARK
from grader.model.notebooks.cells import Cell, read_cells
from grader.model.notebooks.magics import PythonCell, parse
from grader.model.notebooks.tools import skip_tools

_OWN_MAGIC = re.compile(r"@(?:register_)?(?:line_|cell_)+magic\b.*\n(?:\s*@.*\n)*\s*def (\w+)")


class Program:
    """The code of a notebook that is to run as `file`. `beside` names the files next to it."""

    def __init__(self, cells: Sequence[Cell], file: str = "", beside: Collection[str] = ()) -> None:
        self.cells: list[tuple[int, int]] = []  # the first line and the number of each code cell
        self.skipped: dict[int, str] = {}  # the text of each line that does not run, by its number
        self.for_ipython: list[int] = []  # the lines that need IPython
        self.written: dict[str, tuple[int, str]] = {}  # by `%%writefile`: the line and the text
        self._lines: list[str] = []
        self._parts: list[list[str]] = []
        code = [cell for cell in cells if cell.kind == "code"]
        own_magics = {name for cell in code for name in _OWN_MAGIC.findall(cell.source)}
        for cell in code:
            python = PythonCell(cell.source, file, own_magics)
            skip_tools(python, beside)
            self._add(python, cell.number)
        self.cells = self.cells or [(1, 1)]

    @property
    def code(self) -> str:
        return "\n".join([*self._lines, "", MARK, ""])

    @property
    def is_empty(self) -> bool:
        return not any(map(str.strip, self._lines))

    def statements(self) -> list[ast.stmt]:
        """Return the top-level statements of the cells that have no syntax error."""
        found: list[ast.stmt] = []
        for lines in self._parts:
            with suppress(SyntaxError):
                found += parse(lines).body
        return found

    def _add(self, cell: PythonCell, number: int) -> None:
        first = len(self._lines) + 1
        self.cells.append((first, number))
        self._lines += cell.lines
        self._parts.append(cell.lines)
        self.skipped |= {first + index: text for index, text in sorted(cell.skipped.items())}
        self.for_ipython += [first + index for index in cell.for_ipython]
        if cell.written:
            index, path, text, is_appended = cell.written
            earlier = self.written[path][1] if is_appended and path in self.written else ""
            self.written[path] = first + index, earlier + text


def statements_of(notebook: bytes) -> list[ast.stmt]:
    """Return a notebook's top-level statements, or none if it cannot be read."""
    try:
        return Program(read_cells(notebook)).statements()
    except ValueError:
        return []
