"""The dashboard, in a real browser."""

# ruff: noqa: F811

from types import SimpleNamespace

import pytest
from support import numbers_in, write_files
from support.browser import browser  # noqa: F401
from support.class_runs import HALF, RIGHT, grade_class, small_course

from grader.classroom import dashboard
from grader.classroom.gradebook import Row
from grader.classroom.tally import Measurement, Tally
from grader.model.results import CheckResult, ExerciseResult
from grader.model.sources import Sources
from grader.model.statuses import Status
from grader.submissions.students import Student, labelled

pytestmark = pytest.mark.slow

NAMES = "#students tbody th"
HOSTILE = "</script><img src=x onerror=alert(1)>"


@pytest.fixture(scope="module")
def page(tmp_path_factory):
    folder = tmp_path_factory.mktemp("dashboard")
    small_course(folder / "course", 'feedback = "verdict"')
    work = {"<b>.py": f"{HALF}# <i>mine</i>\n", "=1+1.py": HALF, "é #1%.py": RIGHT, "<u>.pdf": ""}
    write_files(folder / "download", work)
    write_files(folder, {"roster.csv": f"name,id\n{HOSTILE},<s>\n"})
    grade_class(folder, "--roster", folder / "roster.csv")
    return folder / "out/index.html"


def test_the_page_is_readable_in_both_themes(browser, page):
    for theme in ("dark", "light"):
        browser.open(page, theme=theme)
        browser.unfold()
        assert not browser.scrolls_sideways() and browser.least_contrast() >= 4.5


def test_names_stay_text(browser, page):
    browser.open(page)
    browser.unfold()
    assert browser.texts(NAMES) == [HOSTILE, "<b>", "=1+1", "é #1%"]
    assert browser.texts("#strays li") == ["<u>.pdf"] and not browser.all("img, u, s, table b")


def test_the_figures_describe_the_class(browser, page):
    browser.open(page)
    browser.unfold()
    assert browser.texts("#distribution tbody .number") == list("10000200000")
    assert browser.texts("#checks tbody tr") == ["Large (hidden)\t2\t0\t33%", "Two\t0\t0\t100%"]
    assert browser.texts("#mistakes summary") == ["2 students double(31337) → 31339"]
    assert "Adding two is not doubling." in browser.texts(".group")[0]
    assert browser.texts("#leaderboards tbody .number")[::2] == ["3", "3", "2"]


def test_a_name_links_to_the_students_code_and_full_results(browser, page):
    for row, phrases in [(1, ["# <i>mine</i>", "31337"]), (3, ["return 2 * n"])]:
        browser.open(page)
        browser.all(f"{NAMES} a")[row].click()
        browser.unfold()
        assert all(phrase in browser.texts("main")[0] for phrase in phrases)


def test_a_check_leads_to_its_students_and_the_view_is_kept(browser, page):
    browser.open(page, width=1200)
    browser.all("#checks tbody a")[0].click()
    assert browser.texts(NAMES) == ["<b>", "=1+1"] and "Large" in browser.texts("#narrowed")[0]
    browser.all("#students thead button")[0].click()
    browser.all("#search")[0].send_keys(" ")
    for come_back in (browser.driver.back, lambda: browser.all("main a")[0].click()):
        browser.all(f"{NAMES} a")[0].click()
        assert browser.texts("h1") == ["=1+1"]
        come_back()
        assert browser.texts(NAMES) == ["=1+1", "<b>"]
        assert browser.all("#search")[0].get_property("value") == " "
    browser.all("#narrowed button")[0].click()
    assert len(browser.texts(NAMES)) == 4
    browser.run("addEventListener('pagehide', () => sessionStorage.clear())")  # for later tests


def test_a_wide_class_keeps_names_and_notes_in_view(browser, tmp_path):
    names = [f"exercise-{n}" for n in range(18)]
    tally, rows = Tally([SimpleNamespace(name=name, title="T") for name in names]), []
    for n, student in enumerate(labelled(Student(str(n), f"s-{n}", None, "x") for n in range(3))):
        facts = {"hidden": False, "score": 0, "max_score": 1}
        statuses = {"first": Status.FAILED if n else Status.PASSED}
        statuses["second"] = Status.BLOCKED if n else Status.PASSED
        checks = [CheckResult(id=id, title=id, status=s, **facts) for id, s in statuses.items()]
        facts = {"title": "T", "status": statuses["first"], "score": 0, "max_score": 2}
        results = [ExerciseResult(name=name, checks=checks, **facts) for name in names]
        tally.add(student, results, {}, dict.fromkeys(names, Sources()))
        rows.append(Row(student, 0, 36, [(0, 2)] * 18, "a note", False))
    write_files(tmp_path, {"index.html": dashboard.render("Wide", rows, tally, [], []).encode()})
    browser.open(tmp_path / "index.html", width=1200)
    assert browser.texts("#more-groups > summary") == ["8 more groups"]
    browser.unfold()
    assert browser.texts("#checks tbody tr")[-2:] == ["first\t2\t0\t33%", "second\t0\t2\t100%"]
    edges = "const box = document.querySelector(arguments[0]).getBoundingClientRect();"
    edges += "return box.left >= 0 && box.right <= innerWidth"
    assert browser.run(edges, "td.notes") and not browser.scrolls_sideways()
    assert browser.run(
        "const box = table.parentElement; box.scrollLeft = 9999; return box.scrollLeft"
    )
    assert browser.run(edges, NAMES)


@pytest.mark.parametrize(
    ("part", "whole", "text"),
    [(2, 3, "67%"), (1, 8, "13%"), (999, 1000, ">99%"), (1, 1000, "<1%"), (0, 3, "0%")],
)
def test_a_percentage_is_rounded_but_never_to_none_or_all(part, whole, text):
    assert dashboard.whole_percent(part, whole) == text


@pytest.mark.parametrize(
    ("values", "is_lower_better", "ends"),
    [
        ([5, 5, 5, 1], False, {"Highest": [5, 5, 5], "Lowest": [1]}),
        ([5, 1, 1, 1], False, {"Highest": [5], "Lowest": [1, 1, 1]}),
        ([1, 2, 3, 4], True, {"Lowest": [1, 2], "Highest": [4, 3]}),
        ([7, 7], False, {"All have the same value": [7, 7]}),
    ],
)
def test_no_value_is_at_both_ends_of_a_leaderboard(values, is_lower_better, ends):
    measured = [Measurement(value, Student("", "", None), 0, 1) for value in values]
    found = dashboard.ends_of(measured, is_lower_better)
    assert [(end, [m.value for m in found[end]]) for end in found] == list(ends.items())


def test_three_thousand_rows_can_be_sorted_and_searched(browser, tmp_path):
    students = labelled(
        Student(str(n), f"student-{n:04}", None, "x", id=f"é{n}") for n in range(3000)
    )
    rows = [Row(s, n * 7 % 3000 / 100, 30, [], "", False) for n, s in enumerate(students)]
    write_files(
        tmp_path, {"index.html": dashboard.render("Large", rows, Tally([]), [], []).encode()}
    )
    browser.open(tmp_path / "index.html", width=1200)
    assert numbers_in(*browser.texts("#count")) == [3000, 3000, 500]
    assert len(browser.texts(NAMES)) == 500
    score = browser.all("#students thead button")[2]
    score.click()
    score.click()
    assert browser.texts("#students tbody td:nth-child(3)")[:2] == ["29.99", "29.98"]
    browser.all("#more")[0].click()
    assert len(browser.texts(NAMES)) == 3000
    browser.all("#search")[0].send_keys("STUDENT e2999")
    assert browser.texts(NAMES) == ["student-2999"] and browser.complaints() == []
