"""A guarded check that fails, but passes under plain pytest, is shown to the instructor alone."""

import sys

import pytest
from support import class_runs, make_course, write_files
from support.class_runs import grade_class, read_csv, scores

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
    "Identifier,Full name,Status,Grade,Maximum Grade,Grade can be changed,Feedback comments\n"
    "Participant 1,rigged,Submitted for grading,,10.00,Yes,\n"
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
    folder = make_class(tmp_path_factory.mktemp("opinion"))
    runs = [grade_class(folder, "--roster", folder / "moodle.csv") for _ in range(2)]
    return folder / "out", runs


def test_the_score_is_kept(graded):
    assert scores(graded[0]) == {"rigged": "5", "right": "10", "wrong": "5"}


def test_only_the_disputed_result_gets_the_note(graded):
    assert notes(graded[0]) == {"rigged": True, "right": False, "wrong": False}


def test_the_terminal_says_so_in_every_run(graded):
    first, second = (done.stdout for done in graded[1])
    assert PHRASE in first and PHRASE in second and "3 unchanged" in second


def test_the_dashboard_says_what_it_means(graded):
    page = (graded[0] / "index.html").read_text("utf-8")
    assert PHRASE in page and "Either the check was unfair" in page


def test_nothing_reaches_the_student(graded):
    assert "task: 5/10" in (graded[0] / "moodle-import.csv").read_text("utf-8")
    for path in [*graded[0].glob("reports/*"), graded[0] / "moodle-import.csv"]:
        text = path.read_text("utf-8")
        assert "plain pytest" not in text and "31337" not in text


@pytest.mark.skipif(sys.platform != "linux", reason="needs the sandbox")
def test_on_a_cluster_whose_worker_has_one_more_library(tmp_path, monkeypatch):
    pytest.importorskip("distributed")
    make_class(tmp_path)
    site = write_files(tmp_path / "site", {"extra-1.0.dist-info/METADATA": "Name: extra\n"})
    monkeypatch.setenv("PYTHONPATH", str(site))
    with class_runs.cluster(tmp_path / "cluster", workers=1) as (address, _):
        monkeypatch.delenv("PYTHONPATH")
        assert "extra-1.0" in grade_class(tmp_path, "--scheduler", address).stderr
        assert notes(tmp_path / "out") == {"rigged": True, "right": False, "wrong": False}
        assert "3 unchanged" in grade_class(tmp_path, "--scheduler", address).stdout

        older = {"hypothesis-1.0.dist-info/METADATA": "Name: hypothesis\nVersion: 1.0\n"}
        env = {"PYTHONPATH": str(write_files(tmp_path / "older", older))}
        refusal = grade_class(tmp_path, "--scheduler", address, "--regrade", env=env, status=2)
        assert "hypothesis is version" in refusal.stderr and "version 1.0 here" in refusal.stderr
