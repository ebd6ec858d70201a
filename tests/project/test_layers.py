"""The import paths that others rely on work, and `grader/` knows no game.

The rules for imports are the import-linter contracts in pyproject.toml.
"""

import pkgutil
import re

import pytest
from support import ROOT

import grader

SOURCES = sorted((ROOT / "grader").rglob("*.py"))


@pytest.mark.parametrize(
    "path",
    [
        "grader.workspace.plugin:pytest_load_initial_conftests",
        "grader.markers:pytest_configure",
        "grader.__main__:main",
        *(f"grader:{name}" for name in grader.__all__),
    ],
)
def test_a_released_import_path_works(path):
    assert callable(pkgutil.resolve_name(path))


def test_the_grader_names_no_bundled_exercise():
    names = "|".join(path.name for path in (ROOT / "solutions").iterdir())
    found = [path.name for path in SOURCES if re.search(names, path.read_text(encoding="utf-8"))]
    assert found == []
