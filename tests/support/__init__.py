"""Run the real `grade` command on small courses and submissions made for a test."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path
from textwrap import dedent

ROOT = Path(__file__).parents[2]
GRADE = [sys.executable, "-P", "-m", "grader"]


def environment(**changes):
    """This process's environment, without what would change a grade or its look."""
    dropped = ("GRADER_", "GITHUB_", "NO_COLOR", "FORCE_COLOR", "PYTEST_")
    return {k: v for k, v in os.environ.items() if not k.startswith(dropped)} | changes


def grade(*args, cwd=ROOT, env=None, input="", timeout=240):
    """Run `grade`; whatever happens, it must show no traceback of its own."""
    done = subprocess.run(
        [*GRADE, *map(str, args)],
        cwd=cwd,
        env=environment(**(env or {})),
        input=input,
        capture_output=True,
        encoding="utf-8",
        errors="replace",
        timeout=timeout,
    )
    assert "Traceback" not in done.stderr, done.stderr
    return done


def grade_json(*args, **options):
    """Run `grade run --json`; return the report, with the exit status added as "exit"."""
    done = grade("run", *args, "--json", **options)
    assert done.stdout, done.stderr
    return json.loads(done.stdout) | {"exit": done.returncode}


def lines_with(text, *facts):
    """Return the lines that name all these facts, in whatever words."""
    return [line for line in text.splitlines() if all(str(fact) in line for fact in facts)]


def numbers_in(text):
    return [float(number) for number in re.findall(r"\d+(?:\.\d+)?", text)]


def shared_folder(tmp_path_factory):
    """The temporary folder of this run of the tests, which is the same for all xdist's workers."""
    base = tmp_path_factory.getbasetemp()
    return base.parent if "PYTEST_XDIST_WORKER" in os.environ else base


def write_files(folder, files):
    """Write `{relative path: text or bytes}`; text is dedented."""
    for name, content in files.items():
        path = Path(folder, name)
        path.parent.mkdir(parents=True, exist_ok=True)
        is_text = isinstance(content, str)
        path.write_bytes(dedent(content).lstrip("\n").encode() if is_text else content)
    return Path(folder)


def make_course(root, files, settings="", name="task", student_files=("work.py",)):
    """Write a course of one exercise. `files` go in its folder; `settings` ends exercise.toml."""
    toml = f'title = "A task"\nfiles = {json.dumps(list(student_files))}\n{dedent(settings)}\n'
    stubs = {file: "# stub\n" for file in student_files if file.endswith(".py")}
    write_files(Path(root, "exercises", name), {"exercise.toml": toml, **stubs, **files})
    return write_files(root, {"exercises/course.toml": 'format = 1\ntitle = "A course"\n'})


def unconfine(course):
    """Let the course's checks reach outside, as one does that stands in for a person."""
    path = Path(course, "exercises", "course.toml")
    path.write_text(f"confine_checks = false\n{path.read_text()}")


def checks_of(report, exercise=0):
    """Return an exercise's checks by test name, such as "test_adds" or "test_adds[2]"."""
    checks = report["exercises"][exercise]["checks"]
    return {check["id"].rpartition("::")[2]: check for check in checks}


def statuses_of(report, exercise=0):
    return {name: check["status"] for name, check in checks_of(report, exercise).items()}
