"""Each guarded check runs under plain pytest too, and the two runs are judged by one table."""

import json
import zipfile

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import checks_of, grade, grade_json, lines_with, make_course, write_files

from grader.grading.comparison import Comparison
from grader.grading.engine import Engine
from grader.grading.job import Grading
from grader.grading.scoring import score
from grader.model.course import Exercise, load_course
from grader.model.outcomes import Check, Outcome
from grader.model.sources import Sources
from grader.model.statuses import Status

CHECKS = """
    import grader, pytest, tools
    from work import peek, size

    class Box:
        _secret, public = 7, 7

    def test_peek():
        assert peek(Box()) == 7

    def test_size():
        assert size() == 1
        assert tools.STEPS["all"] < 31337

    @pytest.mark.weight(0)
    @pytest.mark.requires("test_size")
    def test_later():
        size()
"""
TOOLS = "STEPS = {'all': 0}\n"
PRIVATE = "peek = lambda box: box._secret\nsize = lambda: 1\n"
PUBLIC = PRIVATE.replace("_secret", "public")
WRONG = PUBLIC.replace("box.public", "0")
# Nothing shows, while it runs, that the check's frame is not on this process's stack.
SEARCHES = "import inspect\n" + PUBLIC.replace(
    "box.public", "7 * (inspect.stack(0)[1].function == 'test_peek')"
)
WASTEFUL = PUBLIC + "import tools\ndef size():\n    tools.STEPS['all'] = 99999\n    return 1\n"
# This code notices the second run, and does there what `{}` says.
NOTICES = (
    PUBLIC
    + "import grader, sys\ndef size():\n    if 'Box' in sys._getframe(1).f_globals:\n"
    + "        {}\n    return 1\n"
)
TELLS = NOTICES.format("print('told-it'); raise ValueError('told-it')")
SEEDS = NOTICES.format("raise ValueError('told-it', grader.held_out_seeds('hidden', 1))")
# By exercise: the reference answer, and the student's.
ANSWERS = {
    "unfair": (PRIVATE, PRIVATE + "# the student's own\n"),
    "reference-itself": (PRIVATE, PRIVATE),
    "on-purpose": (PUBLIC, PRIVATE),
    "no-reference": (None, PRIVATE),
    "simply-wrong": (PUBLIC, WRONG),
    "wrong-reference": (WRONG, WRONG + "# the student's own\n"),
    "unseen": (SEARCHES, SEARCHES + "# the student's own\n"),
    "wasteful": (PUBLIC, WASTEFUL),
    "wasteful-reference": (WASTEFUL, WASTEFUL),
    "wasteful-alone": (None, WASTEFUL),
    "endless": (PUBLIC, NOTICES.format("while True: pass")),
    "huge": (PUBLIC, NOTICES.format("bytearray(10**10)")),
    "hidden-tells": (PUBLIC, TELLS),
    "asks-for-seeds": (PUBLIC, SEEDS),
}


def add_exercise(top, name, reference, answer, settings=""):
    file = "hidden/test_it.py" if name.startswith("hidden") else "test_it.py"
    files = {file: CHECKS, "tools.py": TOOLS, "work.py": "def peek(box): ...\ndef size(): ...\n"}
    settings += '\ngiven = ["tools.py"]\n[limits]\ncpu_seconds = 0.5'
    make_course(top / "course", files, settings, name=name)
    write_files(top / "work" / name, {"work.py": answer})
    if reference:
        write_files(top / "course/solutions" / name, {"work.py": reference})


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    top = tmp_path_factory.mktemp("comparison")
    for name, answers in ANSWERS.items():
        add_exercise(top, name, *answers)
    report = grade_json("--course", top / "course", "--submission", top / "work")
    return {
        each["name"]: (each, checks_of(report, n)) for n, each in enumerate(report["exercises"])
    }


@pytest.mark.slow
class TestTheTable:
    @pytest.mark.parametrize("name", ["unfair", "reference-itself", "unseen"])
    def test_a_check_that_the_reference_cannot_pass_is_a_fault(self, results, name):
        exercise, checks = results[name]
        assert (exercise["status"], checks["test_size"]["status"]) == ("fault", "passed")
        assert checks["test_peek"]["status"] == "fault"
        assert "`direct`" in checks["test_peek"]["message"]

    @pytest.mark.parametrize("name", ["on-purpose", "no-reference"])
    def test_meeting_the_limit_earns_no_blank_score(self, results, name):
        exercise, checks = results[name]
        assert (exercise["score"], "`direct`" in checks["test_peek"]["message"]) == (5, True)

    @pytest.mark.parametrize("name", ["simply-wrong", "wrong-reference"])
    def test_an_ordinary_mistake_stays_the_students(self, results, name):
        exercise, checks = results[name]
        assert (exercise["score"], checks["test_peek"]["status"]) == (5, "failed")

    def test_what_plain_pytest_fails_is_failed_with_its_message(self, results):
        exercise, checks = results["wasteful"]
        assert (exercise["score"], checks["test_size"]["status"]) == (5, "failed")
        assert "99999" in checks["test_size"]["message"]
        assert checks["test_later"]["status"] == "blocked"

    @pytest.mark.parametrize("name", ["wasteful-reference", "wasteful-alone", "endless", "huge"])
    def test_the_guarded_result_stands_if_it_cannot_be_compared(self, results, name):
        assert (results[name][0]["status"], results[name][0]["score"]) == ("passed", 10)

    @pytest.mark.parametrize("name", ["hidden-tells", "asks-for-seeds"])
    def test_only_a_status_leaves_a_second_run_that_saw_a_secret(self, results, name):
        exercise, checks = results[name]
        assert (exercise["score"], checks["test_size"]["status"]) == (5, "failed")
        assert "told-it" not in json.dumps(exercise)


@pytest.mark.slow
def test_without_a_sandbox_hidden_checks_are_left_out_and_the_instructor_is_told(tmp_path):
    for name in ("hidden-one", "visible-one"):
        add_exercise(tmp_path, name, PUBLIC, WASTEFUL)
    options = ("--course", "course", "--submission", "work", "--isolation", "process", "--json")
    done = grade("run", *options, cwd=tmp_path)
    assert [each["score"] for each in json.loads(done.stdout)["exercises"]] == [10, 5]
    assert lines_with(done.stderr, "sandbox", "plain pytest")


@pytest.mark.slow
def test_a_released_copy_knows_what_the_reference_did(tmp_path):
    add_exercise(tmp_path, "task", PUBLIC, WASTEFUL)
    add_exercise(tmp_path, "broken", PUBLIC, PUBLIC, "direct = true")
    assert grade("release", "out", "--gradescope", cwd=tmp_path / "course").returncode == 0
    assert grade("release", "../handout", "task", cwd=tmp_path / "course").returncode == 0
    with zipfile.ZipFile(tmp_path / "course/out/autograder.zip") as archive:
        archive.extractall(tmp_path / "zip")
    # This machine lacks a library that the instructor's had.
    check = tmp_path / "zip/course/exercises/broken/test_it.py"
    check.write_text(check.read_text().replace("peek():\n", "peek():\n    import not_installed\n"))
    report = grade_json("--course", tmp_path / "zip/course", "--submission", tmp_path / "work")
    broken, task = report["exercises"]
    assert (broken["status"], broken["fault"], task["score"]) == ("fault", "course", 5)
    write_files(tmp_path / "handout/task", {"work.py": WASTEFUL})
    assert grade_json(cwd=tmp_path / "handout")["score"] == 5


@pytest.mark.slow
class TestTheReference:
    @pytest.fixture
    def engine(self, tmp_path):
        checks = "from work import a\n" + "".join(f"def test_{n}(): len(a)\n" for n in range(3))
        make_course(tmp_path, {"test_it.py": checks}, "direct = true", name="direct")
        make_course(tmp_path, {"test_it.py": CHECKS, "tools.py": TOOLS}, 'given = ["tools.py"]')
        write_files(tmp_path / "solutions", {"direct/work.py": "a = []", "task/work.py": PUBLIC})
        with Engine(load_course(tmp_path), jobs=1) as engine:
            yield engine

    @staticmethod
    def sources(code):
        return Sources({"work.py": code.encode()}, {"work.py": "work.py"})

    def test_it_is_tried_once_for_a_whole_class(self, engine, monkeypatch):
        runs, run = [], engine._run
        monkeypatch.setattr(engine, "_run", lambda *job: runs.append(job[1].files) or run(*job))
        for number in range(3):
            grading = engine.grade(engine.course.exercise("direct"), self.sources(f"a = {number}"))
            assert {each.status for each in grading.outcomes.values()} == {Status.ERROR}
        assert runs.count({"work.py": b"a = []"}) == 1

    @pytest.mark.parametrize("answer", [PRIVATE, WASTEFUL])
    def test_there_is_no_score_if_the_machine_spoils_its_run(self, engine, monkeypatch, answer):
        run, mine = engine._run, self.sources(answer)

        def spoilt(exercise, sources, *rest):
            if sources is mine:
                return run(exercise, sources, *rest)
            return Grading(exercise, sources, fault="The disk is full.", is_machine_fault=True)

        monkeypatch.setattr(engine, "_run", spoilt)
        result = score(engine.grade(engine.course.exercise("task"), mine))
        assert (result.status, result.fault) == ("fault", "machine")
        assert "The disk is full." in result.notes


class PassingReference:
    exists = True
    passes_guarded = passes_plainly = staticmethod(lambda check: True)


OUTCOMES = st.just(Outcome(Status.PASSED, 1.0)) | st.builds(
    lambda credit: Outcome(Status.FAILED, credit), st.floats(0, 0.99)
)


@given(OUTCOMES, OUTCOMES, st.booleans())
def test_the_credit_is_the_lower_one_and_a_hidden_one_has_few_digits(first, second, hidden):
    checks = [Check("a", "a", "", "", hidden, 1, 1, (), 1)]
    grading = Grading(Exercise("task", "", ""), Sources(), checks, {"a": first})
    again = Grading(grading.exercise, Sources(), checks, {"a": second})
    Comparison(PassingReference(), True).judge(grading, lambda ids: again)
    result, lower = grading.outcomes["a"], min(first.credit, second.credit)
    assert (result.status == Status.PASSED) == (lower == 1)
    if hidden and second.credit < first.credit:
        assert result.credit == round(result.credit, 2) and -1e-9 < lower - result.credit < 0.01
    else:
        assert result.credit == lower
