"""course.toml and exercise.toml: every fault names its file and key."""

import tomllib

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import grade, make_course

from grader.model.course import load_course
from grader.model.settings import PATHS_INSIDE, Number, Settings, Text, Texts, to_toml, validate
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
        ("exercise", EXERCISE + "pionts = 3", "Did you mean `points`?"),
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


@pytest.mark.slow
@given(st.text(), st.lists(st.text()), st.floats(0, 1e9))
def test_written_settings_read_back(title, names, seconds):
    settings = {"limits": {"cpu_seconds": seconds}, "title": title, "order": names, "mutate": True}
    assert tomllib.loads(to_toml(settings)) == settings


@pytest.mark.parametrize("title", ["\x1b", "\\e", "\\\x1b", "\x7f"])
def test_control_characters_read_back(title):
    assert tomllib.loads(to_toml({"title": title})) == {"title": title}


@pytest.mark.parametrize("path", ["/etc", "\\\\x", "C:x", ".", "a/../..", "a\\\\..\\\\.."])
def test_a_path_must_stay_inside_the_exercise(tmp_path, path):
    fault = fault_with(tmp_path, "exercise", f'{EXERCISE}given = ["{path}"]')
    assert "`given`" in fault and PATHS_INSIDE in fault


def test_an_exercise_takes_from_its_course_only_what_it_does_not_set(tmp_path):
    make_course(tmp_path, {}, "[limits]\ncpu_seconds = 3")
    inherited = 'feedback = "verdict"\n[limits]\ncpu_seconds = 9\nmemory_mb = 64'
    (tmp_path / PATHS["course"]).write_text(COURSE + inherited, "utf-8")
    [task] = load_course(tmp_path).exercises
    assert (task.feedback, repr(task.cpu_seconds), task.memory_mb) == ("verdict", "3", 64)


class Item(Settings, frozen=True):
    label: Text
    points: Number = 1


class Rubric(Settings, frozen=True):
    item: tuple[Item, ...] = ()
    strict: bool | Texts = False


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("item = 3", "`item` must be a list of tables, written [[item]]"),
        ('[item]\nlabel = "a"', "`item` must be a list of tables"),
        ('[[item]]\nlabel = "a"\n[[item]]', "[[item]] number 2, `item.label` is missing"),
        ('[[item]]\nlable = "a"', "`item.lable`. Did you mean `label`?"),
        ('label = "a"', "Did you mean `label`, under [[item]]?"),
        ("strict = 1", "`strict` must be true or false or a list of texts"),
    ],
)
def test_a_new_field_needs_no_code_for_its_messages(text, said):
    with pytest.raises(CourseError) as raised:
        validate("rubric.toml", tomllib.loads(text), Rubric)
    assert said in str(raised.value)
