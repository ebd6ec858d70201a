"""Read an nbgrader assignment. Each cell's metadata says if it is an answer, a test or a task."""

from __future__ import annotations

import ast
import re
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from grader.importing import mentions, python_code, regions
from grader.importing.draft import (
    BadSource,
    Draft,
    exercise_name,
    files_in,
    is_points,
    read_bytes,
    tidy,
)
from grader.importing.notebooks import autotests, history, notebook
from grader.importing.notebooks.checks import Case, add_checks, identifier
from grader.importing.notebooks.history import Statement
from grader.importing.notebooks.nbgrader_config import Config, read_config
from grader.importing.notebooks.notebook import Cell, Notebook
from grader.importing.python_code import Editor

_OF_NBGRADER = ("autotests.yml", "nbgrader_config.py", "gradebook.db")
_NOSE = re.compile(r"(?m)^([ \t]*)from nose\.tools import ([\w, ]+)$")


def is_master(master: Notebook) -> bool:
    return any(
        _role(cell).get(key) for cell in master.cells for key in ("grade", "solution", "task")
    )


def read_assignment(source: Path, masters: Mapping[Path, Notebook]) -> Draft:
    """`source` is the assignment's folder, or one notebook in it."""
    folder = source if source.is_dir() else source.parent
    name = source.name if source.is_dir() else source.stem
    draft = Draft(exercise_name(name), source, "nbgrader", name, weights_are_points=True)
    config, codes = read_config(folder), []
    for path, master in masters.items():
        notebook.require_python(master, path)
        extras = [
            [c for p in e for c in notebook.read(p).cells] for e in (config.header, config.footer)
        ]
        cells = autotests.expand([*extras[0], *master.cells, *extras[1]], folder)
        reader = _Reader(draft, config, path, has_siblings=len(masters) > 1)
        for cell in cells:
            reader.read(cell)
        draft.stubs[path.name] = notebook.write(master, reader.stub)
        draft.solution[path.name] = notebook.write(master, reader.solved)
        add_checks(draft, path.name, reader.steps)
        codes += [(cell, stub) for cell, stub in zip(cells, reader.stub, strict=True)]
        if len(masters) == 1:
            draft.title = notebook.title_of(reader.stub, name)
    if not (draft.settings.get("rubric") or draft.files):
        raise BadSource(source, "no cell is graded. Mark a cell as a test, or as graded by hand.")
    _add_files(draft, folder, codes)
    notebook.finish(draft)
    return draft


def _add_files(draft: Draft, folder: Path, cells: list[tuple[Cell, Cell]]) -> None:
    """nbgrader gives students every file. Here, one that only hidden tests use stays hidden."""
    files = {
        name: path
        for name, path in files_in(folder).items()
        if path.suffix != ".ipynb"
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
        if left := sorted(secret | {n for n in others if not _is_in_a_course(folder, n)}):
            draft.note(f"These files were left out, as they may hold answers: {', '.join(left)}.")
    draft.given = {name: read_bytes(files[name]) for name in public}
    draft.add_hidden_files({name: read_bytes(files[name]) for name in private})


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
        self.steps: list[Statement | Case] = []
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
        if cell.is_code and not is_test:
            is_locked = bool(role.get("locked")) and not role.get("solution")
            self.steps += history.of_cell(
                solved.source, stub.source, cell.place, is_locked=is_locked
            )

    def _stub_of(self, cell: Cell) -> Cell:
        config = self._config
        stub = (config.code_stub if cell.is_code else config.text_stub).split("\n")

        def indented(line: str) -> list[str]:
            return [regions.margin(line) + each for each in stub]

        lines = config.solution.replace(cell.lines, cell.place, indented)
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
        visible = self._code(stub)
        if not has_hidden:
            self.steps.append(self._case(cell, visible, id, points))
        elif _does_something(visible):
            self.steps.append(replace(self._case(cell, visible, id, 0), is_repeated=True))
        if has_hidden:
            whole = self._code(cell.with_lines(hidden_tests.without_markers(cell.lines)))
            self.steps.append(self._case(cell, whole, id, points, hidden=True))
        # The visible lines also run in the student's notebook, where they may reuse a name.
        self.steps += history.of_visible_test(visible, cell.place)

    def _code(self, cell: Cell) -> str:
        code = notebook.without_magics(cell.source)
        if code != cell.source:
            self._draft.note(
                f"{Path(cell.place).name}: the test's lines with % or ! were left out."
            )
        python_code.parse(code, cell.place)
        return code

    def _case(self, cell: Cell, code: str, id: str, points: float, hidden: bool = False) -> Case:
        editor, title = Editor(code, cell.place), id
        body = editor.tree.body
        if docstring := ast.get_docstring(editor.tree):
            title = docstring.partition("\n")[0]
            editor.replace_lines(body[0].lineno, body[0].end_lineno)
        if points and body and _may_be_a_score(body[-1], editor):
            editor.replace(
                body[-1], f"give_points({editor.text_of(body[-1])}, out_of={tidy(points)})"
            )
        name = f"test_{identifier(id)}{'_hidden' * hidden}"
        file = f"test_{identifier(self._path.stem)}.py"
        return Case(name, title, editor.result(), cell.place, file, id, points, hidden)


def _unindented(cell: Cell) -> str:
    return "\n".join(line.strip() for line in cell.lines)


def _does_something(code: str) -> bool:
    body = python_code.parse(code, "").body
    return any(
        not isinstance(node, ast.Expr) or not isinstance(node.value, ast.Constant) for node in body
    )


def _may_be_a_score(node: ast.stmt, editor: Editor) -> bool:
    """If a test cell ends with a number, nbgrader takes that as the score."""
    if not isinstance(node, ast.Expr) or editor.text_after(node).lstrip().startswith(";"):
        return False
    return not re.match(r"""(print|display|[\w.]*assert\w*)\(|['"]""", ast.unparse(node))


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
