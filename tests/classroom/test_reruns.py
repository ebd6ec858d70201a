"""A rerun does only what has changed, and nothing is lost whatever goes wrong."""

import errno
import json
import os
import shutil
import subprocess
import sys

import pytest
from support import GRADE, class_runs, environment, lines_with, write_files
from support.class_runs import HALF, RIGHT, counts, grade_class, read_csv, scores, small_course

pytestmark = pytest.mark.slow

FIRST = {"student-01": "10", "student-02": "5", "student-03": "0"}
linux_only = pytest.mark.skipif(sys.platform != "linux", reason="needs Linux")


@pytest.fixture(scope="module")
def first_run(tmp_path_factory):
    folder = tmp_path_factory.mktemp("class")
    small_course(folder / "course", 'feedback = "verdict"')
    files = {"student-01/work.py": RIGHT, "student-02.py": HALF, "student-03.zip": "broken"}
    write_files(folder / "download", files | {"::error::notes.pdf": ""})
    return folder, grade_class(folder)


@pytest.fixture
def graded(first_run, tmp_path):
    return shutil.copytree(first_run[0], tmp_path / "copy")


def test_the_gradebook_has_a_row_for_each_student(first_run):
    out = first_run[0] / "out"
    header = "student,id,score,max_score,percent,late,notes,task\r\n"
    assert (out / "grades.csv").read_bytes().startswith(header.encode("utf-8-sig"))
    assert scores(out) == FIRST and "broken zip" in read_csv(out / "grades.csv")[2]["notes"]


def test_a_stray_file_is_listed_as_harmless_text(first_run):
    _, done = first_run
    assert "no one:\n  | ::error::notes.pdf" in done.stdout and done.stderr == ""


def test_students_reports_keep_hidden_checks_secret(first_run):
    out = first_run[0] / "out"
    assert len(list(out.glob("reports/*"))) == 6
    for report in out.glob("reports/*"):
        assert "31337" not in report.read_text("utf-8") and "doubling" not in report.read_text(
            "utf-8"
        )


def test_the_instructors_page_shows_everything(first_run):
    out = first_run[0] / "out"
    own = (out / "instructor/student-02.html").read_text("utf-8")
    assert "31337" in own and "not doubling" in own and "return n + 2" in own


def test_a_report_is_the_same_as_from_grade_run(first_run):
    folder = first_run[0]
    out = folder / "out"
    where = ("--course", folder / "course", "--submission", folder / "download/student-02.py")
    assert (
        class_runs.grade("run", "--json", *where).stdout
        == (out / "reports/student-02.json").read_text()
    )


def test_a_deleted_report_is_written_again_without_grading(graded):
    (graded / "out/reports/student-01.html").unlink()
    written = (graded / "out/reports/student-02.json").stat().st_mtime_ns
    assert counts(grade_class(graded).stdout) == (0, 3, 0)
    assert (graded / "out/reports/student-01.html").exists()
    assert (graded / "out/reports/student-02.json").stat().st_mtime_ns == written


@pytest.mark.parametrize("new_name", ["student-02", "Student Two"])
def test_an_edited_report_is_kept_and_no_other(graded, new_name):
    page, other = (graded / f"out/reports/student-0{n}.html" for n in (2, 1))
    edited = page.read_bytes().replace(b"</body>", b"<p>Come and see me.</p></body>")
    page.write_bytes(edited)
    other.write_bytes(other.read_bytes().replace(b"\n", b"\r\n"))  # as Git may do
    roster = f"name,id\nstudent-01,1\n{new_name},student-02\nstudent-03,3\n"
    write_files(graded, {"roster.csv": roster})
    done = grade_class(graded, "--roster", graded / "roster.csv")
    (copy,) = graded.glob("out/earlier/*/*")
    assert copy.read_bytes() == edited and copy.name in done.stderr
    assert b"see me" not in (graded / f"out/reports/{new_name}.html").read_bytes()


def test_only_a_changed_submission_is_graded_again(graded):
    write_files(graded, {"download/student-02.py": RIGHT, "course/exercises/task/README.md": "x"})
    printed = grade_class(graded).stdout
    assert counts(printed) == (1, 2, 0)
    assert "1 score moved:\n  student-02: 5 -> 10\n" in printed


def test_changed_checks_limits_or_secret_grade_everybody_again(graded):
    limited = (graded / "course/exercises/task/exercise.toml").read_text() + "limits.memory_mb = 99"
    for change in ({"hidden/data.txt": "new"}, {"exercise.toml": limited}):
        write_files(graded / "course/exercises/task", change)
        assert counts(grade_class(graded).stdout) == (3, 0, 0)
    assert counts(grade_class(graded, env=class_runs.SECRET).stdout) == (3, 0, 0)
    assert not list((graded / "out").glob("*copy*"))
    for path in (graded / "out").rglob("*.*"):
        assert path.is_dir() or class_runs.SECRET["GRADER_SECRET"].encode() not in path.read_bytes()


def test_a_new_version_grades_everybody_again(graded):
    newer = "import grader, grader.cli.main; grader.__version__ += '.1'; grader.cli.main.main()"
    command = [sys.executable, "-c", newer, *class_runs.arguments(graded)]
    done = subprocess.run(command, env=environment(), capture_output=True, text=True)
    assert counts(done.stdout) == (3, 0, 0) and "No score moved." in done.stdout


def test_overrides_last_and_a_hand_edited_gradebook_is_kept(graded):
    out = graded / "out"
    corrections = (
        "Student;ID;Exercise;Score;Reason\nSTUDENT-02;;task;7,5;=café\n"
        "student-03;;;4;sent by mail\n"
    ).encode("cp1252")
    edited = (out / "grades.csv").read_bytes() + b"my own row\r\n"
    write_files(out, {"overrides.csv": corrections, "grades.csv": edited})
    done = grade_class(graded)
    assert counts(done.stdout)[0] == 0 and "student-02: 5 -> 7.5" in done.stdout
    assert "kept as grades.copy-1.csv" in done.stderr

    write_files(graded, {"download/student-02.py": RIGHT})
    grade_class(graded)
    assert scores(out) == FIRST | {"student-02": "7.5", "student-03": "4"}
    assert read_csv(out / "grades.csv")[1]["notes"] == "override (task): =café"
    report = json.loads((out / "reports/student-02.json").read_bytes())
    assert report["score"] == 7.5
    assert report["exercises"][0]["notes"][-1].endswith("from 10/10 to 7.5/10: =café")
    for name, reason in [("student-02", "=café"), ("student-03", "sent by mail")]:
        assert (out / f"instructor/{name}.html").read_text("utf-8").count(reason) == 1
    assert (out / "overrides.csv").read_bytes() == corrections
    assert [path.read_bytes() for path in out.glob("*copy*")] == [edited]


@pytest.mark.parametrize(
    ("row", "phrase"),
    [
        ("studnet-02,,,7,why", "line 2: no student fits 'studnet-02'. Did you mean 'student-02'?"),
        (",,,7,why", "names no student"),
        ("student-02,,tsak,7,why", "Did you mean task?"),
        ("student-02,,,seven,why", "'seven' is not a number"),
        ("student-02,,,7,", "has no reason"),
        ("student-02,,,7,5,why", "more cells than the header"),
        ("student-02,,,7,why\nstudent-02,,total,8,why", "line 3 sets a score that an earlier"),
    ],
)
def test_a_faulty_override_changes_nothing(graded, row, phrase):
    write_files(graded, {"out/overrides.csv": f"student,id,exercise,score,reason\n{row}\n"})
    assert phrase in grade_class(graded, status=2).stderr
    assert scores(graded / "out") == FIRST


def test_a_course_fault_replaces_no_score_and_is_nobodys_zero(graded):
    broken = graded / "course/exercises/task/hidden/test_broken.py"
    broken.write_text("import no_such_module\n")
    write_files(graded, {"download/student-04.py": RIGHT})
    assert "no_such_module" in grade_class(graded, status=3).stderr
    assert scores(graded / "out") == FIRST | {"student-04": ""}
    notes = [row["notes"] for row in read_csv(graded / "out/grades.csv")]
    assert ["earlier score" in note for note in notes] == [True, True, True, False]
    assert json.loads((graded / "out/reports/student-01.json").read_bytes())["score"] == 10

    broken.unlink()
    assert counts(grade_class(graded).stdout) == (1, 3, 0)
    write_files(graded, {"course/exercises/task/exercise.toml": "titel = 1"})
    assert "titel" in grade_class(graded, status=3).stderr
    assert scores(graded / "out") == FIRST | {"student-04": "10"}


def test_a_smaller_download_loses_nobodys_grade(graded):
    (graded / "download/student-02.py").unlink()
    out = graded / "out"
    assert "  student-02\n" in grade_class(graded).stdout.partition(str(out / "earlier"))[2]
    assert [row["score"] for row in read_csv(out / "grades.copy-1.csv")] == list(FIRST.values())
    assert not (out / "reports/student-02.html").exists()
    assert (out / "earlier/reports/student-02.html").exists()


def test_a_damaged_result_is_graded_again_and_a_newer_one_asks_for_an_upgrade(graded):
    record = next((graded / "out").glob(".grade/class/results/*"))
    record.write_bytes(record.read_bytes()[:40])
    assert counts(grade_class(graded).stdout) == (1, 2, 0)
    record.write_text('{"format": 2, "marks": []}')
    assert "Upgrade kata-grader" in grade_class(graded, status=2).stderr
    assert scores(graded / "out") == FIRST


@linux_only
def test_a_write_that_fails_leaves_the_old_files_and_the_same_command_goes_on(graded):
    import resource

    def no_room():
        resource.setrlimit(resource.RLIMIT_FSIZE, (3000, 3000))

    write_files(graded, {"download/student-02.py": RIGHT})
    command = [*GRADE, *class_runs.arguments(graded)]
    done = subprocess.run(
        command, env=environment(), preexec_fn=no_room, capture_output=True, text=True
    )
    assert done.returncode == 2, done.stderr
    assert lines_with(done.stderr, os.strerror(errno.EFBIG), "same command")
    assert scores(graded / "out") == FIRST and not list(graded.rglob("*.partial"))
    assert "student-02: 5 -> 10" in grade_class(graded).stdout


@linux_only
def test_two_runs_never_share_a_folder(graded):
    import fcntl

    with open(graded / "out/.grade/class/lock", "a") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        assert "Another `grade class`" in grade_class(graded, status=2).stderr


def test_several_exercises_the_practice_secret_and_no_state_between_students(tmp_path):
    counts = """
        import builtins, grader, work
        def test_first():
            grader.held_out_seeds("x", 1)
            builtins.seen = getattr(builtins, "seen", 0) + 1
            assert (builtins.seen, work.runs()) == (1, 1)
    """
    small_course(tmp_path / "course")
    class_runs.make_course(tmp_path / "course", {"test_it.py": counts}, "points = 2", name="state")
    runs = "import os\ndef runs():\n    os.runs = getattr(os, 'runs', 0) + 1\n    return os.runs\n"
    write_files(
        tmp_path / "download",
        {"a/state/work.py": runs, "b/state/work.py": runs, "b/task/work.py": HALF},
    )
    for _ in range(2):  # the output may lie in the download, and is not taken for a student
        assert "practice secret" in grade_class(tmp_path, "--jobs", 1, out="download/out").stderr
    assert [list(row.values()) for row in read_csv(tmp_path / "download/out/grades.csv")] == [
        ["a", "", "2", "12", "16.67", "", "missing: task", "2", "0"],
        ["b", "", "7", "12", "58.33", "", "", "2", "5"],
    ]
    assert "would mix" in grade_class(tmp_path, out="download", status=2).stderr
    assert sorted(os.listdir(tmp_path / "download")) == ["a", "b", "out"]
