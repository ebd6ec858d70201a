"""Read the source of checks and of the helpers that they import, without running it."""

from __future__ import annotations

import ast
from collections.abc import Iterable, Iterator
from functools import cached_property
from pathlib import Path

from grader.model.course import Exercise
from grader.util.syntax import parse_or_empty


class CodeFile:
    """One Python file of the course."""

    def __init__(self, path: Path, root: Path) -> None:
        self.path = path
        self.name = path.relative_to(root).as_posix()
        try:
            self.tree = parse_or_empty(path.read_bytes())
        except OSError:
            self.tree = ast.Module([], [])

    def place(self, node: ast.expr) -> str:
        return f"{self.name} line {node.lineno}"

    def full_name(self, node: ast.expr) -> str:
        """Return "numpy.random.seed" for `np.random.seed`, or "" for what is not a known name."""
        match node:
            case ast.Attribute(value=owner, attr=name) if owner_name := self.full_name(owner):
                return f"{owner_name}.{name}"
            case ast.Name(id=name):
                return self._names.get(name, f"builtins.{name}")
        return ""

    def imports(self) -> Iterator[str]:
        """Yield each name that might be a module which this file imports."""
        for node in ast.walk(self.tree):
            if isinstance(node, ast.Import):
                yield from (alias.name for alias in node.names)
            elif isinstance(node, ast.ImportFrom):
                yield from (f"{node.module or ''}.{alias.name}".strip(".") for alias in node.names)

    @cached_property
    def _names(self) -> dict[str, str]:
        """What the file's own imports and top-level definitions stand for."""
        names = {}
        for node in ast.walk(self.tree):
            if isinstance(node, ast.Import):
                for alias in node.names:
                    top = alias.name.partition(".")[0]
                    names[alias.asname or top] = alias.name if alias.asname else top
            elif isinstance(node, ast.ImportFrom):
                names |= {a.asname or a.name: f"{node.module}.{a.name}" for a in node.names}
        return names | {n.name: "" for n in self.tree.body if isinstance(n, ast.FunctionDef)}


def with_helpers(exercise: Exercise, check_files: Iterable[Path]) -> list[CodeFile]:
    """Return the files, each conftest.py that applies to them, and all that these import."""
    top = exercise.folder.parent
    folders = (exercise.folder, exercise.folder / "hidden", top / "_shared", top / "_shared/hidden")
    stubs = {exercise.folder / file for file in exercise.files}
    waiting = list(check_files)
    waiting += [p / "conftest.py" for f in waiting for p in f.parents if p.is_relative_to(top)]
    found: dict[Path, CodeFile] = {}
    for path in waiting:
        if path not in found and path not in stubs and path.is_file():
            found[path] = CodeFile(path, exercise.course_root)
            for module in dict.fromkeys(found[path].imports()):
                for folder in (path.parent, *folders):
                    waiting += _files_of(module, folder)
    return list(found.values())


def _files_of(module: str, folder: Path) -> Iterator[Path]:
    for part in module.split("."):
        yield from (folder / f"{part}.py", folder / part / "__init__.py")
        folder /= part
