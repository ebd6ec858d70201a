"""`grade review`, through its real server and a real browser."""

# ruff: noqa: F811 (a fixture is imported, and then named as an argument)

import http.client
import shutil
from contextlib import contextmanager
from urllib.parse import urlsplit

import pytest
from support import GRADE, grade, make_course, write_files
from support.browser import browser  # noqa: F401
from support.class_runs import (
    CHECKS,
    HALF,
    RIGHT,
    grade_class,
    read_csv,
    running,
    scores,
    wait_for,
)

pytestmark = pytest.mark.slow
ENTER, DOWN, ESCAPE = "\ue007", "\ue015", "\ue00c"
HOSTILE = "**Twice.** <script>document.title = 'ran'</script> <img src=x onerror=alert(1)>"


@pytest.fixture(scope="module")
def graded_once(tmp_path_factory):
    folder = tmp_path_factory.mktemp("class")
    rubric = '[[rubric]]\nname = "Explains it"\npoints = 2\n'
    files = {**CHECKS, "why.md": "Explain.\n"}
    make_course(folder / "course", files, rubric, student_files=("work.py", "why.md"))
    for number, code in enumerate([RIGHT, HALF, HALF], 1):
        write_files(folder / f"download/student-0{number}", {"work.py": code, "why.md": HOSTILE})
    grade_class(folder)
    return folder


@pytest.fixture
def folder(graded_once, tmp_path):
    return shutil.copytree(graded_once, tmp_path / "class")


@contextmanager
def serving(folder, reviewer="one"):
    with running(*GRADE, "review", folder / "out", "--reviewer", reviewer) as process:
        yield process.stdout.readline().split()[1]


def press(browser, *keys):
    browser.driver.switch_to.active_element.send_keys(*keys)


def shows(browser, selector, text):
    wait_for(lambda: text in " ".join(browser.texts(selector)))


def open_first(browser, address):
    browser.driver.get(address)
    press(browser, "n")
    shows(browser, "h1", "student-01")


def sheet(folder, reviewer="one"):
    rows = read_csv(folder / f"out/reviews/{reviewer}.csv")
    return [(row["student"], row["item"], row["points"], row["comment"]) for row in rows]


def test_a_class_is_reviewed_from_the_keyboard_with_a_restart_in_the_middle(folder, browser):
    with serving(folder) as address:
        open_first(browser, address)
        press(browser, "1,5", ENTER, "Name the idea.", ESCAPE, "n")
        shows(browser, "h1", "student-02")
    press(browser, "2")  # the server has been killed
    shows(browser, ".problem", "grade review has stopped")
    assert sheet(folder) == [("student-01", "Explains it", "1.5", "Name the idea.")]

    with serving(folder) as address:
        browser.driver.get(address)
        press(browser, "n")
        shows(browser, "h1", "student-02")
        press(browser, ENTER, "idea", DOWN, ENTER)  # an earlier comment, with its points
        press(browser, ENTER, ENTER, ENTER, "1", ENTER, "Not n + 2.", ENTER)  # the whole group
        shows(browser, "h1", "student-03")
        press(browser, "9")
        shows(browser, ".problem", "from 0 to 2")
        press(browser, "\b0", "n")
        shows(browser, "#progress", "All are reviewed")
    grade_class(folder)
    assert scores(folder / "out") == {"student-01": "11.5", "student-02": "7.5", "student-03": "6"}
    assert "Not n + 2." in (folder / "out/reports/student-03.html").read_text("utf-8")


def test_the_work_stays_text_and_names_can_be_hidden(folder, browser):
    with serving(folder) as address:
        browser.complaints()
        open_first(browser, address)
        assert browser.texts("#work strong") == ["Twice."]
        assert "<script>" in browser.texts("#work")[0]
        assert (browser.all("#work script, #work img"), browser.complaints()) == ([], [])
        for key, heading in (("h", "Student "), ("a", "A task")):
            press(browser, key)
            wait_for(lambda start=heading: "".join(browser.texts("h1")).startswith(start))
            assert "student-0" not in browser.driver.page_source + browser.driver.current_url


def test_a_disagreement_and_a_change_of_the_work_are_shown(folder, browser):
    with serving(folder) as address:
        open_first(browser, address)
        press(browser, "2")
        shows(browser, "#saving", "Saved")
    with serving(folder, "two") as address:
        browser.driver.get(address)
        browser.all("#students a")[0].click()
        shows(browser, ".other", "one gave 2")
        press(browser, "1")
        wait_for(lambda: browser.all("#is_disputed")[0].is_displayed())

        write_files(folder / "download", {"student-01/why.md": "Another answer."})
        assert "changed since its review" in grade_class(folder).stdout
        press(browser, "\b2")
        shows(browser, ".problem", "has changed this work")
        browser.driver.refresh()
        assert browser.all("#has_changed")[0].is_displayed()
        press(browser, "2", "c")
        wait_for(lambda: not browser.all("#has_changed")[0].is_displayed())
    assert "changed since" not in grade_class(folder).stdout
    assert scores(folder / "out")["student-01"] == "12"


def test_the_server_needs_the_token_and_its_own_host_name(folder):
    with serving(folder) as address:
        url = urlsplit(address)

        def status(path, method="GET", **headers):
            connection = http.client.HTTPConnection(url.netloc)
            connection.request(method, path, headers=headers)
            return connection.getresponse().status

        assert (url.hostname, status(f"{url.path}task/")) == ("127.0.0.1", 200)
        assert [status("/"), status("/guess/task/"), status("/%C3%A9/")] == [403] * 3
        assert status("/guess/task/save", "POST") == 403
        assert status(f"{url.path}task/", Host="another.example") == 400


def test_a_folder_with_no_results_is_refused(tmp_path):
    done = grade("review", tmp_path)
    assert (done.returncode, "Run `grade class" in done.stderr) == (2, True)
