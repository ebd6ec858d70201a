"""Imports go one way, and `grader/` knows no game."""

import re

from support import ROOT

SOURCES = sorted((ROOT / "grader").rglob("*.py"))


def test_the_grader_names_no_bundled_exercise():
    names = "|".join(path.name for path in (ROOT / "solutions").iterdir())
    found = [path.name for path in SOURCES if re.search(names, path.read_text(encoding="utf-8"))]
    assert found == []
