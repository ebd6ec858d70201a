"""A student's files for one exercise, ready to run. The engine grades these."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Mapping

from msgspec import Struct

from grader.model.notebooks import MARK, is_notebook, python_name, split
from grader.util.text import decode

Trace = list[tuple[str, int, str]]  # file, line and function; the innermost is last


class StubNames(Struct, frozen=True):
    """The names that a stub asks the student to define."""

    kinds: dict[str, str]  # "function", "class" or "name"
    exported: list[str]  # what `from stub import *` would take


class Sources(Struct, frozen=True):
    """The files that were found for one exercise, and where each of them came from."""

    # By the path that the exercise expects. Python files are UTF-8 with "\n" line ends.
    # If the exercise names `hw1.ipynb`, both that file and its code, `hw1.py`, are here.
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
    exported: list[str] = []  # the files whose `cells` have a line of a .py export, not a number
    passed_over: list[str] = []  # the paths that may hold an answer too, but were not graded
    pythonpath: tuple[str, ...] = ()  # as in the exercise
    # Those of `files` that only lie in the answer's folder: data, and modules that it ignores.
    beside: list[str] = []
    left_out: list[str] = []  # files of that folder that are over a limit or cannot be read

    @property
    def answer(self) -> dict[str, bytes]:
        """The exercise's own files and the modules that they import. Only these are judged."""
        beside = set(self.beside)
        return {file: data for file, data in self.files.items() if file not in beside}

    @property
    def handed_in(self) -> list[str]:
        """The paths in the submission that the exercise's own files came from."""
        return list(dict.fromkeys(self.origins.values()))

    @property
    def why_absent(self) -> str:
        return "\n".join(dict.fromkeys(self.absent.values()))

    def cell_starts(self, file: str) -> list[int]:
        """Return the first line of each cell. A plain Python file is one cell."""
        return [first for first, _ in self.cells.get(file, [(1, 0)])]

    def are_the_stubs(self, stubs: Mapping[str, bytes]) -> bool:
        """Tell whether the files are still the stubs, apart from white space."""
        if self.in_place and any(_has_logic(self.files.get(python_name(f), b"")) for f in stubs):
            return False  # there is no untouched copy to compare with
        return bool(stubs) and all(
            file in self.files and is_unchanged(file, self.files[file], stub)
            for file, stub in stubs.items()
        )

    def where(self, file: str, line: int) -> str:
        """Name a line as its author knows it: "board.py line 9" or "a.ipynb cell 2, line 1"."""
        cells = self.cells.get(file)
        if not cells:
            return f"{file} line {line}"
        first_line, number = cells[max(bisect_right(cells, line, key=lambda c: c[0]) - 1, 0)]
        notebook = self.origins[file].rpartition("/")[2]
        below = max(line - first_line, 0)
        if file in self.exported:
            return f"{notebook} line {number + below}"
        return f"{notebook} cell {number}, line {below + 1}"

    def name_of(self, file: str) -> str:
        """Name a file as its author knows it, which for a notebook's code is the notebook."""
        return self.origins[file].rpartition("/")[2] if file in self.cells else file

    def split_cells(self, file: str) -> Iterator[str]:
        """Yield the text of each cell, in which each line has its number in the whole file."""
        starts = self.cell_starts(file)
        return split(self.files[file].decode(errors="replace"), starts)

    def cell_at(self, file: str, line: int) -> range:
        """Return the numbers of the lines that share a cell with this one."""
        starts = self.cell_starts(file)
        index = max(bisect_right(starts, line), 1)
        ends = [*starts[1:], self.files.get(file, b"").count(b"\n") + 2]
        return range(starts[index - 1], ends[index - 1])

    def could_define(self, name: str, file: str, trace: Trace) -> bool:
        """Tell whether an error on import may be why `file` lacks a name.

        In a notebook it may only if the cell that it ended was going to define that name.
        """
        lines = [line for each, line, _ in trace if each == file]
        if file not in self.cells or not lines:
            return True
        cell = self.cell_at(file, lines[0])
        text = b"\n".join(self.files[file].split(b"\n")[cell.start - 1 : cell.stop - 1]).decode()
        word = re.escape(name)
        # The word is the target of a statement, or it follows a keyword that binds it.
        target = rf"^[\w \t,()*]{{0,200}}\b{word}\b[\w \t,()*]{{0,200}}(:.{{0,200}})?=(?!=)"
        bound = rf"\b(def|class|import|as|for|global)\b[\w \t,.]{{0,200}}\b{word}\b"
        return re.search(rf"(?m){target}|{bound}|import \*", text) is not None

    def line(self, file: str, number: int) -> str:
        lines = self.files.get(file, b"").split(b"\n")
        return lines[number - 1].decode(errors="replace") if 0 < number <= len(lines) else ""

    def path_in_submission(self, file: str) -> str:
        """Say where a file came from. A helper is assumed to keep its place by the first file."""
        if file in self.origins or not self.origins:
            return self.origins.get(file, file)
        expected, found = next(iter(self.origins.items()))
        return "/".join([*found.split("/")[: -len(expected.split("/"))], file])


def is_unchanged(file: str, content: bytes, stub: bytes) -> bool:
    """Tell whether a file is still its stub, apart from white space and a notebook's outputs."""
    if is_notebook(file):
        from grader.model.notebooks.cells import have_the_same_words

        return have_the_same_words(content, stub)
    return decode(content).replace(MARK, "").split() == decode(stub).split()


def _has_logic(code: bytes) -> bool:
    """Tell whether the code is broken, or has a condition or loop outside `__main__`."""
    import ast

    from grader.util.syntax import parse

    try:
        body = parse(code).body
    except SyntaxError:
        return True
    parts = [p for p in body if not (isinstance(p, ast.If) and "__main__" in ast.unparse(p.test))]
    logic = (ast.If, ast.IfExp, ast.For, ast.While, ast.Compare, ast.BoolOp, ast.comprehension)
    return any(isinstance(node, logic) for part in parts for node in ast.walk(part))


def module_name(file: str) -> str:
    """Return the name under which a file is imported."""
    return python_name(file).removesuffix(".py").removesuffix("/__init__").replace("/", ".")


def modules_of(files: Iterable[str], pythonpath: Iterable[str]) -> dict[str, str]:
    """Map each name under which one of the Python files can be imported to that file."""
    code = [file for file in files if file.endswith(".py")]
    found: dict[str, str] = {}
    for prefix in (*(f"{folder}/" for folder in pythonpath), ""):
        for file in code:
            if file.startswith(prefix):
                found.setdefault(module_name(file.removeprefix(prefix)), file)
    return found
