"""A limit of the boundary is the course's fault only if the reference answer meets it too."""

import pytest
from support import checks_of, grade_json, make_course, write_files

from grader.grading import refusals
from grader.grading.job import Grading
from grader.grading.scoring import score
from grader.model.course import load_course
from grader.model.outcomes import Check, Outcome
from grader.model.sources import Sources
from grader.model.statuses import Status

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
WRONG = PUBLIC.replace("box.public", "0")
# Nothing shows, while it runs, that the check's frame is not on this process's stack.
SEARCHES = "import inspect\n" + PUBLIC.replace(
    "box.public", "7 * (inspect.stack(0)[1].function == 'test_peek')"
)
# By exercise: the reference answer, and the student's.
ANSWERS = {
    "unfair": (PRIVATE, PRIVATE + "# the student's own\n"),
    "reference-itself": (PRIVATE, PRIVATE),
    "on-purpose": (PUBLIC, PRIVATE),
    "no-reference": (None, PRIVATE),
    "simply-wrong": (PUBLIC, WRONG),
    "wrong-reference": (WRONG, WRONG + "# the student's own\n"),
    "unseen": (SEARCHES, SEARCHES + "# the student's own\n"),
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


@pytest.mark.parametrize("name", ["unfair", "reference-itself", "unseen"])
def test_a_check_that_the_reference_cannot_pass_is_a_fault(results, name):
    exercise, checks = results[name]
    assert (exercise["status"], checks["test_size"]["status"]) == ("fault", "passed")
    assert checks["test_peek"]["status"] == "fault"
    assert "`direct`" in checks["test_peek"]["message"]


@pytest.mark.parametrize("name", ["on-purpose", "no-reference"])
def test_meeting_the_limit_earns_no_blank_score(results, name):
    exercise, checks = results[name]
    assert (exercise["score"], "`direct`" in checks["test_peek"]["message"]) == (5, True)


@pytest.mark.parametrize("name", ["simply-wrong", "wrong-reference"])
def test_an_ordinary_mistake_stays_the_students(results, name):
    exercise, checks = results[name]
    assert (exercise["score"], checks["test_peek"]["status"]) == (5, "failed")


@pytest.mark.parametrize("spoilt", ["seen limit", "guarded trial", "plain trial"])
def test_there_is_no_score_if_the_machine_spoils_the_trial_of_the_reference(tmp_path, spoilt):
    make_course(tmp_path, {"test_it.py": CHECKS}, name="unfair")
    write_files(tmp_path / "solutions/unfair", {"work.py": PRIVATE})
    exercise, id = load_course(tmp_path).exercise("unfair"), "test_it.py::test_peek"
    checks = [Check(id, id, "Peeks", "", False, 1, 1, (), 1)]

    def failing(sources):
        outcome = Outcome(Status.FAILED, used_objects=True, met_the_boundary=spoilt == "seen limit")
        return Grading(exercise, sources, checks, {id: outcome})

    def grade(sources, ids, is_plain):
        if spoilt == "plain trial" and not is_plain:
            return failing(sources)
        return Grading(exercise, sources, fault="The disk is full.", is_machine_fault=True)

    grading, known = failing(Sources({"work.py": b"pass"}, {"work.py": "work.py"})), {}
    refusals.blame_unfair_checks(grading, grade)
    refusals.blame_unseen_limits(grading, known, grade)
    result = score(grading)
    assert (result.status, result.fault, known) == ("fault", "machine", {})
    assert "The disk is full." in result.notes
