"""Find which of the other files some code uses, from its imports and its strings."""

from __future__ import annotations

import ast
import re
from collections.abc import Collection, Iterable, Mapping
from pathlib import Path, PurePosixPath

from grader.importing import python_code
from grader.importing.draft import read_text
from grader.util.syntax import parse_or_empty

_SECRET = re.compile(
    r"(?i)solution|reference|answer|hidden|private|secret|(?<![a-z])(sol|soln|ref)(?![a-z])"
)


def looks_secret(name: str) -> bool:
    return bool(_SECRET.search(name))


def mentioned(code: str, names: Collection[str]) -> set[str]:
    """Return those of the paths `names` that the code imports, or names in a string."""
    tree = parse_or_empty(code)
    modules, strings = set(python_code.imported_modules(tree)), set()
    docstrings = {node.value for node in ast.walk(tree) if isinstance(node, ast.Expr)}
    for node in ast.walk(tree):
        if isinstance(node, ast.ImportFrom):
            modules |= {f"{node.module or ''}.{a.name}".strip(".") for a in node.names}
            modules.add(node.module or "")
        elif isinstance(node, ast.Constant) and type(node.value) is str and node not in docstrings:
            strings.add(node.value.replace("\\", "/"))
    modules |= {name.partition(".")[0] for name in modules}
    files = {piece.rpartition("/")[2] for text in strings for piece in (text, *text.split())}
    # "cases", "cases/*.txt" and f"cases/{n}.txt" all stand for the whole folder.
    paths = (re.sub(r"/([^/]*[*{%].*|\w*_|)$", "", text) for text in strings)
    folders = {path.rpartition("/")[2] for path in paths} - {""}

    def is_mentioned(path: PurePosixPath) -> bool:
        if path.name in files:
            return True
        if path.suffix != ".py":
            return not folders.isdisjoint(path.parent.parts[-2:])
        parts = path.parent.parts if path.stem == "__init__" else (*path.parent.parts, path.stem)
        endings = {".".join(parts[start:]) for start in range(len(parts))}
        return not endings.isdisjoint(modules) or (path.stem in strings and "import" in called)

    calls = (node for node in ast.walk(tree) if isinstance(node, ast.Call))
    called = " ".join(ast.unparse(call.func) for call in calls)
    return {name for name in names if is_mentioned(PurePosixPath(name))}


def needed_by(codes: Iterable[str], files: Mapping[str, Path]) -> set[str]:
    """Return the files that this code mentions, and those that they mention in turn."""
    found: set[str] = set()
    unread = list(codes)
    while unread:
        new = mentioned(unread.pop(), files) - found
        found |= new
        unread += [read_text(files[name]) for name in new if name.endswith(".py")]
    return found
