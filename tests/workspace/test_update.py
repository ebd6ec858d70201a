"""`grade update`: a newer handout comes in, and no answer is lost."""

import itertools
import shutil
import zipfile
from types import SimpleNamespace

import pytest
from support import ROOT, grade, lines_with, write_files
from support.instructor import snapshot

from grader.cli.update import command
from grader.util import updating
from grader.util.errors import UsageError

pytestmark = pytest.mark.slow

ANSWER = b"def double(n):\r\n    return n + n  # mine\r\n"
NEW_STUB = "def double(n):\n    raise NotImplementedError\n\ndef treble(n): ...\n"
CORRECTIONS = {
    "double/README.md": "# Doubling, corrected\n",
    "double/double.py": NEW_STUB,
    "double/tools.py": 'OWNER = "corrected"\n',
    "negate/exercise.toml": 'title = "The other sign"\nfiles = ["negate.py"]\n',
    "negate/negate.py": "def negate(n): ...\n",
    "negate/test_examples.py": "from negate import *\ndef test_one(): assert negate(1) == -1\n",
}


@pytest.fixture(scope="module")
def handouts(started_once, tmp_path_factory):
    """The second handout corrects `double`, withdraws `halve` and adds `negate`."""
    top = tmp_path_factory.mktemp("handouts")
    course = shutil.copytree(started_once, top / "course")
    assert grade("release", "../first", cwd=course).returncode == 0
    write_files(course / "exercises", CORRECTIONS)
    assert grade("release", "../second", "double", "negate", cwd=course).returncode == 0
    return SimpleNamespace(first=top / "first", second=top / "second")


@pytest.fixture
def mine(handouts, tmp_path):
    copy = shutil.copytree(handouts.first, tmp_path / "mine")
    return write_files(copy, {"double/double.py": ANSWER})


@pytest.fixture
def update(monkeypatch, capsys):
    """Run the command in this process, which is quick, and return what it said."""

    def run(workspace, handout, force=False):
        monkeypatch.chdir(workspace)
        assert command.callback(handout, force) == 0
        return capsys.readouterr().out

    return run


def download(handout, path):
    with zipfile.ZipFile(path, "w") as archive:
        for name, content in snapshot(handout).items():
            archive.writestr(f"sums-main/{name}", content)
            archive.writestr(f"__MACOSX/sums-main/{name}", b"\0")
    return path


def test_a_download_adds_and_corrects_and_keeps_the_answer(handouts, mine, tmp_path):
    write_files(mine, {"double/tools.py": "# edited", "halve/halve.py": "# begun"})
    assert grade("run", "double", cwd=mine).returncode == 0
    said = grade("update", download(handouts.second, tmp_path / "new.zip"), cwd=mine).stdout
    assert "negate: The other sign" in said and "double: lesson, stub, support files" in said
    assert "+ def treble(n): ..." in said and lines_with(said, "still", " halve/")
    assert "pip install" not in said
    files = snapshot(mine)
    assert (files["double/double.py"], files["halve/halve.py"]) == (ANSWER, b"# begun")
    assert files[".grade/backups/double/tools.copy-1.py"] == b"# edited"
    for name in CORRECTIONS.keys() - {"double/double.py", "negate/exercise.toml"}:
        assert files[name] == CORRECTIONS[name].encode()
    listed = grade("list", cwd=mine).stdout
    assert "negate" in listed and "halve" not in listed and "not graded" in listed
    assert "up to date" in grade("update", handouts.second, cwd=mine / "double").stdout
    assert snapshot(mine) == files


def test_an_untouched_workspace_becomes_the_new_handout(handouts, tmp_path, update):
    fresh = shutil.copytree(handouts.first, tmp_path / "fresh")
    stub = fresh / "double/double.py"
    stub.write_bytes(stub.read_bytes().replace(b"\n", b"\r\n"))
    update(fresh, handouts.second)
    files = {name: data for name, data in snapshot(fresh).items() if not name.startswith(".grade")}
    assert files == snapshot(handouts.second)


def test_an_answer_under_another_name_is_not_hidden_by_a_stub(handouts, mine, update):
    (mine / "double/double.py").rename(mine / "double/double (1).py")
    update(mine, handouts.second)
    assert not (mine / "double/double.py").exists()


def test_a_helper_is_kept_when_the_course_gets_a_file_of_its_name(handouts, mine, tmp_path, update):
    newer = write_files(shutil.copytree(handouts.second, tmp_path / "n"), {"double/aid.py": "1"})
    write_files(mine, {"double/aid.py": "# mine"})
    assert "Your double/aid.py was kept" in update(mine, newer)
    assert (mine / "double/aid.py").read_text() == "# mine"


def test_an_older_handout_needs_force(handouts, mine, update):
    update(mine, handouts.second)
    before = snapshot(mine)
    with pytest.raises(UsageError, match="older"):
        update(mine, handouts.first)
    assert snapshot(mine) == before
    assert "halve" in update(mine, handouts.first, force=True)
    assert (mine / "double/double.py").read_bytes() == ANSWER


def test_what_is_not_this_courses_handout_changes_nothing(handouts, mine, course, tmp_path, update):
    other = shutil.copytree(handouts.second, tmp_path / "other")
    write_files(other, {".course/exercises/course.toml": 'format = 1\ntitle = "Poems"\n'})
    future = shutil.copytree(handouts.second, tmp_path / "future")
    write_files(future, {".course/exercises/course.toml": 'format = 2\ntitle = "Sums"\n'})
    bare = shutil.copytree(handouts.second, tmp_path / "bare", ignore=shutil.ignore_patterns(".*"))
    cut = download(handouts.second, tmp_path / "cut.zip")
    cut.write_bytes(cut.read_bytes()[:-200])
    before = snapshot(mine)
    for source, cause in {
        other: '"Poems"',
        future: "newer grader",
        bare: "no .course folder",
        cut: "not a whole zip",
        course: "whole course",
        mine: "is this workspace",
        tmp_path / "absent.zip": "does not exist",
    }.items():
        with pytest.raises(UsageError, match=cause):
            update(mine, source)
    assert snapshot(mine) == before


def test_an_update_that_is_stopped_at_any_file_can_be_run_again(handouts, mine, tmp_path, update):
    whole = shutil.copytree(mine, tmp_path / "whole")
    update(whole, handouts.second)
    write = updating.write_atomically
    for allowed in itertools.count():
        copy, turns = shutil.copytree(mine, tmp_path / str(allowed)), itertools.count(-allowed)

        def stopping(*args, turns=turns, **options):
            if next(turns) == 0:
                raise KeyboardInterrupt
            write(*args, **options)

        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(updating, "write_atomically", stopping)
            try:
                update(copy, handouts.second)
                break
            except KeyboardInterrupt:
                assert (copy / "double/double.py").read_bytes() == ANSWER
        assert "New      negate" in update(copy, handouts.second)
        assert snapshot(copy) == snapshot(whole)
    assert allowed > 5


def test_a_handout_for_another_week_leaves_the_earlier_exercises(handouts, mine, tmp_path, update):
    week = shutil.copytree(handouts.second, tmp_path / "w", ignore=shutil.ignore_patterns("double"))
    write_files(week, {".course/exercises/course.toml": 'format = 1\ntitle = "Sums"\n'})
    write_files(week, {".course/times.json": '{"format": 1, "entries": {"negate": 9e9}}'})
    assert lines_with(update(mine, week), " double, halve,", "still work")
    assert lines_with(update(mine, handouts.first), " negate,", "still work")
    listed = grade("list", cwd=mine).stdout
    assert listed.index("double") < listed.index("halve") < listed.index("negate")


def test_it_says_when_to_install_again(handouts, mine, tmp_path, update):
    newer = shutil.copytree(handouts.second, tmp_path / "newer")
    write_files(newer, {".course/requirements.txt": "click>=8\n"})
    assert "pip install -r requirements.txt" in update(mine, newer)
    with zipfile.ZipFile(next(newer.glob(".course/*.whl")), "a") as wheel:
        wheel.writestr("grader/novelty.py", "")
    assert "pip install --force-reinstall -r requirements.txt" in update(mine, newer)


def test_a_workspace_from_grade_start_takes_a_handout(handouts, course, workspace, update):
    write_files(workspace, {"double/double.py": ANSWER})
    before = snapshot(course / "exercises")
    said = update(workspace, handouts.second)
    assert "handout's course" in said and "double: lesson, stub, support files" in said
    assert snapshot(course / "exercises") == before
    assert "up to date" in grade("start", ".", cwd=workspace).stdout
    assert grade("run", "double", cwd=workspace).returncode == 0


def test_a_workspace_of_the_first_release_takes_a_handout(tmp_path, update):
    top = shutil.copytree(ROOT / "tests/data/format-1", tmp_path / "stored")
    answer = (top / "workspace/sample/sample.py").read_bytes()
    write_files(top, {"course/exercises/sample/README.md": "# Corrected\n"})
    assert grade("release", "../handout", cwd=top / "course").returncode == 0
    assert "You had changed" not in update(top / "workspace", top / "handout")
    assert (top / "workspace/sample/README.md").read_text() == "# Corrected\n"
    assert (top / "workspace/sample/sample.py").read_bytes() == answer
