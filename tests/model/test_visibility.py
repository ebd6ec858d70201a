"""Which course file may go to whom."""

import pytest
from support import make_course, write_files

from grader.model import direct_files, visibility
from grader.model.course import load_course
from grader.model.visibility import Audience
from grader.util.errors import CourseError

PUBLIC = {"test_a.py", "data/words.txt", "given.py"}
PRIVATE = {"hidden/test_b.py", "data/Hidden/x.txt", "solutions/x.txt", "work.py~", "work.BAK"}
IGNORED = {".env", ".git/config", "__pycache__/work.txt"}
STUDENTS = [Audience.WORKSPACE, Audience.HANDOUT]


@pytest.fixture
def task(tmp_path):
    names = {"README.md", "demo.py", *PUBLIC, *PRIVATE, *IGNORED}
    make_course(tmp_path, dict.fromkeys(names, "text"), 'given = ["given.py"]')
    write_files(tmp_path, {"solutions/task/work.py": "answer", "elsewhere/x.txt": "text"})
    return tmp_path / "exercises/task"


def files_for(task, audience):
    course = load_course(task.parent.parent)
    files = visibility.course_files(course, course.exercises, audience)
    return {name.removeprefix("task/") for name in files}


@pytest.mark.parametrize(
    ("audience", "more"),
    [
        (Audience.WORKSPACE, {"work.py", "README.md"}),
        (Audience.HANDOUT, {"work.py", "README.md", "demo.py", "exercise.toml"}),
        (Audience.CHECKS, PRIVATE),
        (Audience.AUTOGRADER, {"work.py", "README.md", "demo.py", "exercise.toml", *PRIVATE}),
    ],
)
def test_each_audience_gets_exactly_its_files(task, audience, more):
    assert files_for(task, audience) == PUBLIC | more


@pytest.mark.parametrize("audience", STUDENTS)
@pytest.mark.parametrize("link", ["task/x.txt", "task/README.md", "conftest.py", "_shared/x.py"])
@pytest.mark.parametrize("target", ["solutions/task/work.py", "exercises/task/hidden/test_b.py"])
def test_students_get_no_link_to_a_secret(task, audience, link, target):
    path = task.parent / link
    path.parent.mkdir(exist_ok=True)
    path.unlink(missing_ok=True)
    path.symlink_to(task.parent.parent / target)
    assert link.removeprefix("task/") not in files_for(task, audience)


@pytest.mark.parametrize("name", ["work.py", "given.py", "demo.py"])
def test_a_needed_file_that_leads_to_a_secret_is_refused(task, name):
    (task / name).unlink()
    (task / name).symlink_to("../../solutions/task/work.py")
    with pytest.raises(CourseError, match="students must never get"):
        files_for(task, Audience.HANDOUT)


def test_a_given_folder_keeps_its_hidden_files_whatever_their_case(task):
    settings = task / "exercise.toml"
    settings.write_text(settings.read_text().replace('"given.py"', '"data"'))
    assert PRIVATE.isdisjoint(files_for(task, Audience.HANDOUT))
    settings.write_text(settings.read_text().replace('"data"', '"data/Hidden"'))
    assert load_course(task.parent.parent).exercises[0].fault


def test_students_get_a_link_to_an_ordinary_file(task):
    (task / "x.txt").symlink_to("../../elsewhere/x.txt")
    assert "x.txt" in files_for(task, Audience.WORKSPACE)


@pytest.mark.parametrize("audience", Audience)
def test_a_linked_folder_is_private(task, audience):
    (task / "linked").symlink_to("../../elsewhere")
    assert ("linked/x.txt" in files_for(task, audience)) == (audience not in STUDENTS)


def test_a_folder_is_private_if_hidden_is_a_link_to_it(task):
    (task / "hidden").rename(task / "extra")
    (task / "hidden").symlink_to("extra")
    assert "extra/test_b.py" not in files_for(task, Audience.HANDOUT)


def test_the_shared_folder_follows_the_same_rules(task):
    write_files(task.parent / "_shared", dict.fromkeys(PUBLIC | PRIVATE | IGNORED, "text"))
    shared = visibility.shared_files(task.parent.parent, Audience.HANDOUT)
    assert set(shared) == {f"_shared/{name}" for name in PUBLIC}


def test_the_sandbox_shows_only_public_data(task):
    write_files(task, {"extra/answers.txt": "text"})
    (task / "hidden").rename(task / "extra/more")
    (task / "hidden").symlink_to("extra")
    (task / "x.txt").symlink_to("../../elsewhere/x.txt")
    course = load_course(task.parent.parent)
    assert visibility.readable_data(course) == [str(task / "data/words.txt")]


@pytest.mark.parametrize(
    ("check", "text"),
    [
        ("hidden/test_b.txt", ">>> from tools import oracle\n"),
        ("hidden/test_b.py", "from tools import (\n    oracle,\n)\n"),
    ],
)
def test_a_hidden_direct_check_gets_only_the_helper_that_it_imports(tmp_path, check, text):
    helpers = dict.fromkeys(["hidden/tools/oracle.py", "hidden/tools/answer.py"], "")
    make_course(tmp_path, {check: text, **helpers}, "direct = true")
    (exercise,) = load_course(tmp_path).exercises
    files = direct_files.files_for(exercise, [check])
    assert set(files) == {f"task/{check}", "task/hidden/tools/oracle.py"}
