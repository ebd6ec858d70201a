"""`verify` and `release` accept rules, and exercises that only a person grades."""

import pytest
from support import grade, grade_json, lines_with, make_course, statuses_of, write_files
from support.verifying import add_exercise

pytestmark = pytest.mark.slow

RUBRIC = '[[rubric]]\nname = "Explains it"\npoints = 3\n'
RULES = '[rules]\nforbid = ["sum"]\n'
BREAKS_THEM = "# caught-by: rules\n# advice: Do it yourself.\ndouble = lambda n: sum([n, n])\n"


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    root = tmp_path_factory.mktemp("built-in") / "course"
    make_course(root, {"essay.md": "Write here.\n"}, RUBRIC, "essay", ["essay.md"])
    make_course(root, {}, RULES + RUBRIC, "sketch")
    write_files(root, {"solutions/sketch/work.py": "x = 1\n"})
    for name, direct in [("guarded", ""), ("direct", "direct = true\n")]:
        changes = {"settings": direct + RULES, "hidden/test_more.py": None}
        add_exercise(root, name, changes | {"+wrong/sums.py": BREAKS_THEM})
    return root


def test_the_course_verifies_with_no_warning(course):
    done = grade("verify", cwd=course)
    assert done.stdout.endswith("Verified: 4 exercises.\n"), done.stdout + done.stderr
    assert lines_with(done.stdout, "50%", "points") and lines_with(done.stdout, "ok ", "person")


def test_an_exercise_with_no_checks_is_released_and_handed_in(course):
    done = grade("release", "../handout", "essay", "sketch", cwd=course)
    assert done.returncode == 0 and "Note" not in done.stdout, done.stdout + done.stderr
    answers = {"essay/essay.md": "Because.\n", "sketch/work.py": "x = sum([])\n"}
    report = grade_json(cwd=write_files(course.parent / "handout", answers))
    assert statuses_of(report, 0) == {"handed-in": "passed"}
    assert statuses_of(report, 1) == {"rules": "failed", "handed-in": "passed"}
