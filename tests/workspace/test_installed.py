"""The student's loop, with the package installed far from this checkout."""

import re
import shutil
import subprocess
import sys
import venv

import pytest
from support import ROOT, environment

pytestmark = pytest.mark.slow

PROGRAMS = "Scripts" if sys.platform == "win32" else "bin"
SHIPPED = (
    "pyproject.toml",
    "README.md",
    "LICENSE",
    ".gitignore",
    "grader",
    "exercises",
    "solutions",
)


def run(*command, cwd, status=0):
    variables = environment(PYTHONPATH="", PYTHONDONTWRITEBYTECODE="", PYTHONUTF8="1")
    done = subprocess.run(command, cwd=cwd, env=variables, capture_output=True, encoding="utf-8")
    assert done.returncode == status, done.stdout + done.stderr
    return done.stdout


def install(installation, *what):
    python = installation / PROGRAMS / "python"
    pip = (sys.executable, "-m", "pip", "--python", shutil.which(python))
    run(*pip, "install", "--quiet", "--no-compile", *what, cwd=installation)


def go_round_the_loop(installation, workspace):
    grade = installation / PROGRAMS / "grade"
    answer = (ROOT / "solutions/rps-play/play.py").read_text()
    file = workspace / "rps-play/play.py"
    run(grade, "start", workspace, cwd=workspace.parent)
    stub = file.read_text()

    file.write_text('def play(a, b):\n    return "tie"\n')
    assert "play('rock', 'paper')" in run(grade, cwd=file.parent, status=1)
    assert "Hint 1 of 3" in run(grade, "hint", "rps-play", cwd=workspace)
    file.write_text(answer)
    assert "10/10" in run(grade, "run", "rps-play", cwd=workspace)
    assert re.search("rps-play +solved", run(grade, "list", cwd=workspace))

    said = run(grade, "reset", "rps-play", "--yes", cwd=workspace)
    assert (workspace / re.search(r"\S*backups\S+", said)[0]).read_text() == answer
    assert file.read_text() == stub
    assert "Next: first-function" in run(grade, "list", cwd=workspace)


@pytest.mark.skipif(not shutil.which("git"), reason="git is not installed")
def test_from_a_wheel_then_moved_and_from_a_git_url(tmp_path):
    source = tmp_path / "source"
    source.mkdir()
    for name in SHIPPED:
        (shutil.copytree if (ROOT / name).is_dir() else shutil.copy)(ROOT / name, source / name)
    identity = ("-c", "user.name=test", "-c", "user.email=test@example.invalid")
    for step in (["init"], ["add", "."], ["commit", "--no-gpg-sign", "--message=Copy"]):
        run("git", *identity, *step, cwd=source)
    run(sys.executable, "-m", "hatchling", "build", "--target=wheel", cwd=source)

    first = tmp_path / "first"
    venv.create(first)
    install(first, *source.glob("dist/*.whl"))
    go_round_the_loop(first, tmp_path / "from wheel")
    shutil.copy(ROOT / "solutions/rps-play/play.py", tmp_path / "from wheel/rps-play")
    run(first / PROGRAMS / "grade", cwd=tmp_path / "from wheel/rps-play")

    second = first.rename(tmp_path / "second")
    install(second, "--force-reinstall", "--no-deps", f"git+{source.as_uri()}")
    shutil.rmtree(source, ignore_errors=True)
    python = second / PROGRAMS / "python"
    bundled = next(second.rglob("grader/bundled"))
    installed = sorted(bundled.rglob("*"))
    go_round_the_loop(second, tmp_path / "from git")

    older = tmp_path / "from wheel"
    assert re.search("rps-play +solved", run(python, "-m", "grader", "list", cwd=older))
    assert "Hint 2 of 3" in run(python, "-m", "grader", "hint", "rps-play", cwd=older)
    assert "3 passed" in run(python, "-m", "pytest", cwd=older / "rps-play")
    assert sorted(bundled.rglob("*")) == installed
