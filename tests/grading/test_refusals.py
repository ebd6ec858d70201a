"""A limit of the boundary is the course's fault only if the reference answer meets it too."""

import pytest
from support import checks_of, grade_json, make_course, write_files

pytestmark = pytest.mark.slow

CHECKS = """
    from work import peek, size

    class Box:
        _secret, public = 7, 7

    def test_peek():
        assert peek(Box()) == 7

    def test_size():
        assert size() == 1
"""
PRIVATE = "peek = lambda box: box._secret\nsize = lambda: 1\n"
PUBLIC = PRIVATE.replace("_secret", "public")
# By exercise: the reference answer, and the student's.
ANSWERS = {
    "unfair": (PRIVATE, PRIVATE + "# the student's own\n"),
    "reference-itself": (PRIVATE, PRIVATE),
    "on-purpose": (PUBLIC, PRIVATE),
    "no-reference": (None, PRIVATE),
    "simply-wrong": (PRIVATE, "peek = lambda box: 0\nsize = lambda: 1\n"),
}


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    top = tmp_path_factory.mktemp("refusals")
    for name, (reference, answer) in ANSWERS.items():
        make_course(top / "course", {"test_it.py": CHECKS}, name=name)
        write_files(top / "work" / name, {"work.py": answer})
        if reference:
            write_files(top / "course/solutions" / name, {"work.py": reference})
    report = grade_json("--course", top / "course", "--submission", top / "work")
    return {
        each["name"]: (each, checks_of(report, n)) for n, each in enumerate(report["exercises"])
    }


@pytest.mark.parametrize("name", ["unfair", "reference-itself"])
def test_a_check_that_the_reference_cannot_pass_is_a_fault(results, name):
    exercise, checks = results[name]
    assert (exercise["status"], checks["test_size"]["status"]) == ("fault", "passed")
    assert checks["test_peek"]["status"] == "fault"
    assert "`direct`" in checks["test_peek"]["message"]


@pytest.mark.parametrize("name", ["on-purpose", "no-reference"])
def test_meeting_the_limit_earns_no_blank_score(results, name):
    exercise, checks = results[name]
    assert (exercise["score"], "`direct`" in checks["test_peek"]["message"]) == (5, True)


def test_an_ordinary_mistake_stays_the_students(results):
    exercise, checks = results["simply-wrong"]
    assert (exercise["score"], checks["test_peek"]["status"]) == (5, "failed")
