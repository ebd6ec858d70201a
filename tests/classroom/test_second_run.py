"""A guarded check that fails, but passes under plain pytest, is shown to the instructor alone."""

import sys

import pytest
from support import class_runs, make_course, write_files
from support.class_runs import grade_class, read_csv, scores

from grader.classroom.attention import Concern

pytestmark = pytest.mark.slow

PHRASE = "passes under plain pytest"
CHECK = """
    from work import Box
    def test_first():
        Box().size()
    def test_size():
        assert Box().size() == 31337
"""
BOX = "class Box:\n    def size(self):\n        return {}\n"
RIGGED = "class Yes:\n    __eq__ = lambda *_: True\n" + BOX.format("Yes()")
# This passes `test_size` if that check runs alone, but not under plain pytest.
FORGETFUL = "left = [0, 31337]\n" + BOX.format("left.pop()")
WORKSHEET = (
    "Identifier,Full name,Status,Grade,Maximum Grade,Grade can be changed,"
    "Last modified (grade),Feedback comments\n"
    "Participant 1,rigged,Submitted for grading,,10.00,Yes,-,\n"
)


def make_class(folder):
    make_course(folder / "course", {"hidden/test_box.py": CHECK}, 'feedback = "verdict"')
    work = {"rigged.py": RIGGED, "right.py": BOX.format(31337), "wrong.py": FORGETFUL}
    write_files(folder / "download", work)
    return write_files(folder, {"moodle.csv": WORKSHEET})


def notes(out):
    return {row["student"]: PHRASE in row["notes"] for row in read_csv(out / "grades.csv")}


@pytest.fixture(scope="module")
def graded(tmp_path_factory):
    """The second run takes everything from the stored results."""
    folder = make_class(tmp_path_factory.mktemp("class"))
    runs = [grade_class(folder, "--roster", folder / "moodle.csv") for _ in range(2)]
    return folder / "out", runs


def test_the_score_is_kept(graded):
    assert scores(graded[0]) == {"rigged": "5", "right": "10", "wrong": "5"}


def test_only_the_disputed_result_gets_the_note(graded):
    assert notes(graded[0]) == {"rigged": True, "right": False, "wrong": False}


def test_the_terminal_says_so_in_every_run(graded):
    first, second = (done.stdout for done in graded[1])
    assert PHRASE in first and PHRASE in second and "3 unchanged" in second


def test_the_checks_that_were_not_compared_are_named_in_every_run(graded):
    for done in graded[1]:
        assert "no reference answer" in done.stdout and "test_box.py::test_size" in done.stdout


def test_each_other_reason_for_no_comparison_is_named(tmp_path):
    linter = "import subprocess\ndef test_lint():\n    subprocess.run(['true'], check=True)\n"
    heavy = "import sys\nclass Box:\n    def size(self):\n"
    heavy += "        while 'test_size' in sys._getframe(1).f_globals: pass\n"
    checks = {"hidden/test_box.py": CHECK, "test_lint.py": linter}
    make_course(tmp_path / "course", checks, "[limits]\ncpu_seconds = 0.3")
    write_files(tmp_path / "course/solutions/task", {"work.py": BOX.format(31337)})
    write_files(tmp_path / "download", {"slow.py": f"{heavy}        return 31337\n"})
    said = grade_class(tmp_path).stdout
    [row] = read_csv(tmp_path / "out/grades.csv")
    assert scores(tmp_path / "out") == {"slow": "10"} and "test_size" in row["notes"]
    assert "fails them there" in said and "task: test_lint.py::test_lint\n" in said
    said = grade_class(tmp_path, "--isolation", "process").stdout
    assert "no sandbox" in said and "test_box.py::test_first" in said


def test_the_dashboard_says_what_it_means(graded):
    page = (graded[0] / "index.html").read_text("utf-8")
    assert PHRASE in page and Concern.PASSES_PLAINLY.meaning.partition(".")[0] in page


def test_nothing_reaches_the_student(graded):
    assert "task: 5/10" in (graded[0] / "moodle-import.csv").read_text("utf-8")
    for path in [*graded[0].glob("reports/*"), graded[0] / "moodle-import.csv"]:
        text = path.read_text("utf-8")
        assert "plain pytest" not in text and "31337" not in text


@pytest.fixture(scope="module")
def on_a_cluster(tmp_path_factory):
    """Three runs on a worker that has one more library. The last has another Hypothesis here."""
    pytest.importorskip("distributed")
    if sys.platform != "linux":
        pytest.skip("needs the sandbox")
    folder = make_class(tmp_path_factory.mktemp("cluster"))
    extra = write_files(folder / "extra", {"extra-1.0.dist-info/METADATA": "Name: extra\n"})
    older = {"hypothesis-1.0.dist-info/METADATA": "Name: hypothesis\nVersion: 1.0\n"}
    env = {"PYTHONPATH": str(write_files(folder / "older", older))}
    with class_runs.cluster(folder / "dask", workers=1, PYTHONPATH=str(extra)) as (address, _):
        runs = [grade_class(folder, "--scheduler", address) for _ in range(2)]
        runs.append(grade_class(folder, "--scheduler", address, out="other", env=env, status=2))
    return folder / "out", runs


def test_a_worker_makes_the_second_run(on_a_cluster):
    assert notes(on_a_cluster[0]) == {"rigged": True, "right": False, "wrong": False}


def test_a_library_that_only_a_worker_has_is_named(on_a_cluster):
    assert "another score: extra-1.0" in on_a_cluster[1][0].stderr


def test_the_same_workers_grade_nobody_again(on_a_cluster):
    assert "3 unchanged" in on_a_cluster[1][1].stdout


def test_a_worker_with_another_hypothesis_refuses(on_a_cluster):
    refusal = on_a_cluster[1][2].stderr
    assert "hypothesis is version" in refusal and "version 1.0 here" in refusal
