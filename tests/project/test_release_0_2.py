"""The files that version 0.2.0 began to store still open, whole."""

import csv
import shutil

import pytest
from support import ROOT, grade, grade_json, lines_with, write_files
from support.old_files import assert_no_field_is_lost, gradebook, includes, saved_work

from grader.classroom.review.desk import Desk
from grader.classroom.review.folios import Folio
from grader.classroom.store import StudentResults
from grader.model.explanations import Explanation
from grader.model.jobs import DirectPlan
from grader.model.results import Report
from grader.site.writing import require_free
from grader.util.stored import StateFile
from grader.util.updating import has_digest

DATA = ROOT / "tests" / "data" / "release-0.2"
CLASS = "class handed-in clamp --course course --out class --roster roster.csv"
DEADLINE = "--due 2026-10-01T23:59 --timezone Europe/Berlin"


@pytest.fixture
def stored(tmp_path):
    return shutil.copytree(DATA, tmp_path / "stored")


@pytest.mark.parametrize(
    "pattern, kind",
    [
        ("workspace/.course/exercises/clamp/direct-plan.json", DirectPlan),
        ("class/.grade/class/folios/*.json", Folio),
        ("class/.grade/class/results/*.json", StudentResults),
        ("class/reports/*.json", Report),
        ("explanation.json", Explanation),
    ],
)
def test_a_record_loses_no_field(pattern, kind):
    assert_no_field_is_lost(DATA.glob(pattern), kind)


def test_the_review_page_finds_the_work_and_every_review(stored):
    desk = Desk(stored / "class", "assistant-1")
    pile = desk.piles["clamp"]
    assert desk.warnings() == []
    found = desk.flagged(pile, list(pile.cards.values()))
    assert [(len(each.entries), flags) for _, each, flags in found] == [(1, []), (2, []), (2, [])]


@pytest.mark.slow
def test_the_class_keeps_its_scores_and_notices_changed_work(stored):
    with open(stored / "handed-in/student-02/clamp.py", "a") as file:
        file.write("# changed\n")
    done = grade(*CLASS.split(), *DEADLINE.split(), cwd=stored)
    assert done.returncode == 0, done
    assert lines_with(done.stderr, "student-02", "changed", "overrides.csv")

    old, new = gradebook(DATA / "class"), gradebook(stored / "class")
    assert ["changed" in row["notes"] for row in new.values()] == [False, True, False]
    for row in old.values():
        del row["notes"]  # their wording may improve
    assert includes(new, old)
    assert [float(row["score"]) for row in new.values()] == [10.8, 7, 9]


@pytest.mark.slow
def test_the_term_reads_the_class(stored):
    assert grade("term", "class", "--out", "term", cwd=stored).returncode == 0
    with open(stored / "term" / "term.csv", encoding="utf-8-sig") as file:
        assert [float(row["percent"]) for row in csv.DictReader(file)] == [90, 58.33, 75]


@pytest.mark.slow
def test_the_handout_grades_with_its_list_of_direct_checks(stored):
    report = grade_json(cwd=stored / "workspace")
    assert report["score"] == 10
    assert [check["direct"] for check in report["exercises"][0]["checks"]] == [True, True]


def test_the_workspace_knows_that_a_handout_is_older(stored):
    assert "1 of 1 solved" in grade("list", cwd=stored / "workspace").stdout
    done = grade("update", "../older-handout", cwd=stored / "workspace")
    assert done.returncode == 2 and "older" in done.stderr


@pytest.mark.slow
def test_the_submitted_zip_is_graded(stored):
    report = grade_json("clamp", "--course", "course", "--submission", "submission.zip", cwd=stored)
    assert report["exercises"][0]["files"] == ["clamp/clamp.py"]
    assert report["score"] == 4


@pytest.mark.slow
def test_a_second_import_tells_the_authors_edit_from_the_sources(stored):
    exercise, check = stored / "course/exercises/double", "test_double.py"
    changed = (stored / "source/double" / check).read_text().replace("(3) == 6", "(4) == 8")
    write_files(stored / "source/double", {check: changed})
    write_files(exercise, {"README.md": "# My own lesson\n"})
    options = ("--solution", "source/answer/double.py", "--course", "course")
    done = grade("import", "source/double", *options, cwd=stored)
    assert done.returncode == 0, done
    assert "(4) == 8" in (exercise / check).read_text()
    assert (exercise / "README.md").read_text() == "# My own lesson\n"


def test_the_site_knows_its_own_files():
    site = DATA / "site"
    require_free(site)
    digests = StateFile(site / ".grade", "site").read(str)
    assert has_digest((site / "index.html").read_bytes(), digests["index.html"])


def test_the_page_reads_the_work_that_a_browser_saved():
    read, record = saved_work(DATA / "browser-storage.json", "clamp")
    assert record["files"] and record["copies"] and record["hints"] and record["solved"]
    assert includes(read, record)
