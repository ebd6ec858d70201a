import pytest
from support import ROOT, grade

from grader.model.course import load_course

pytestmark = pytest.mark.slow


@pytest.mark.timeout(600)
def test_the_bundled_course_verifies_with_no_warning_and_every_stub_at_zero():
    done = grade("verify", timeout=580)
    exercises = load_course(ROOT).exercises
    names = [exercise.name for exercise in exercises]
    rows = done.stdout.splitlines()[: len(names)]
    assert done.stdout.endswith(f"Verified: {len(names)} exercises.\n"), done.stdout + done.stderr
    assert [row.split()[:2] for row in rows] == [["ok", name] for name in names]
    for row, exercise in zip(rows, exercises, strict=True):
        assert row.endswith(f"stub 0/{exercise.points}"), done.stdout
    assert done.returncode == 0
