"""`grade new`. That its exercise passes `grade verify` is the tutorial's first step."""

import errno

import pytest
from support import grade, write_files
from support.instructor import snapshot

from grader.authoring.new import add_exercise
from grader.model.course import load_course
from grader.util.errors import GraderError, UsageError


@pytest.mark.slow
def test_it_adds_to_the_course_around_it_and_never_overwrites(tmp_path):
    assert grade("new", "word-count", "--course", tmp_path / "cs1").returncode == 0
    (tmp_path / "cs1/exercises/course.toml").write_text('format = 1\ntitle = "Mine"\n')
    before = snapshot(tmp_path)
    inside = tmp_path / "cs1/exercises/word-count"
    refused = grade("new", "Word-Count", cwd=inside)
    assert refused.returncode == 2 and "already exists" in refused.stderr
    assert snapshot(tmp_path) == before

    assert grade("new", "random", cwd=inside).returncode == 0
    assert before.items() <= snapshot(tmp_path).items()
    exercises = load_course(tmp_path / "cs1").exercises
    assert [each.files for each in exercises] == [("task.py",), ("word_count.py",)]
    verified = grade("verify", "random", "--mutate", cwd=inside)
    assert verified.returncode == 0 and "warning" not in verified.stdout.lower(), verified.stdout


@pytest.mark.parametrize(
    "name", ["", "../up", "a/b", "two words", "_shared", ".x", "Hidden", "con"]
)
def test_an_unusable_name_makes_nothing(tmp_path, name):
    with pytest.raises(UsageError, match="name"):
        add_exercise(tmp_path, name)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("name", ["01-loops", "class", "pytest", "test-scores", "demo", "größe"])
def test_the_students_file_can_always_be_imported(tmp_path, name):
    assert f"exercises/{name}/task.py" in add_exercise(tmp_path, name)


def test_an_answer_without_an_exercise_is_kept(tmp_path):
    write_files(tmp_path, {"solutions/sums/sums.py": "mine"})
    with pytest.raises(UsageError, match="already exists"):
        add_exercise(tmp_path, "sums")
    assert snapshot(tmp_path) == {"solutions/sums/sums.py": b"mine"}


def test_half_an_exercise_is_never_left(tmp_path):
    write_files(tmp_path, {"solutions": "a file"})
    with pytest.raises(UsageError, match="cannot be written"):
        add_exercise(tmp_path, "sums")
    assert not (tmp_path / "exercises/sums").exists()


def test_a_full_disk_is_a_fault_of_the_machine(tmp_path, monkeypatch):
    def no_room(*paths):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr("os.replace", no_room)
    with pytest.raises(GraderError) as caught:
        add_exercise(tmp_path, "sums")
    assert caught.value.exit_status == 3


def test_a_workspace_is_not_made_a_course(tmp_path):
    write_files(tmp_path, {"workspace.toml": 'format = 1\ncourse = "bundled"\n'})
    done = grade("new", "sums", cwd=tmp_path)
    assert done.returncode == 2 and "workspace" in done.stderr
    assert list(snapshot(tmp_path)) == ["workspace.toml"]


@pytest.mark.slow
def test_a_program_and_a_file_of_tests_verify_as_they_are_written(tmp_path):
    for kind in ("program", "tests"):
        assert grade("new", f"my-{kind}", "--kind", kind, cwd=tmp_path).returncode == 0
    verified = grade("verify", "--mutate", cwd=tmp_path)
    assert verified.returncode == 0 and "warning" not in verified.stdout.lower(), verified.stdout
