"""`grade site`, in a real browser and on a host that sends no special header."""

import json
import sys
import zipfile
from functools import partial

import pytest
from support import ROOT, grade, grade_json, lines_with, make_course, write_files
from support.cases import once
from support.instructor import doubling_course, recipes_course
from support.web_site import Page, build_site, plain_host

from grader.model.course import load_course
from grader.site import runtime
from grader.site.writing import exercises_in, to_html
from grader.util.errors import UsageError

RIGHT = "def double(n):\n    return 2 * n\n"
GAME = "from work import double\nprint('Twice that is', double(int(input('A number? '))))\n"
NEVER_GIVES_UP = """
def double(n):
    while True:
        try:
            double_it()
        except:
            pass
def double_it():
    while True:
        try:
            while True: pass
        except:
            pass
"""
PICTURE = """
    from grader import attach_picture
    def test_drawn():
        attach_picture("Square", "[]", '<svg viewBox="0 0 9 9"><rect width="9" height="9"/></svg>')
"""


def small_course(folder, stub="def double(n):\n    pass\n"):
    files = {"work.py": stub, "demo.py": GAME, "test_picture.py": PICTURE}
    return doubling_course(folder, files=files, settings='hints = ["Use `*`."]')


def statuses(result):
    return [(check["id"], check["status"], check["score"]) for check in result["checks"]]


def under_grade(course, site, scratch):
    """Return the reference answers and then the stubs, and what `grade` makes of them."""
    with zipfile.ZipFile(next(site.glob("*/course.zip"))) as public:
        public.extractall(scratch / "public")
    exercises, answers, expected = load_course(scratch / "public").exercises, [], []
    for top in (course / "solutions", course / "exercises"):
        files = {
            e.name: {f: (top / e.name / f).read_text("utf-8") for f in e.files} for e in exercises
        }
        for name, texts in files.items():
            write_files(scratch / top.name / name, {f: t.encode() for f, t in texts.items()})
        report = grade_json(
            *files, "--course", scratch / "public", "--submission", scratch / top.name
        )
        answers += files.items()
        expected += report["exercises"]
    return answers, expected


def assert_same(site, browser, answers, expected):
    """Each reference answer must pass, and each stub must fail."""
    with plain_host(site) as (address, _):
        page = Page(browser, address)
        page.open()
        found = page.results(answers)
    assert list(map(statuses, found)) == list(map(statuses, expected))
    half = len(answers) // 2
    assert [result["status"] for result in found] == ["passed"] * half + ["failed"] * half


@pytest.mark.slow
@pytest.mark.timeout(600)
def test_each_reference_and_stub_of_the_course_fares_as_under_grade(
    tmp_path_factory, course_site, browser
):
    graded = once(tmp_path_factory, "public", partial(under_grade, ROOT, course_site))
    assert_same(course_site, browser, *graded)


@pytest.mark.slow
@pytest.mark.timeout(600)
def test_dialogues_doctests_and_own_tests_fare_as_under_grade(tmp_path, pyodide, browser):
    course = recipes_course(tmp_path / "course")
    site = build_site(tmp_path / "site", pyodide, "coins", "stack", "leap", "--course", course)
    assert_same(site, browser, *under_grade(course, site, tmp_path))


@pytest.mark.slow
@pytest.mark.timeout(600)
def test_a_student_solves_an_exercise_and_hands_it_in(tmp_path, pyodide, browser, download):
    """This is one long story, because Python takes seconds to start after each reload."""
    course, site = small_course(tmp_path / "course"), tmp_path / "site"
    build_site(site, pyodide, "--course", course)
    with plain_host(site) as (address, _):
        page = Page(browser, address)
        page.open("task")
        page.click("#hint")
        assert page.text("#hints code") == "*"

        page.paste("print('loading')\ndef double(n):\n    print('<b>', n)\n    return 3 * n\n")
        result = page.run()
        assert "expected: 4 got: 6" in result and "<b> 2" in result and "loading" in result
        assert browser.all("#result figure img") and not browser.all("#result pre b")
        result = page.run("[data-explain]")
        assert "Look at work.py line 4" in result and "Step 1 of" in result
        assert browser.barriers() == []

        page.paste("def double(n):\n    while n > 0:\n        pass\n")
        assert "`while n > 0`" in page.run()
        page.paste(NEVER_GIVES_UP)
        assert "CPU time" in page.run()

        page.paste(RIGHT)
        result = page.run()
        assert "2 of 2 visible" in result and "%" in result  # the hidden share
        assert lines_with(page.text("#solved"), "1 of 1 ", "visible")
        page.click("#play")
        page.enter("21")
        page.expect("#screen", "A number? 21\nTwice that is 42\n\nThe game has ended.")

        page.click("#play")
        page.expect("#screen", "A number? ")
        handed_in = download(page)  # while the game is waiting
        assert grade_json("--course", course, "--submission", handed_in)["score"] == 10

        page.run()
        page.click("#reset")
        assert "pass" in page.code() and "has changed" in page.text("#state")
        page.open()
        assert "not started" in page.text("#list")
        (saved := tmp_path / "work.py").write_text("def double(n):\n    return 'é'\n", "cp1252")
        browser.all("#zip")[0].send_keys(str(saved))
        page.expect("#notice", "oaded")
        assert "Loaded your work" in page.text("#notice")
        page.open("task")
        assert "'é'" in page.code()
        page.open()
        browser.all("#zip")[0].send_keys(str(handed_in))
        page.expect("#notice", "Loaded your work")
        assert page.is_in_sight("#notice")
        page.expect("#list", "visible ok")
        assert browser.barriers() == []

        build_site(site, pyodide, "--course", small_course(course, "def double(n):\n    ...\n"))
        page.reload()
        page.open("task")
        assert (page.code(), page.text("#hints code")) == (RIGHT, "*")
        assert lines_with(page.text("#file-notes"), "changed", "work.py")
        page.click("#files button:nth-child(2)")
        assert page.code() == "def double(n):\n    ...\n"
        page.click("#file-notes button")
        assert (page.text("#file-notes"), page.code()) == ("", RIGHT)
        asked = browser.run("return performance.getEntriesByType('resource').map(e => e.name)")
        assert all(name.startswith(address) for name in asked)
        assert len(list(site.glob("assets-*"))) == 1
        browser.driver.get("about:blank")


@pytest.mark.slow
def test_the_site_holds_no_secret_and_leaves_out_a_notebook(tmp_path):
    course = small_course(tmp_path / "course")
    notebook = json.dumps({"nbformat": 4, "nbformat_minor": 5, "metadata": {}, "cells": []})
    make_course(course, {"a.ipynb": notebook}, name="book", student_files=["a.ipynb"])
    done = grade("site", tmp_path / "site", "--course", course)
    assert lines_with(done.stdout, "book ", "a.ipynb")
    assert exercises_in(tmp_path / "site") == ["task"]
    contents = {path.name: path.read_bytes() for path in tmp_path.glob("site/*/*")}
    for path in tmp_path.glob("site/*/*.zip"):
        with zipfile.ZipFile(path) as archive:
            contents |= {name: archive.read(name) for name in archive.namelist()}
    assert "exercises/task/test_examples.py" in contents
    assert [name for name, data in contents.items() if b"-CANARY" in data] == []
    assert [name for name in contents if {"hidden", "solutions"} & set(name.split("/"))] == []
    assert b"https://cdn.jsdelivr.net/pyodide/v" in contents["course.json"]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [(["."], "would be published too"), (["site", "--pyodide", "."], "is not Pyodide's folder")],
)
def test_a_wrong_folder_is_refused_and_nothing_is_written(tmp_path, arguments, cause):
    write_files(tmp_path, {"grades.csv": ""})
    done = grade("site", *arguments, cwd=tmp_path)
    assert (done.returncode, cause in done.stderr) == (2, True)
    assert [path.name for path in tmp_path.iterdir()] == ["grades.csv"]


@pytest.mark.slow
def test_a_library_that_is_too_old_or_a_missing_pip_is_named(tmp_path, monkeypatch):
    """pip looks only in a folder here, which has one newer wheel."""
    info = "msgspec-99.0.dist-info"
    with zipfile.ZipFile(tmp_path / "msgspec-99.0-py3-none-any.whl", "w") as wheel:
        wheel.writestr(f"{info}/METADATA", "Metadata-Version: 2.1\nName: msgspec\nVersion: 99.0\n")
        wheel.writestr(f"{info}/WHEEL", "Wheel-Version: 1.0\n")
    monkeypatch.setattr("platformdirs.user_cache_path", lambda name: tmp_path / "cache")
    monkeypatch.setenv("PIP_NO_INDEX", "1")
    with pytest.raises(UsageError, match="network"):
        runtime.gather(None, [])
    monkeypatch.setenv("PIP_FIND_LINKS", str(tmp_path))
    with pytest.raises(UsageError, match=r"Upgrade to 99\.0"):
        runtime.gather(None, [])
    monkeypatch.setitem(sys.modules, "pip", None)
    with pytest.raises(UsageError, match="ensurepip"):
        runtime.gather(None, [])


def test_a_lesson_gets_its_pictures_and_links_but_no_html_and_no_outside_file(tmp_path):
    course = make_course(tmp_path, {"tree.svg": "<svg/>"})
    write_files(tmp_path, {"secret.svg": "<svg>secret</svg>"})
    lesson = "![a](tree.svg) ![b](../../secret.svg) [c](../other/README.md) <script>\n\n"
    html = to_html(lesson + "## In a terminal\ngrade run\n", load_course(course).exercises[0])
    assert html.count("data:image/svg+xml") == 1
    assert 'href="#other"' in html and "<script>" not in html and "grade run" not in html
