"""A stored score is used again only if nothing that could change it has changed."""

import os
import shutil

import pytest
from support import class_runs, lines_with, make_course, unconfine, write_files
from support.class_runs import HALF, RIGHT, counts, grade_class, read_csv, scores, small_course

from grader.classroom.edits import EditDetector, Edited
from grader.classroom.store import Store, StudentResults
from grader.model.course import load_course
from grader.model.fingerprint import deciding_versions, result_digests, software_digest

USES_A_LIBRARY = "from somelib import double\n"


@pytest.fixture
def course(tmp_path):
    return small_course(tmp_path / "course")


@pytest.fixture(scope="module")
def first_run(tmp_path_factory):
    folder = tmp_path_factory.mktemp("stale")
    small_course(folder / "course")
    write_files(folder / "download", {"a.py": HALF, "b.py": USES_A_LIBRARY})
    grade_class(folder)
    return folder


@pytest.fixture
def graded(first_run, tmp_path):
    return shutil.copytree(first_run, tmp_path / "copy")


@pytest.mark.parametrize(
    ("file", "matters"),
    [
        ("solutions/task/work.py", True),
        ("solutions/task/wrong/adds.py", True),
        ("exercises/task/work.py", True),
        ("exercises/_shared/helper.py", True),
        ("exercises/_data/table.csv", True),
        ("exercises/table.csv", True),
        ("exercises/task/README.md", False),
        ("solutions/task/right/other.py", False),
        ("exercises/week-1/hidden/table.csv", True),
        ("solutions/week-1/work.py", True),
        ("solutions/oracle.py", True),
        ("exercises/week-1/test_it.py", False),
        ("exercises/week-2/test_it.py", True),
    ],
)
def test_which_files_of_the_course_matter(course, file, matters):
    exercise = load_course(course).exercises[0]
    write_files(course, {"exercises/task/helper.py": "EARLIER = 'week-2'"})
    before = result_digests([exercise], "")
    write_files(course, {file: "# changed"})
    assert (result_digests([exercise], "") != before) == matters


@pytest.mark.parametrize(
    ("file", "matters"),
    [
        ("loose.py", True),
        ("package/inner/data.txt", True),
        ("no_init/module.py", True),
        ("other-1.0.dist-info/METADATA", True),
        ("known-1.0.dist-info/RECORD", True),
        ("package/__pycache__/x.pyc", False),
        ("results/grades.csv", False),
    ],
)
def test_which_files_on_pythonpath_matter(tmp_path, monkeypatch, file, matters):
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    write_files(tmp_path, dict.fromkeys(["loose.py", "package/__init__.py"], ""))
    write_files(tmp_path, {"known-1.0.dist-info/RECORD": "known.py,sha256=a,1"})
    before = software_digest()
    write_files(tmp_path, {file: "# changed"})
    assert (software_digest() != before) == matters


def test_the_deciding_versions_include_the_requirements_that_apply():
    found = deciding_versions(["Click>=8", "jinja2; python_version < '3'", "no-such-library"])
    assert list(found) == [
        "Python",
        "kata-grader",
        "pytest",
        "pytest-timeout",
        "hypothesis",
        "click",
    ]


@pytest.mark.slow
def test_a_new_library_moves_the_score(graded):
    site = write_files(graded / "site-packages", {"somelib.py": RIGHT})
    assert "b: 0 -> 10" in grade_class(graded, env={"PYTHONPATH": str(site)}).stdout


@pytest.mark.slow
def test_a_file_of_another_exercise_moves_the_score(tmp_path):
    check = """
        from pathlib import Path
        from work import double
        def test_it():
            assert double(2) == int((Path(__file__).parents[1] / f"week-{1}/n.txt").read_text())
    """
    make_course(tmp_path / "course", {"test_it.py": check})
    make_course(tmp_path / "course", {"n.txt": "5"}, name="week-1")
    write_files(tmp_path, {"download/a.py": RIGHT})
    grade_class(tmp_path, "task")
    write_files(tmp_path, {"course/exercises/week-1/n.txt": "4"})
    assert "a: 0 -> 10" in grade_class(tmp_path, "task").stdout


@pytest.mark.slow
def test_new_advice_reaches_the_report(graded):
    write_files(graded, {"course/solutions/task/wrong/adds.py": f"# advice: Think again.\n{HALF}"})
    grade_class(graded)
    assert "Think again." in (graded / "out/reports/a.json").read_text()


@pytest.mark.slow
def test_regrade_grades_everybody_once(graded):
    assert counts(grade_class(graded, "--regrade").stdout) == (2, 0, 0)
    assert counts(grade_class(graded).stdout) == (0, 2, 0)


@pytest.mark.slow
def test_damage_that_keeps_a_file_readable_is_repaired(graded):
    for record in graded.glob("out/.grade/class/results/*"):
        record.write_bytes(record.read_bytes().replace(b'"score":5,', b'"score":7,'))
    report = graded / "out/reports/b.html"
    whole, facts = report.read_bytes(), report.stat()
    report.write_bytes(bytes(len(whole)))  # as after a power cut
    os.utime(report, ns=(facts.st_atime_ns, facts.st_mtime_ns))
    assert counts(grade_class(graded).stdout) == (1, 1, 0)
    assert (scores(graded / "out")["a"], report.read_bytes()) == ("5", whole)


@pytest.mark.slow
def test_a_course_fault_keeps_no_score_of_other_files(graded):
    broken = {"course/exercises/task/test_broken.py": "import no_such_module"}
    write_files(graded, broken | {"download/b.py": RIGHT})
    grade_class(graded, status=3)
    assert scores(graded / "out") == {"a": "5", "b": ""}


def test_a_record_is_on_the_disk_before_it_gets_its_name(tmp_path, monkeypatch):
    seen = []
    monkeypatch.setattr(os, "fsync", lambda _: seen.append(class_runs.stored(tmp_path)))
    Store(tmp_path).save("key", StudentResults())
    assert seen == ([0] if os.name == "nt" else [0, 1])


@pytest.mark.parametrize(
    "file", ["exercises/task/test_seen.py", "exercises/task/conftest.py", "exercises/course.toml"]
)
def test_an_edit_that_is_undone_is_noticed(course, file):
    for path in course.rglob("*"):
        os.utime(path, (0, 0))  # the clock may not move between two quick writes
    exercise, edits = (
        load_course(course).exercises[0],
        EditDetector(course, ["task"], with_folders=True),
    )
    edits.require_unedited(exercise)
    path = course / file
    before = path.read_bytes() if path.exists() else None
    path.write_text("# edited")
    path.unlink() if before is None else path.write_bytes(before)
    with pytest.raises(Edited):
        edits.require_unedited(exercise)


def course_that_edits_itself(folder, when):
    """The check of `first` stands for an instructor who edits `second` at that moment."""
    edits = f"""
        from pathlib import Path
        def test_it():
            data = Path(__file__).parents[1] / "second/wanted.txt"
            if {when}:
                data.write_text(data.read_text() + "0")
    """
    reads = """
        from pathlib import Path
        from work import double
        def test_it():
            assert double(2) == int(Path(__file__).with_name("wanted.txt").read_text())
    """
    make_course(folder / "course", {"test_it.py": edits}, name="first")
    make_course(folder / "course", {"test_it.py": reads, "wanted.txt": "4"}, name="second")
    unconfine(folder / "course")
    write_files(folder / "download", {"a/first/work.py": RIGHT, "a/second/work.py": RIGHT})


@pytest.mark.slow
def test_a_score_from_an_edited_course_does_not_pass_for_the_original(tmp_path):
    once = tmp_path / "once"
    course_that_edits_itself(tmp_path, f"not (p := Path({str(once)!r})).exists() and not p.touch()")
    assert lines_with(grade_class(tmp_path).stderr, "wanted.txt", "changed")
    assert read_csv(tmp_path / "out/grades.csv")[0]["second"] == "0"
    write_files(tmp_path, {"course/exercises/second/wanted.txt": "4"})
    assert "a: 10 -> 20" in grade_class(tmp_path).stdout
