"""Add a small, complete exercise to a course, starting the course if there is none."""

from __future__ import annotations

import keyword
import os
import re
import shutil
import sys
from importlib import metadata
from pathlib import Path
from string import Template

from grader.model.new_exercises import first_settings, problem_with_name
from grader.model.notebooks.cells import Cell, write_cells
from grader.model.settings import to_toml
from grader.util.errors import UsageError
from grader.util.files import cannot_write, write_atomically

STARTER = Path(__file__).parent / "starter"
_FOLDERS = {"exercises": "exercise", "solutions": "solution"}


def add_exercise(root: Path, name: str, kind: str = "function") -> list[str]:
    """Return the files that were made, relative to `root`. Nothing is ever replaced."""
    _require_usable(root, name)
    files = _starter_files(name, kind)
    if not os.path.lexists(root / "exercises" / "course.toml"):
        files = {"exercises/course.toml": to_toml(first_settings(root)), **files}
    try:
        for path, content in files.items():
            write_atomically(root / path, content)
    except OSError as error:
        for top in _FOLDERS:  # `_require_usable` showed that both folders are new
            shutil.rmtree(root / top / name, ignore_errors=True)
        raise cannot_write(root / path, error, "Choose another folder with --course DIR.") from None
    return list(files)


def _require_usable(root: Path, name: str) -> None:
    if problem := problem_with_name(name):
        raise UsageError(problem)
    for top in _FOLDERS:
        # Case is ignored, as it will be on students' Windows and macOS machines.
        for taken in (root / top).glob("*"):
            if taken.name.casefold() == name.casefold():
                raise UsageError(f"{taken} already exists, and was left alone. Use another name.")
    if not STARTER.is_dir():
        raise UsageError(
            "This copy of kata-grader came with a course, so it has no templates for new "
            "exercises. Install the complete kata-grader package."
        )


def _starter_files(name: str, kind: str) -> dict[str, str]:
    module, as_notebook = _module_name(name), kind == "notebook"
    starter = STARTER / ("function" if as_notebook else kind)
    values = {"name": name, "module": module, "file": module + (".ipynb" if as_notebook else ".py")}
    files = {}
    for top, folder in _FOLDERS.items():
        for template in sorted((starter / folder).rglob("*.tmpl")):
            inner = template.relative_to(starter / folder).with_suffix("").as_posix()
            is_an_answer = top == "solutions" or inner == "MODULE.py"
            if as_notebook and inner == "MODULE.py" and top == "exercises":
                template = STARTER / "notebook.tmpl"
            text = Template(template.read_text("utf-8")).substitute(values)
            if as_notebook and is_an_answer:
                inner, text = inner.removesuffix(".py") + ".ipynb", _notebook(text)
            files[f"{top}/{name}/{inner.replace('MODULE', module)}"] = text
    return files


def _notebook(text: str) -> str:
    """Make a notebook of a template, in which a line such as `%% markdown` starts a cell."""
    _, *parts = re.split(r"(?m)^%% (\w+)\n", text if text.startswith("%% ") else f"%% code\n{text}")
    return write_cells(map(Cell, parts[::2], parts[1::2])).decode()


def _module_name(name: str) -> str:
    """Name the student's file after the exercise, unless Python or pytest would misread it."""
    module = name.lower().replace("-", "_")
    is_taken = (
        keyword.iskeyword(module)
        or re.fullmatch(r"test_.*|.*_test|conftest|demo|examples|grader", module)
        or module in sys.stdlib_module_names
        or module in metadata.packages_distributions()
    )
    return module if module.isidentifier() and module.isascii() and not is_taken else "task"
