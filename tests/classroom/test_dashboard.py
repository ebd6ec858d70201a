"""The dashboard, in a real browser."""

# ruff: noqa: F811

import pytest
from support import write_files
from support.browser import browser  # noqa: F401
from support.class_runs import HALF, RIGHT, grade_class, small_course

from grader.classroom import dashboard
from grader.classroom.gradebook import Row
from grader.classroom.tally import Tally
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
    assert browser.texts("#leaderboards tbody .number")[:6:2] == ["3", "3", "2"]


def test_a_name_links_to_the_students_code_and_full_results(browser, page):
    for row, phrases in [(1, ["# <i>mine</i>", "31337"]), (3, ["return 2 * n"])]:
        browser.open(page)
        browser.all(f"{NAMES} a")[row].click()
        browser.unfold()
        assert all(phrase in browser.texts("main")[0] for phrase in phrases)


def test_three_thousand_rows_can_be_sorted_and_searched(browser, tmp_path):
    students = labelled(
        Student(str(n), f"student-{n:04}", None, "x", id=f"é{n}") for n in range(3000)
    )
    rows = [Row(s, n * 7 % 3000 / 100, 30, [], "", False) for n, s in enumerate(students)]
    write_files(
        tmp_path, {"index.html": dashboard.render("Large", rows, Tally([]), [], []).encode()}
    )
    browser.open(tmp_path / "index.html", width=1200)
    assert browser.texts("#count") == ["3000 of 3000; the first 500 are shown"]
    score = browser.all("#students thead button")[2]
    score.click()
    score.click()
    assert browser.texts("#students tbody td:nth-child(3)")[:2] == ["29.99", "29.98"]
    browser.all("#more")[0].click()
    assert len(browser.texts(NAMES)) == 3000
    browser.all("#search")[0].send_keys("STUDENT e2999")
    assert browser.texts(NAMES) == ["student-2999"] and browser.complaints() == []
