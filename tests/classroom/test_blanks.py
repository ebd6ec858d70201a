"""A fault of the machine is a blank, and each zero that is not a wrong answer is counted."""

import json
import shutil
import subprocess
import sys

import pytest
from support import class_runs, environment, write_files
from support.class_runs import (
    HALF,
    RIGHT,
    concerns,
    counts,
    grade_class,
    noted,
    read_csv,
    scores,
    small_course,
)
from support.generated_class import zipped

from grader.classroom.attention import Concern

pytestmark = pytest.mark.slow

ROSTER = """
    Student,ID,SIS Login ID,Section,HW (47)
        Points Possible,,,,10
    student-01,1001,s1,A,
    student-02,1002,s2,A,10
"""


def download(second):
    files = {"student01_1001_501_work.py": RIGHT, "student02_1002_502_work.py": second}
    return zipped(files, compressed=False)


def run(folder, status):
    where = ("--course", "course", "--out", "out", "--roster", "canvas.csv")
    done = class_runs.grade("class", "download.zip", *where, cwd=folder)
    assert done.returncode == status, done.stdout + done.stderr
    return done


@pytest.fixture(scope="module")
def damaged(tmp_path_factory):
    """The second student had 5 points and handed in again, and that file is damaged."""
    folder = tmp_path_factory.mktemp("damaged")
    small_course(folder / "course")
    write_files(folder, {"canvas.csv": ROSTER, "download.zip": download(HALF)})
    run(folder, 0)
    write_files(folder, {"download.zip": download(f"{RIGHT}# new").replace(b"# new", b"# neW")})
    return folder, run(folder, 3)


def test_the_score_is_blank_and_not_that_of_the_earlier_files(damaged):
    row = read_csv(damaged[0] / "out/grades.csv")[1]
    assert (row["score"], row["percent"], row["task"]) == ("", "", "")


def test_the_import_file_sets_no_grade(damaged):
    assert [row["ID"] for row in read_csv(damaged[0] / "out/canvas-import.csv")] == ["", "1001"]


@pytest.mark.parametrize("file", ["grades.csv", "index.html", "reports/student-02.html"])
def test_each_file_blames_the_machine_and_gives_the_cause(damaged, file):
    text = (damaged[0] / "out" / file).read_text("utf-8")
    assert "the machine is at fault" in text and "work.py" in text and "course fault" not in text


def test_the_terminal_names_the_student(damaged):
    done = damaged[1]
    assert counts(done.stdout) == (0, 1, 1)
    assert concerns(done.stderr) == {"MACHINE_FAULT": 1} and "  student-02 (task: " in done.stderr


def test_the_fault_is_not_stored(damaged):
    records = [path.read_bytes() for path in damaged[0].glob("out/.grade/class/results/*")]
    statuses = [json.loads(each)["marks"]["task"]["shown"]["status"] for each in records]
    assert sorted(statuses) == ["failed", "passed"]


def test_the_next_run_fills_the_score_in(damaged, tmp_path):
    folder = shutil.copytree(damaged[0], tmp_path / "copy")
    write_files(folder, {"download.zip": download(RIGHT)})
    assert "student-02: none -> 10" in run(folder, 0).stdout


@pytest.mark.parametrize(
    ("name", "error", "cause"),
    [
        ("find_sources", "MemoryError", "MemoryError"),
        ("LocalGrader.grade", "MemoryError", "MemoryError"),
        ("LocalGrader.__init__", "OSError(28, 'No space')", "is full"),
    ],
)
def test_an_unexpected_exception_is_never_a_zero(tmp_path, name, error, cause):
    small_course(tmp_path / "course")
    write_files(tmp_path, {"download/a.py": RIGHT})
    program = (
        "import grader.cli.main\n"
        "from grader.classroom import class_results as it, graders\n"
        "it.LocalGrader = graders.LocalGrader\n"
        f"def fail(*arguments, **options): raise {error}\n"
        f"it.{name} = fail\n"
        "grader.cli.main.main()"
    )
    command = [sys.executable, "-c", program, *class_runs.arguments(tmp_path)]
    done = subprocess.run(command, env=environment(), capture_output=True, text=True)
    assert (done.returncode, scores(tmp_path / "out")) == (3, {"a": ""}), done.stderr
    assert cause in done.stderr and class_runs.stored(tmp_path / "out") == 0


def test_each_kind_of_zero_is_counted_also_when_nothing_is_graded_again(tmp_path):
    small_course(tmp_path / "course")
    work = {"a/work.py": RIGHT + "#" * 2**21, "b/notes.txt": "", "c.zip": "", "d.py": "# stub\n"}
    write_files(tmp_path / "download", work | {"e.py": HALF})
    for _ in range(2):
        printed = grade_class(tmp_path).stdout
        assert concerns(printed) == {"TOO_LARGE": 1, "MISSING": 2, "NOT_STARTED": 1}
        assert noted(Concern.TOO_LARGE) in read_csv(tmp_path / "out/grades.csv")[0]["notes"]
