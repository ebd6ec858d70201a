"""The self-test proves what must work, and explains what does not."""

import os
import shutil
import tempfile
from pathlib import Path

import pytest
from support import grade, installs, make_course, write_files
from support.cases import Run, linux_only

pytestmark = [linux_only, pytest.mark.slow]

CHECK = {"hidden/test_it.py": "import work\ndef test_it(): work.f()", "table.csv": "1,2"}
# As on /mnt/c in WSL2, a rule for such a path is accepted and has no effect.
IDLE_RULES = """
    import importlib, os, sys
    sys.path.remove(here := os.path.dirname(__file__))
    del sys.modules[__name__]
    real = importlib.import_module(__name__)
    sys.path.insert(0, here)
    def add_rule(rules, rule, add=real.add_rule):
        if %r not in os.readlink(f"/proc/self/fd/{rule.parent_fd}"):
            add(rules, rule)
    real.add_rule = add_rule
"""


@pytest.mark.parametrize("place", ["/venv/", "table.csv", "student-code"])
def test_a_rule_with_no_effect_is_explained(tmp_path, place):
    if "Isolation: sandbox" not in grade("doctor").stdout:
        pytest.skip("needs the sandbox")
    python = installs.make_venv(tmp_path / "venv")
    write_files(tmp_path / "venv" / installs.SITE, {"py_landlock.py": IDLE_RULES % place})
    course = make_course(tmp_path / "course", CHECK)
    run = Run("run", "--course", course, "--isolation=sandbox", python=python).finish()
    text = run.stderr.decode()
    assert run.status == 2 and place in text and "/mnt/c in WSL2" in text


@pytest.mark.parametrize(
    ("closed", "words"),
    [(["course", "venv"], "nobody could not read"), ([], "nobody could read")],
)
def test_the_other_user_is_tested_too(request, closed, words):
    python = None if os.geteuid() else installs.python_for_everybody()
    if python is None:
        pytest.skip("needs root, and a Python that an ordinary user can run")
    folder = Path(tempfile.mkdtemp())
    request.addfinalizer(lambda: shutil.rmtree(folder))
    folder.chmod(0o755)
    python = installs.make_venv(folder / "venv", python)
    write_files(folder / "venv" / installs.SITE, {"library.py": ""})
    course = make_course(folder / "course", CHECK)
    for name in closed:
        (folder / name).chmod(0o700)
    options = {"python": python, "env": {"GRADER_STUDENT_USER": "nobody"}}
    run = Run("run", "--course", course, "--isolation=process", **options).finish()
    assert run.status == 3 and f"{words} {folder}" in run.stderr.decode()


def test_a_path_with_an_accent_works_in_an_ascii_locale(tmp_path):
    course = make_course(tmp_path / "côurse", CHECK)
    work = write_files(tmp_path / "wörk", {"work.py": "def f(): pass"})
    ascii_only = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    assert grade("--course", course, "--submission", work, env=ascii_only).returncode == 0
