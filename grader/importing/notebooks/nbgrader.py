"""Read an nbgrader assignment. Each cell's metadata says if it is an answer, a test or a task."""

from __future__ import annotations

import ast
import re
from collections.abc import Mapping
from copy import deepcopy
from pathlib import Path
from typing import Any

from grader.importing import mentions, python_code, regions, trial
from grader.importing.draft import (
    BadSource,
    Draft,
    exercise_name,
    files_in,
    is_points,
    read_bytes,
    tidy,
)
from grader.importing.notebooks import autotests, notebook
from grader.importing.notebooks.checks import Case, add_checks, add_hidden_files, identifier, quoted
from grader.importing.notebooks.nbgrader_config import Config, read_config
from grader.importing.notebooks.notebook import Cell, Notebook
from grader.model.notebooks.magics import PythonCell
from grader.util.syntax import parse_or_empty

_NO_LIMIT_SECONDS = 600
_OF_NBGRADER = ("autotests.yml", "nbgrader_config.py", "gradebook.db")
_NOSE = re.compile(r"(?m)^([ \t]*)from nose\.tools import ([\w, ]+)$")


def is_master(master: Notebook) -> bool:
    return any(
        _role(cell).get(key) for cell in master.cells for key in ("grade", "solution", "task")
    )


def read_assignment(source: Path, masters: Mapping[Path, Notebook], isolation: str) -> Draft:
    """`source` is the assignment's folder, or one notebook in it."""
    folder = source if source.is_dir() else source.parent
    name = source.name if source.is_dir() else source.stem
    draft = Draft(exercise_name(name), source, "nbgrader", name, weights_are_points=True)
    config, codes, readers = read_config(folder, draft), list[tuple[Cell, Cell]](), {}
    masters = {path: each for path, each in masters.items() if config.gives(path.name)}
    for path, master in masters.items():
        notebook.require_python(master, path)
        extras = [
            [c for p in e for c in notebook.read(p).cells] for e in (config.header, config.footer)
        ]
        cells = autotests.expand([*extras[0], *master.cells, *extras[1]], folder)
        reader = readers[path.name] = _Reader(draft, config, path, has_siblings=len(masters) > 1)
        for cell in cells:
            reader.read(cell)
        draft.stubs[path.name] = notebook.write(master, reader.stub)
        draft.solution[path.name] = notebook.write(master, reader.solved)
        codes += zip(cells, reader.stub, strict=True)
        if len(masters) == 1:
            draft.title = notebook.title_of(reader.stub, name)
    if not (draft.settings.get("rubric") or any(each.cases for each in readers.values())):
        raise BadSource(source, "no cell is graded. Mark a cell as a test, or as graded by hand.")
    _add_files(draft, folder, config, codes)
    notebook.finish(draft)
    has_a_limit = is_points(config.seconds) and config.seconds > 0
    draft.settings["limits"]["cpu_seconds"] = config.seconds if has_a_limit else _NO_LIMIT_SECONDS
    _learn_visible_points(draft, readers, isolation)
    for file, reader in readers.items():
        add_checks(draft, file, reader.cases)
    return draft


def _learn_visible_points(draft: Draft, readers: Mapping[str, _Reader], isolation: str) -> None:
    """If a cell adds up its own points, only the reference can show what its visible part gives."""
    tallies = {name: found for each in readers.values() for name, found in each.tallies.items()}
    if not tallies:
        return
    copy = deepcopy(draft)
    for file, reader in readers.items():
        add_checks(copy, file, [case for case in reader.cases if not case.hidden])
    grading = trial.run(copy, isolation, draft.solution)
    for id, (case, code, points) in tallies.items():
        credit = grading.outcomes[id].credit if grading and id in grading.outcomes else 0
        case.body = _running(code, round(credit * points, 6))


def _running(code: str, points: float) -> str:
    out_of = f", out_of={tidy(points)}" if points and _last_value(code) else ""
    return f"notebook.run_cell({quoted(code)}{out_of})"


def _add_files(draft: Draft, folder: Path, config: Config, cells: list[tuple[Cell, Cell]]) -> None:
    """nbgrader gives students every file. Here, one that only hidden tests use stays hidden."""
    files = {
        name: path
        for name, path in files_in(folder).items()
        if path.suffix != ".ipynb"
        and config.gives(name)
        and name not in _OF_NBGRADER
        and not _is_in_a_course(folder, name)
    }
    shown = [notebook.without_magics(stub.source) for _, stub in cells]
    solved = [notebook.without_magics(c.source) for c, _ in cells if _role(c).get("solution")]
    public = mentions.needed_by([*shown, *solved], files)
    public |= {name for name in files if any(name in text for text in shown)}
    tests = [notebook.without_magics(cell.source) for cell, _ in cells if cell.is_code]
    private = mentions.needed_by(tests, files) - public
    if draft.source.is_dir():
        unnamed = files.keys() - public - private
        secret = {name for name in unnamed if mentions.looks_secret(name)}
        others = {
            n for n, p in files_in(folder).items() if p.suffix == ".ipynb" and n not in draft.stubs
        }
        public |= unnamed - secret
        others = {name for name in others if config.gives(name)}
        if left := sorted(secret | {n for n in others if not _is_in_a_course(folder, n)}):
            draft.lose(
                f"These files were left out, as they may hold answers: {', '.join(left)}. If "
                "students need one, copy it into the exercise, and name it in `given`."
            )
    draft.given = {name: read_bytes(files[name]) for name in public}
    add_hidden_files(draft, {name: read_bytes(files[name]) for name in private})


def _is_in_a_course(folder: Path, name: str) -> bool:
    """The course that is being written may be inside the assignment's folder."""
    return any(
        (folder / parent / "exercises" / "course.toml").is_file()
        and Path(name).relative_to(parent).parts[0] in ("exercises", "solutions")
        for parent in Path(name).parents
    )


def _role(cell: Cell) -> dict[str, Any]:
    role = cell.metadata.get("nbgrader")
    return role if isinstance(role, dict) else {}


class _Reader:
    """Goes through one notebook's cells, and makes the stub, the reference and the tests."""

    def __init__(self, draft: Draft, config: Config, path: Path, has_siblings: bool) -> None:
        self.stub: list[Cell] = []
        self.solved: list[Cell] = []
        self.cases: list[Case] = []
        self.tallies: dict[str, tuple[Case, str, float]] = {}  # by id: its code and its points
        self._draft, self._config, self._path = draft, config, path
        self._prefix = f"{path.stem}: " if has_siblings else ""
        self._ids: set[str] = set()

    def read(self, cell: Cell) -> None:
        role, config = _role(cell), self._config
        if cell.is_code:
            cell = cell.with_lines([_NOSE.sub(_without_nose, cell.source)])
        lines = config.mark_scheme.replace(cell.lines, cell.place)
        solved = cell.with_lines(config.hidden_tests.replace(lines, cell.place))
        stub = self._stub_of(solved)
        self.stub.append(stub)
        self.solved.append(solved if cell.is_code else cell)
        if config.mark_scheme.is_in(cell.lines):
            self._draft.note("Mark schemes are only in the reference notebook, under solutions/.")
        is_graded = role.get("grade") or role.get("task")
        is_test = is_graded and cell.is_code and not (role.get("solution") or role.get("task"))
        if config.hidden_tests.is_in(lines) and not is_test:
            problem = "this cell has hidden tests, but it is not a test cell."
            raise BadSource(cell.place, f'{problem} Mark it as "Autograder tests".')
        if is_test:
            self._read_test(cell.with_lines(lines), stub)
        elif is_graded:
            self._draft.add_rubric_item(self._prefix + self._id(cell), self._points(cell))

    def _stub_of(self, cell: Cell) -> Cell:
        config = self._config
        stub = (config.code_stub if cell.is_code else config.text_stub).split("\n")

        def indented(line: str) -> list[str]:
            return [regions.margin(line) + each for each in stub]

        lines = config.solution.replace(cell.lines, cell.place, indented)
        if cell.is_code and _is_python(cell.lines) and not _is_python(lines):
            # The course's own stub may be only a comment.
            hole = config.solution.replace(cell.lines, "", lambda at: [regions.margin(at) + "pass"])
            if not _is_python(hole):
                problem = "without its solution, this cell is not valid Python."
                raise BadSource(cell.place, f"{problem} Mark whole statements as the solution.")
        if _role(cell).get("solution") and not config.solution.is_in(cell.lines):
            if (
                _role(cell).get("checksum")
                and cell.is_code
                and config.code_stub in _unindented(cell)
            ):
                problem = "this is a student's copy, which has no solutions."
                raise BadSource(cell.place, f"{problem} Import the notebook from source/.")
            lines = stub
        return cell.with_lines(lines)

    def _id(self, cell: Cell) -> str:
        id = str(_role(cell).get("grade_id") or "")
        if not id:
            raise BadSource(cell.place, "this graded cell has no id. Give it one.")
        if identifier(id) in self._ids:
            raise BadSource(cell.place, f"another cell also has the id {id}. Change one.")
        self._ids.add(identifier(id))
        return id

    def _points(self, cell: Cell) -> float:
        points = _role(cell).get("points")
        if isinstance(points, str) and re.fullmatch(r"\d+(\.\d*)?", points):  # in old notebooks
            points = float(points)
        if not is_points(points):
            raise BadSource(cell.place, "this graded cell needs points: a number, 0 or more.")
        return points

    def _read_test(self, cell: Cell, stub: Cell) -> None:
        """nbgrader gives a cell's points only if both its visible and its hidden lines pass."""
        id, points, hidden_tests = self._id(cell), self._points(cell), self._config.hidden_tests
        self._draft.settings["points"] = self._draft.settings.get("points", 0) + points
        has_hidden = hidden_tests.is_in(cell.lines)
        whole = "\n".join(hidden_tests.without_markers(cell.lines))
        if not has_hidden or _does_something(stub.source):
            case = self._add(cell, stub.source, id, 0 if has_hidden else points, hidden=False)
            last = _last_value(whole)
            may_add_up = last and last == _last_value(stub.source) and not last.startswith("print(")
            if has_hidden and points and may_add_up:
                case.body = _running(stub.source, points)
                self.tallies[f"{case.file}::{case.name}"] = case, stub.source, points
        if has_hidden:
            self._add(cell, whole, id, points, hidden=True)

    def _add(self, cell: Cell, code: str, id: str, points: float, hidden: bool) -> Case:
        python = PythonCell(code)
        self._draft.quoted_code.append("\n".join(python.lines))
        docstring = ast.get_docstring(python_code.parse("\n".join(python.lines), cell.place))
        for line in python.skipped.values():
            self._draft.lose(f"The test {id} does not run `{line}`, as graded code has no shell.")
        title = (docstring or id).partition("\n")[0]
        name = f"test_{identifier(id)}{'_hidden' * hidden}"
        file = f"test_{identifier(self._path.stem)}.py"
        self.cases.append(Case(name, title, _running(code, points), file, id, points, hidden))
        return self.cases[-1]


def _is_python(lines: list[str]) -> bool:
    return python_code.try_parse(notebook.without_magics("\n".join(lines))) is not None


def _statements(code: str) -> list[ast.stmt]:
    return parse_or_empty(notebook.without_magics(code)).body


def _unindented(cell: Cell) -> str:
    return "\n".join(line.strip() for line in cell.lines)


def _does_something(code: str) -> bool:
    return any(
        not isinstance(node, ast.Expr) or not isinstance(node.value, ast.Constant)
        for node in _statements(code)
    )


def _last_value(code: str) -> str:
    """Return the expression that ends a cell, if any does. nbgrader takes a number as the score."""
    return "".join(ast.unparse(n) for n in _statements(code)[-1:] if isinstance(n, ast.Expr))


def _without_nose(found: re.Match[str]) -> str:
    """nose no longer runs on today's Python. Its functions were unittest's under other names."""
    lines = ["import unittest"]
    for name in map(str.strip, found[2].split(",")):
        known = {"eq_": "assert_equal", "ok_": "assert_true"}.get(
            name, re.sub("equals$", "equal", name)
        )
        if not re.fullmatch(r"assert_\w+", known):
            return found[0]
        method = "assert" + "".join(part.title() for part in known.split("_")[1:])
        lines.append(f"{name} = unittest.TestCase().{method}")
    return "\n".join(found[1] + line for line in lines)
