"""Find the student's own modules that some code imports. Comments and other words never count."""

from __future__ import annotations

import ast
import posixpath
import sys
from collections.abc import Collection, Iterable, Iterator, Sequence

_IMPORTERS = ("import_module", "__import__", "run_module")


def imported_by(
    file: str, cells: Iterable[str], modules: Collection[str], roots: Sequence[str]
) -> Iterator[str]:
    """Yield those of `modules`, which are paths, that running `file` may load.

    `cells` is the code of `file`. `roots` are the folders from which imports start.
    """
    nodes = [node for cell in cells for node in nodes_of(cell)]
    folder = posixpath.dirname(file)
    if any(map(_changes_the_path, nodes)):
        roots = [*roots, *sorted({posixpath.dirname(module) for module in modules})]
    yield from _files_of(folder, modules, [""], packages_only=True)
    for node in nodes:
        match node:
            case ast.Import():
                for alias in node.names:
                    yield from _files_of(alias.name, modules, roots)
            case ast.ImportFrom():
                package = posixpath.normpath(posixpath.join(folder, *[".."] * (node.level - 1)))
                for alias in node.names:
                    name = f"{node.module or ''}.{alias.name}"
                    yield from _files_of(name, modules, [package] if node.level else roots)
            case ast.Call():
                is_an_import = (
                    getattr(node.func, "attr", getattr(node.func, "id", "")) in _IMPORTERS
                )
                for text in (each.value for each in node.args if isinstance(each, ast.Constant)):
                    if isinstance(text, str) and is_an_import:
                        yield from _files_of(text, modules, roots)
                    elif isinstance(text, str) and text.removeprefix("./") in modules:
                        yield text.removeprefix("./")  # as in `run_path("helper.py")`


def nodes_of(code: str | bytes) -> list[ast.AST]:
    """Return the syntax tree's nodes, from its root down. Code that does not parse has none."""
    from grader.util.syntax import parse

    try:
        return list(ast.walk(parse(code)))
    except SyntaxError:
        return []


def _changes_the_path(node: ast.AST) -> bool:
    match node:
        case ast.Attribute(value=ast.Name(id="sys"), attr="path"):
            return True
    return False


def _files_of(
    name: str, modules: Collection[str], roots: Sequence[str], *, packages_only: bool = False
) -> list[str]:
    """Return the module and the packages on the way to it, from the first root that has any."""
    parts = [part for part in name.replace("/", ".").split(".") if part]
    endings = ["/__init__.py"] if packages_only else ["/__init__.py", ".py"]
    for root in () if name in sys.builtin_module_names else roots:
        stems = [posixpath.join(root, *parts[: depth + 1]) for depth in range(len(parts))]
        paths = [posixpath.normpath(stem + ending) for stem in stems for ending in endings]
        if found := [path for path in paths if path in modules]:
            return found
    return []
