"""Every example in every lesson is true of the reference answer, and every stub runs."""

import os
import re
import shutil
import subprocess
import sys
import tomllib

import pytest
from support.course_modules import ROOT

EXERCISES = sorted(path.parent.name for path in ROOT.glob("exercises/*/exercise.toml"))
FENCE = re.compile(r"\s*```\s*(\S*)")


def labelled_lines(markdown):
    """Yield each line with the language of its code block: None for prose and for fences."""
    language = None
    for line in markdown.splitlines():
        if fence := FENCE.match(line):
            language = fence[1] if language is None else None
            yield None, line
        else:
            yield language, line
    assert language is None, "a code block is never closed"


def doctest_text(markdown):
    """Blank all but the pycon blocks, so that doctest reports the lesson's own line numbers."""
    lines = []
    for number, (language, line) in enumerate(labelled_lines(markdown), 1):
        assert language in (None, "pycon", "text", "console"), (
            f"line {number} is in a ```{language} block: use pycon, so that it is run"
        )
        assert language == "pycon" or not line.lstrip().startswith(">>>"), (
            f"line {number} is an example outside a pycon block"
        )
        lines.append(line if language == "pycon" else "")
    return "\n".join(lines) + "\n"


def copy_public_files(exercise, folder):
    for name in ("_shared", exercise):
        ignore = shutil.ignore_patterns("hidden", "__pycache__")
        shutil.copytree(ROOT / "exercises" / name, folder, ignore=ignore, dirs_exist_ok=True)


def python(*arguments, folder):
    return subprocess.run(
        [sys.executable, "-X", "utf8", *arguments],
        cwd=folder,
        env=os.environ | {"PYTHONPATH": str(folder)},
        stdin=subprocess.DEVNULL,
        capture_output=True,
        encoding="utf-8",
    )


def run_examples(markdown, folder):
    (folder / "lesson.txt").write_text(doctest_text(markdown), encoding="utf-8")
    return python("-m", "doctest", "lesson.txt", folder=folder)


@pytest.mark.slow
@pytest.mark.parametrize("exercise", EXERCISES)
def test_the_examples_are_true(exercise, tmp_path):
    copy_public_files(exercise, tmp_path)
    ignore = shutil.ignore_patterns("right", "wrong", "__pycache__")
    shutil.copytree(ROOT / "solutions" / exercise, tmp_path, ignore=ignore, dirs_exist_ok=True)
    done = run_examples((tmp_path / "README.md").read_text(encoding="utf-8"), tmp_path)
    assert done.returncode == 0, done.stdout + done.stderr


@pytest.mark.slow
@pytest.mark.parametrize("exercise", EXERCISES)
def test_the_stub_runs_and_shows_something(exercise, tmp_path):
    copy_public_files(exercise, tmp_path)
    settings = tomllib.loads((tmp_path / "exercise.toml").read_text(encoding="utf-8"))
    for file in settings["files"]:
        done = python(file, folder=tmp_path)
        assert done.returncode == 0, done.stderr
        assert done.stdout.strip()


@pytest.mark.parametrize(("answer", "status"), [(2, 0), (3, 1)])
def test_examples_really_run_and_share_their_names(answer, status, tmp_path):
    lesson = f"```pycon\n>>> one = 1\n```\nSo:\n```pycon\n>>> one + one\n{answer}\n```\n"
    assert run_examples(lesson, tmp_path).returncode == status


@pytest.mark.parametrize(
    "lesson", ["```python\nx = 1\n```", "```\nx = 1\n```", "```text\n>>> 1\n```", "```pycon\n>>> 1"]
)
def test_code_that_would_not_be_run_is_refused(lesson):
    with pytest.raises(AssertionError):
        doctest_text(lesson)
