"""Imports go one way, and `grader/` knows no game."""

import ast
import re

from support import ROOT

# Each may import only those before it.
ORDER = """
    limits errors text saving processes headstart channel trusted terminal api markers __init__
    settings course sources results protocol locate fingerprint
    boundary checks intake engine answers diagnosis marking pages reports
    workspace classes arena verification authoring commands cli __main__
""".split()  # noqa: SIM905
SOURCES = sorted((ROOT / "grader").rglob("*.py"))


def imported_parts(path):
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.ImportFrom) and node.module.partition(".")[0] == "grader":
            yield from node.module.split(".")[1:2] or [alias.name for alias in node.names]


def test_imports_go_one_way():
    backwards = [
        f"{path.relative_to(ROOT)} imports {part}"
        for path in SOURCES
        for part in imported_parts(path)
        if ORDER.index(part) > ORDER.index(path.relative_to(ROOT).parts[1].removesuffix(".py"))
    ]
    assert backwards == []


def test_the_grader_names_no_bundled_exercise():
    names = "|".join(path.name for path in (ROOT / "solutions").iterdir())
    found = [path.name for path in SOURCES if re.search(names, path.read_text(encoding="utf-8"))]
    assert found == []
