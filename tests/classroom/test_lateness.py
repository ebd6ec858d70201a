"""Lateness through the real command: one class, which all the tests of a fixture share."""

import json
import re
import shutil

import pytest
from support import grade, lines_with, write_files
from support.class_runs import HALF, RIGHT, counts, grade_class, read_csv, small_course

pytestmark = pytest.mark.slow

LATE = "\n[late]\npercent_per_day = 10\ngrace_minutes = 15\nmax_days = 5\n"
DUE = ("--due", "2026-10-01T23:59", "--timezone", "Europe/Berlin")
# Each student's work, its time, and then score, late, days_late and penalty.
CLASS = {
    "on-time": (RIGHT, "2026-10-01 23:59", ("10", "", "0", "0")),
    "in-grace": (RIGHT, "2026-10-01T22:14:00Z", ("10", "", "0", "0")),
    "two-days": (HALF, "3 Oct 2026 9:00 am", ("3", "yes", "2", "2")),
    "too-late": (RIGHT, "07.10.2026 00:00", ("0", "yes", "6", "10")),
    "extended": (RIGHT, "2026-10-05 08:00", ("9", "yes", "1", "1")),
    "no-time": (RIGHT, "", ("10", "", "", "")),
    "adjusted": (RIGHT, "2026-10-02 08:00", ("7.5", "yes", "1", "1")),
    "set-total": (HALF, "2026-10-04 08:00", ("8", "yes", "3", "0")),
    "absent": (None, "", ("0", "", "0", "0")),
}
OVERRIDES = """student;exercise;score;Adjust;reason
adjusted;;;-1,5;No comments
set-total;;8;;Agreed
"""


@pytest.fixture(scope="module")
def graded(tmp_path_factory):
    folder = tmp_path_factory.mktemp("late")
    small_course(folder / "course")
    with open(folder / "course/exercises/course.toml", "a") as file:
        file.write(LATE)
    files = {f"download/{name}.py": work for name, (work, _, _) in CLASS.items() if work}
    files["roster.csv"] = "name,Submitted\n" + "".join(f"{n},{c[1]}\n" for n, c in CLASS.items())
    files["out/extensions.csv"] = "student,id,due,reason\nextended,,2026-10-04,In hospital\n"
    write_files(folder, files | {"out/overrides.csv": OVERRIDES})
    return folder, grade_class(folder, "--roster", folder / "roster.csv", *DUE)


@pytest.fixture
def copy(graded, tmp_path):
    return shutil.copytree(graded[0], tmp_path / "copy")


def test_the_gradebook_has_the_days_and_the_penalty_last(graded):
    rows = read_csv(graded[0] / "out/grades.csv")
    assert list(rows[0])[-4:] == ["notes", "task", "days_late", "penalty"]
    found = {r["student"]: (r["score"], r["late"], r["days_late"], r["penalty"]) for r in rows}
    assert found == {name: expected for name, (_, _, expected) in CLASS.items()}


def test_a_time_that_is_not_known_is_named(graded):
    folder, done = graded
    assert lines_with(done.stdout, "2026-10-01 23:59 CEST", " 2 on time", " 5 late", " 1 not known")
    assert done.stderr.count("Warning") == 1 and "1 student (no-time)" in done.stderr
    notes = {row["student"]: row["notes"] for row in read_csv(folder / "out/grades.csv")}
    assert "lateness not known" in notes["no-time"]


def test_a_report_shows_the_score_the_penalty_and_the_result(graded):
    reports = graded[0] / "out/reports"
    for page in (reports / "two-days.html", reports / "two-days.json"):
        text = page.read_text(encoding="utf-8")
        assert "2 days late, at 2026-10-03 09:00 CEST" in text
        assert "Score: 5/10. Late penalty: 2 (" in text and "Result: 3/10." in text
    assert json.loads((reports / "two-days.json").read_bytes())["score"] == 3
    assert "No late penalty is taken" in (reports / "set-total.html").read_text(encoding="utf-8")
    extended = (reports / "extended.html").read_text(encoding="utf-8")
    assert "2026-10-04 23:59:59 CEST" in extended and "hospital" not in extended


def test_the_term_takes_the_penalised_scores(graded, tmp_path):
    assert grade("term", graded[0] / "out", "--out", tmp_path).returncode == 0
    percents = {row["student"]: float(row["percent"]) for row in read_csv(tmp_path / "term.csv")}
    assert percents == {name: float(case[2][0]) * 10 for name, case in CLASS.items()}


def test_a_run_that_forgets_the_deadline_says_so_and_grades_nobody_again(copy):
    done = grade_class(copy, "--roster", copy / "roster.csv")
    assert counts(done.stdout)[0] == 0 and "two-days: 3 -> 5" in done.stdout
    assert lines_with(done.stderr, "[late]", "--due")
    assert lines_with(done.stderr, "extensions.csv", "--due")
    assert list(read_csv(copy / "out/grades.csv")[0])[-1] == "task"
    assert "penalty" not in (copy / "out/reports/two-days.html").read_text(encoding="utf-8")


def test_a_correction_is_questioned_until_its_row_is_edited(copy):
    def warnings():
        lines = grade_class(copy, "--roster", copy / "roster.csv", *DUE).stderr.splitlines()
        return [line for line in lines if "overrides.csv" in line]

    hidden = copy / "course/exercises/task/hidden/test_unseen.py"
    hidden.write_text(hidden.read_text().replace("== 62674", "> 0"))
    write_files(copy, {"download/adjusted.py": HALF, "download/absent.py": RIGHT})
    with open(copy / "out/overrides.csv", "a") as file:
        file.write("on-time;task;9;;Written before the next download\n")
    write_files(copy, {"download/on-time.py": HALF})
    changed, also_changed, hides = first = warnings()
    assert "adjusted has changed" in changed and "on-time has changed" in also_changed
    assert "set-total" in hides and "regrade" in hides
    assert re.findall(r"\d+/10", hides) == ["5/10", "10/10"]
    overrides = copy / "out/overrides.csv"
    overrides.write_text(overrides.read_text().replace("Agreed", "Agreed again"))
    assert warnings() == first[:2]
