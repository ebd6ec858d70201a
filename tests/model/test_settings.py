"""course.toml and exercise.toml: every fault names its file and key."""

import tomllib

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import grade, make_course

from grader.model.course import load_course
from grader.model.settings import to_toml
from grader.util.errors import CourseError

COURSE = 'format = 1\ntitle = "Café"\n'
EXERCISE = 'title = "Café"\nfiles = ["work.py"]\n'
PATHS = {"course": "exercises/course.toml", "exercise": "exercises/task/exercise.toml"}


def fault_with(root, kind, text):
    (make_course(root, {}) / PATHS[kind]).write_text(text, "utf-8")
    try:
        return load_course(root).exercises[0].fault
    except CourseError as error:
        return str(error)


@pytest.mark.parametrize(
    ("kind", "text", "said"),
    [
        ("course", 'title = "T"', "`format` is missing"),
        ("course", "format = 1", "`title` is missing"),
        ("course", 'format = "1"\ntitle = "T"', "`format` must be"),
        ("course", 'format = 2\nnew_key = "T"', "Upgrade"),
        ("course", COURSE + 'ordre = ["task"]', "`ordre`. Did you mean `order`?"),
        ("course", COURSE + 'order = ["tsak"]', "`order` names 'tsak'"),
        ("course", COURSE + 'requirements = "numpy"', "`requirements` must be a list"),
        ("course", COURSE + 'feedback = "none"', '`feedback` must be "full" or "verdict"'),
        ("course", COURSE + "limits = 3", "`limits` must be a table"),
        ("course", COURSE + "[limits]\nmemory_mb = 0.5", "`limits.memory_mb` must be"),
        ("exercise", 'title = "T"', "`files` is missing"),
        ("exercise", 'title = "T"\nfiles = []', "`files` must name"),
        ("exercise", 'title = "T"\nfiles = ["wrok.py"]', "`files` names 'wrok.py'"),
        ("exercise", 'title = "T"\nfiles = ["../course.toml"]', "`files` must be"),
        ("exercise", EXERCISE + 'given = ["hidden/x.py"]', "`given` names"),
        ("exercise", EXERCISE + 'given = ["work.py"]', "both `files` and `given`"),
        ("exercise", EXERCISE + "points = -1", "`points` must be"),
        ("exercise", EXERCISE + "points = nan", "`points` must be"),
        ("exercise", EXERCISE + "points = true", "`points` must be"),
        ("exercise", EXERCISE + "hints = [1]", "`hints` must be"),
        ("exercise", EXERCISE + 'mutate = "no"', "`mutate` must be"),
        ("exercise", EXERCISE + "cpu_seconds = 3", "`cpu_seconds`, under [limits]"),
        ("exercise", EXERCISE + "[limits]\ncpu_seconds = 0", "`limits.cpu_seconds` must be"),
        ("exercise", EXERCISE + "[limits]\npoints = 3", "above the first [table]"),
        ("exercise", EXERCISE + "points = 2,5", "points = 2,5"),
        ("exercise", EXERCISE + "mutate = False", "mutate = False"),
        ("exercise", EXERCISE + 'title = "Again"', 'title = "Again"'),
        ("exercise", "title = \u201cT\u201d\n", "straight quotes"),
        ("exercise", EXERCISE + "points\u00a0= 3", "no-break space"),
    ],
)
def test_a_fault_names_the_file_and_the_key(tmp_path, kind, text, said):
    fault = fault_with(tmp_path, kind, text)
    assert str(tmp_path / PATHS[kind]) in fault and said in fault


def test_a_fault_exits_3(tmp_path):
    fault_with(tmp_path, "course", "format = 2")
    done = grade("run", cwd=tmp_path)
    assert done.returncode == 3 and "Upgrade kata-grader" in done.stderr


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_how_it_was_saved_changes_nothing(tmp_path, encoding):
    texts = {"course": COURSE, "exercise": EXERCISE + 'hints = ["""one\ntwo"""]\n'}
    make_course(tmp_path, {})
    for kind, text in texts.items():
        (tmp_path / PATHS[kind]).write_text(text, encoding, newline="\r\n")
    course = load_course(tmp_path)
    [exercise] = course.exercises
    assert (course.title, exercise.title, exercise.hints) == ("Café", "Café", ("one\ntwo",))


@given(st.text(), st.lists(st.text()), st.floats(0, 1e9))
def test_written_settings_read_back(title, names, seconds):
    settings = {"limits": {"cpu_seconds": seconds}, "title": title, "order": names, "mutate": True}
    assert tomllib.loads(to_toml(settings)) == settings
