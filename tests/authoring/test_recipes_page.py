"""Each recipe of docs/recipes.md gives its reference answer the full score, and a slip less."""

import pytest
from support import grade_json, write_files
from support.instructor import blocks, recipes_course

pytestmark = pytest.mark.slow

FILES = {file: text for file, _, text in blocks("recipes.md") if file}
# The exercise: a text in its reference answer, a slip in its place, and what that scores.
SLIPS = {
    "coins": ('print("That is no coin.")', "break", 20 / 3),
    "greet": ("name=name", "name=name.lower()", 0),
    "leap": ("assert is_leap(2000)", "pass", 5),
    "lines": ("lines, 1", "lines", 0),
    "search": ("bisect_left(items,", "bisect_left(list(items),", 0),
    "shop": ("db.commit()", "pass", 0),
    "square": ("range(4)", "range(3)", 0),
    "stack": ("self.append(item)", "self.insert(0, item)", 0),
}


def scores(names, course, submission):
    report = grade_json(*names, "--submission", submission, cwd=course)
    assert report["exit"] != 3, report
    return {each["name"]: each["score"] for each in report["exercises"]}


@pytest.mark.parametrize("draws", [False, True])
def test_each_recipe_tells_its_answer_from_a_slip(tmp_path, draws):
    if draws:
        pytest.importorskip("tkinter")  # Debian's Python has it only with python3-tk
    assert {file.split("/")[1] for file in FILES if file.startswith("solutions/")} == set(SLIPS)
    names = [name for name in SLIPS if (name == "square") == draws]
    course = recipes_course(tmp_path / "course")
    full = {name: 12 if name == "stack" else 10 for name in names}
    assert scores(names, course, course / "solutions") == full
    slips = {
        file: text.replace(*SLIPS[file.split("/")[1]][:2])
        for file, text in FILES.items()
        if file.startswith("solutions/")
    }
    found = scores(names, course, write_files(tmp_path / "slips", slips) / "solutions")
    assert found == pytest.approx({name: SLIPS[name][2] for name in names})
