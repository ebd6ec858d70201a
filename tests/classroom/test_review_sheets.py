"""What the reviewers' files do to the gradebook and the reports."""

import json
import shutil

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from support import grade, write_files
from support.class_runs import HALF, RIGHT, concerns, grade_class, read_csv, scores, small_course
from support.reviewing import Reviewer

from grader.classroom.review.assessment import Flag
from grader.classroom.review.entries import Who, new_entry
from grader.classroom.review.sheets import Said, Sheet
from grader.util.text import printable

RUBRIC = '[[rubric]]\nname = "Clear names"\npoints = 2\n'
HEADER = "student,id,exercise,item,points,comment\n"


@pytest.fixture(scope="module")
def graded_once(tmp_path_factory):
    folder = tmp_path_factory.mktemp("class")
    small_course(folder / "course", RUBRIC)
    work = {"student-01/work.py": RIGHT, "student-02/work.py": HALF, "student-03/notes.txt": "?"}
    write_files(folder / "download", work)
    return folder, grade_class(folder).stdout


@pytest.fixture
def folder(graded_once, tmp_path):
    return shutil.copytree(graded_once[0], tmp_path / "class")


def review(folder, **sheets):
    write_files(folder / "out/reviews", {f"{n}.csv": HEADER + rows for n, rows in sheets.items()})
    return grade_class(folder)


def notes(folder):
    return {row["student"]: row["notes"] for row in read_csv(folder / "out/grades.csv")}


@pytest.mark.slow
def test_unreviewed_work_is_blank_and_missing_work_is_zero(graded_once):
    folder, printed = graded_once
    assert scores(folder / "out") == {"student-01": "", "student-02": "", "student-03": "0"}
    assert concerns(printed) == {"UNREVIEWED": 2, "MISSING": 1}
    assert "not reviewed yet" in (folder / "out/reports/student-01.html").read_text("utf-8")


@pytest.mark.slow
def test_points_and_comments_reach_the_gradebook_and_the_student(folder):
    review(folder, one="student-01,,task,Clear names,1.5,Name <b>n</b>.\nstudent-01,,task,,-1,\n")
    assert scores(folder / "out")["student-01"] == "10.5"
    report = json.loads((folder / "out/reports/student-01.json").read_bytes())
    assert (report["score"], report["max_score"]) == (10.5, 12)
    assert [item["score"] for item in report["exercises"][0]["rubric"]] == [1.5, -1]
    assert "Name &lt;b&gt;n" in (folder / "out/reports/student-01.html").read_text("utf-8")


@pytest.mark.slow
def test_a_disagreement_is_blank_until_the_instructor_sets_the_score(folder):
    row = "student-01,,task,Clear names,{},\n"
    assert "Reviewers disagree" in review(folder, one=row.format(1), two=row.format(2)).stdout
    assert scores(folder / "out")["student-01"] == ""
    (folder / "out/overrides.csv").write_text("student,exercise,score,reason\nstudent-01,task,11,x")
    assert "Reviewers disagree" not in grade_class(folder).stdout
    assert scores(folder / "out")["student-01"] == "11"


@pytest.mark.slow
def test_a_review_outlives_a_regrade_and_is_flagged_while_the_work_differs(folder):
    """The sheet is first read by the very run that brings the new work."""
    write_files(folder / "download", {"student-02/work.py": RIGHT})
    review(folder, one="student-01,,task,Clear names,2,\nstudent-02,,task,Clear names,1,\n")
    grade_class(folder, "--regrade")
    assert scores(folder / "out") == {"student-01": "12", "student-02": "11", "student-03": "0"}
    assert [name for name, note in notes(folder).items() if "changed" in note] == ["student-02"]


@pytest.mark.slow
def test_the_term_warns_of_reviews_that_are_not_in_the_gradebook(folder):
    write_files(folder / "out/reviews", {"one.csv": HEADER + "student-01,,task,,-1,\n"})
    assert "one.csv has changed" in grade("term", folder / "out", "--out", folder / "t").stderr


@pytest.mark.slow
def test_reviews_follow_a_student_through_a_roster_and_a_corrected_name(tmp_path):
    small_course(tmp_path / "course", RUBRIC)
    write_files(tmp_path / "download", {"one_11_901_work.py": RIGHT, "two_12_902_work.py": RIGHT})
    grade_class(tmp_path)
    Reviewer(tmp_path / "out").save("one", "Clear names", "1")
    write_files(tmp_path / "out/reviews", {"typed.csv": HEADER + "two,12,task,Clear names,2,\n"})
    for first, second in (("Student One", "Student Two"), ("New Name", "Student One")):
        write_files(tmp_path, {"roster.csv": f"name,id\n{first},11\n{second},12\n"})
        grade_class(tmp_path, "--roster", tmp_path / "roster.csv")
        assert scores(tmp_path / "out") == {first: "11", second: "12"}


@pytest.mark.slow
@pytest.mark.parametrize(
    ("old", "new", "choice", "score"),
    [
        ("= 2", "= 8", "scale", "16"),
        ("= 2", "= 1", "keep", "11"),
        ("Clear", "Good", "keep", "11.5"),
    ],
)
def test_marks_are_blank_from_a_change_of_the_rubric_until_one_answer(
    folder, old, new, choice, score
):
    Reviewer(folder / "out").save("student-01", "Clear names", "1.5")
    typed = HEADER + "student-02,,task,Clear names,0,\n"  # first read after the change
    write_files(folder / "out/reviews", {"typed.csv": typed})
    settings = folder / "course/exercises/task/exercise.toml"
    settings.write_text(settings.read_text().replace(old, new))
    grade_class(folder)
    assert scores(folder / "out") == {"student-01": "", "student-02": "", "student-03": "0"}
    assert "'Clear names'" in notes(folder)["student-01"]
    into = "Clear names".replace(old, new)
    Reviewer(folder / "out").do("settle", item="Clear names", most=2, choice=choice, into=into)
    grade_class(folder)
    assert scores(folder / "out") == {"student-01": score, "student-02": "5", "student-03": "0"}


@pytest.mark.slow
def test_a_groups_deduction_follows_the_mistake_and_an_older_entry_is_flagged(folder):
    write_files(folder / "out/reviews", {"one.csv": HEADER + "student-02,,task,(group),1,\n"})
    one = Reviewer(folder / "out")
    one.do("define", group=one.card("student-02").version.group, points="+2", comment="Nearly.")
    write_files(folder / "download", {"student-01/work.py": HALF, "student-02/work.py": RIGHT})
    grade_class(folder)
    assert one.scores() == {"student-01": 7, "student-02": 11, "student-03": 0}
    assert Flag.NEW_IN_GROUP in notes(folder)["student-01"]
    one.save("student-01", "(group)", "1")
    one.save("student-02", "(group)", "")  # this is nobody else's entry
    assert one.scores() == {"student-01": 8, "student-02": 10, "student-03": 0}
    grade_class(folder)
    assert not any("changed" in note for note in notes(folder).values())


PIECES = [*"aé1,;\t\n\"'=+-@ ", "0042", "1,5", "sep=;", "<<<<<<<"]
texts = st.lists(st.sampled_from(PIECES), max_size=4).map("".join)


def entry_of(name, id, points, comment):
    who, comment = Who("key", " ".join(name.split()), id), printable(comment.strip())
    return new_entry(reviewer="one", exercise="task", student=who, points=points, comment=comment)


entries = st.builds(
    entry_of,
    texts,
    st.sampled_from(["", "0042", "-1"]),
    st.integers(-(10**7), 10**7).map(lambda thousandths: thousandths / 1000),
    texts,
)


@settings(max_examples=60)
@given(st.lists(entries, min_size=1, max_size=3), st.sampled_from(",;\t"))
@example([entry_of("a", "", 1, "'=' assigns")], ",")
@example([entry_of("<<<<<<< HEAD", "", 1, "")], ",")
def test_whatever_the_page_writes_in_a_sheet_is_read_back(tmp_path_factory, written, delimiter):
    path = tmp_path_factory.getbasetemp() / "written.csv"
    path.write_text(HEADER.replace(",", delimiter))
    sheet = Sheet(path)
    for entry in written:
        sheet.put(entry, None)
    path.write_bytes(sheet.content("k0123456789ab"))
    again = Sheet(path)
    assert [(row.version, row.said.points, row.said.plain()) for row in again.rows] == [
        (entry.version, entry.points, Said.by(entry).plain()) for entry in written
    ]
    assert [row.said.comment for row in again.rows] == [entry.comment for entry in written]
    assert (again.edition, again.warnings) == ("k0123456789ab", [])
