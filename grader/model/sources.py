"""A student's files for one exercise, ready to run. The engine grades these."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Mapping

from msgspec import Struct

from grader.util.text import decode

Trace = list[tuple[str, int, str]]  # file, line and function; the innermost is last


class Sources(Struct, frozen=True):
    """The files that were found for one exercise, and where each of them came from."""

    # By the path that the exercise expects. Python files are UTF-8 with "\n" line ends.
    files: dict[str, bytes] = {}
    # Where each of the exercise's own files was found, relative to the submission.
    origins: dict[str, str] = {}
    # For a file made from a notebook: (first line, cell number) of each code cell.
    cells: dict[str, list[tuple[int, int]]] = {}
    # Why each absent file is absent.
    absent: dict[str, str] = {}
    notes: list[str] = []
    in_place: bool = False  # are they the course's own stub files, perhaps edited?
    # Why the machine could not read the submission. That is never the student's fault.
    unreadable: str | None = None
    is_too_large: bool = False  # is a file absent because of a limit on size or number?

    def are_the_stubs(self, stubs: Mapping[str, bytes]) -> bool:
        """Tell whether the files are still the stubs, apart from white space."""
        if self.in_place and any(_has_logic(self.files.get(file, b"")) for file in stubs):
            return False  # there is no untouched copy to compare with
        return bool(stubs) and all(
            file in self.files and decode(self.files[file]).split() == decode(stub).split()
            for file, stub in stubs.items()
        )

    def where(self, file: str, line: int) -> str:
        """Name a line as its author knows it: "board.py line 9" or "a.ipynb cell 2, line 1"."""
        cells = self.cells.get(file)
        if not cells:
            return f"{file} line {line}"
        first_line, number = cells[max(bisect_right(cells, line, key=lambda c: c[0]) - 1, 0)]
        notebook = self.origins[file].rpartition("/")[2]
        return f"{notebook} cell {number}, line {line - first_line + 1}"

    def line(self, file: str, number: int) -> str:
        lines = self.files.get(file, b"").split(b"\n")
        return lines[number - 1].decode(errors="replace") if 0 < number <= len(lines) else ""

    def path_in_submission(self, file: str) -> str:
        """Say where a file came from. A helper is assumed to keep its place by the first file."""
        if file in self.origins or not self.origins:
            return self.origins.get(file, file)
        expected, found = next(iter(self.origins.items()))
        return "/".join([*found.split("/")[: -len(expected.split("/"))], file])


def _has_logic(code: bytes) -> bool:
    """Tell whether the code is broken, or has a condition or loop outside `__main__`."""
    import ast

    try:
        body = ast.parse(code).body
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return True
    parts = [p for p in body if not (isinstance(p, ast.If) and "__main__" in ast.unparse(p.test))]
    logic = (ast.If, ast.IfExp, ast.For, ast.While, ast.Compare, ast.BoolOp, ast.comprehension)
    return any(isinstance(node, logic) for part in parts for node in ast.walk(part))


def module_name(file: str) -> str:
    """Return the name under which a file is imported."""
    return file.removesuffix(".py").removesuffix("/__init__").replace("/", ".")
