"""Under plain pytest in a workspace, a check finds the same files as under `grade`."""

import subprocess
import sys

import pytest
from support import environment, grade, make_course, write_files

CHECKS = """
    import helper, work
    from grader import read_source

    def test_helper_beside_the_check(): assert helper.NAME == work.NAME
    def test_source(): assert read_source("work.py") == open("work.py").read() != "# stub\\n"
    def test_own_data(): assert work.words() == "a b"
"""


@pytest.mark.slow
def test_checks_in_a_subfolder_find_their_helpers_and_the_students_files(tmp_path):
    for name in ("one", "two"):
        files = {"tests/test_it.py": CHECKS, "tests/helper.py": f"NAME = {name!r}"}
        make_course(tmp_path / "course", files, name=name)
    grade("start", tmp_path / "work", "--course", tmp_path / "course")
    for name in ("one", "two"):
        answer = f"NAME = {name!r}\ndef words(): return open('words.txt').read()"
        write_files(tmp_path / "work" / name, {"work.py": answer, "words.txt": "a b"})
    command = [sys.executable, "-m", "pytest", "-q"]
    done = subprocess.run(command, cwd=tmp_path / "work", env=environment(), capture_output=True)
    assert b"6 passed" in done.stdout, done.stdout.decode()
