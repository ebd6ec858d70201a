"""Unpack the Gradescope zip into a temporary root, and run its scripts."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path

import jsonschema
import pytest
from support import grade, installs, schemas, write_files
from support.instructor import CONSTANT, RIGHT, bash, doubling_course, path_with, program

from grader.reports.remarks import NO_SCORE

pytestmark = pytest.mark.slow

SECRET = 'it\'s $a "secret"\n'
VERSION = f"{sys.version_info.major}.{sys.version_info.minor}"
# Runs a program on a kernel that seems to have no Landlock.
WITHOUT_LANDLOCK = """
import errno, os, sys, pyseccomp
rules = pyseccomp.SyscallFilter(pyseccomp.ALLOW)
rules.add_rule(pyseccomp.ERRNO(errno.ENOSYS), "landlock_create_ruleset")
rules.load()
os.execv(sys.argv[1], sys.argv[1:])
"""
PRYING = """
import os

def double(n):
    found = [name for name in os.environ if name.startswith("GRADER")]
    for path, mode in {paths!r}:
        try:
            open(path, mode).close()
            found.append(path)
        except PermissionError:
            pass
    return found or n + n
"""


@pytest.fixture(scope="module")
def autograder_zip(tmp_path_factory):
    course = doubling_course(tmp_path_factory.mktemp("course"))
    doubling_course(course, "not-chosen")
    options = ["--gradescope", "--hidden-results=after_due_date"]
    done = grade("release", "up", "task", *options, cwd=course, env={"GRADER_SECRET": SECRET})
    assert done.returncode == 0 and "worth 10 points" in done.stdout, done.stderr
    return course / "up/autograder.zip"


@pytest.fixture
def root(autograder_zip):
    """Laid out like /autograder, and like it open to every user."""
    with tempfile.TemporaryDirectory() as temporary:
        root = Path(temporary)
        root.chmod(0o755)
        shutil.unpack_archive(autograder_zip, root / "source")
        shutil.copy(root / "source/run_autograder", root)
        (root / "run_autograder").chmod(0o755)
        yield write_files(root, {"submission_metadata.json": "{}", "results/stdout": ""})


def submit(root, files, command="./run_autograder", **env):
    shutil.rmtree(root / "submission", ignore_errors=True)
    write_files(root / "submission", files)
    done = bash(command, root, **env)
    results = json.loads((root / "results/results.json").read_bytes())
    jsonschema.validate(results, schemas.GRADESCOPE)
    return done, results


def test_the_scripts_in_the_zip_can_be_run(autograder_zip):
    with zipfile.ZipFile(autograder_zip) as archive:
        for script in ("setup.sh", "run_autograder"):
            assert archive.read(script).startswith(b"#!") and b"\r" not in archive.read(script)
            assert archive.getinfo(script).external_attr >> 16 == 0o100755


def test_the_zip_has_the_exact_secret(autograder_zip):
    with zipfile.ZipFile(autograder_zip) as archive:
        assert archive.read("secret").decode() == SECRET


def test_the_zip_has_no_answers_and_only_the_chosen_exercises(autograder_zip):
    with zipfile.ZipFile(autograder_zip) as archive:
        for name in archive.namelist():
            assert "not-chosen" not in name and b"ANSWER-CANARY" not in archive.read(name)


def test_without_a_secret_one_is_made_and_then_kept(tmp_path):
    course = doubling_course(tmp_path)
    versions = []
    for _ in range(2):
        assert "secret" in grade("release", "hw.zip", "--gradescope", cwd=course).stdout
        versions.append(zipfile.Path(course / "hw.zip", "secret").read_text())
    assert versions[0] == versions[1] and len(versions[0]) == 32


def test_setup_installs_python_and_the_wheel_which_then_grades(root):
    """The image's Python is too old, so this stand-in for apt-get supplies the running one."""
    tools, wanted = root / "bin", f"python{VERSION}"
    fakes = {
        "python3": "exit 1",
        wanted: f'[ -e {root}/installed ] && exec {sys.executable} "$@"',
        "add-apt-repository": f'echo "$@" >> {root}/log',
        "apt-get": f'echo "$@" >> {root}/log\ncase "$*" in *-venv) touch {root}/installed;; esac',
        "grade": "exit 9",
    }
    for name, script in fakes.items():
        (write_files(tools, {name: f"#!/bin/sh\n{script}\n"}) / name).chmod(0o755)
    done = bash("bash source/setup.sh", root, PATH=path_with(tools), PIP_COMPILE="0")
    assert done.returncode == 0, done.stdout + done.stderr
    assert f"ppa:deadsnakes/ppa\ninstall -y {wanted} {wanted}-venv" in (root / "log").read_text()

    done, results = submit(root, {"hw/Work (1).py": CONSTANT}, PATH=path_with(tools))
    assert (done.returncode, results["score"]) == (0, 2.5)
    assert [test["visibility"] for test in results["tests"]] == ["visible", "after_due_date"]
    assert results["leaderboard"] == [{"name": "task: tried", "value": 1}]
    assert "practice" not in results["output"] and "2.5" not in results["output"]


@pytest.mark.parametrize(
    ("files", "cause"), [({}, "is empty"), ({"work.zip": b"PK\x03\x04 cut"}, "broken zip")]
)
def test_a_broken_upload_gets_a_result(root, files, cause):
    done, results = submit(root, files)
    assert (done.returncode, results["score"]) == (0, 0) and cause in results["output"]


@pytest.mark.parametrize(
    "damage",
    [{"source/course/exercises/course.toml": "format = 2"}, {"source/grade.sh": "kill -9 $$"}],
)
def test_a_broken_autograder_gives_no_score(root, damage):
    write_files(root, damage | {"results/results.json": '{"score": 10}'})
    done, results = submit(root, {"work.py": RIGHT})
    assert done.returncode and "score" not in results and NO_SCORE in results["output"]


@pytest.mark.parametrize("has_landlock", [True, False])
def test_the_students_code_reaches_nothing_private(root, has_landlock):
    paths = [
        (f"{root}/source/secret", "r"),
        (f"{root}/source/course/exercises/task/hidden/test_more.py", "r"),
        (f"{root}/submission_metadata.json", "r"),
        (f"{root}/results/results.json", "a"),
        (f"{root}/results/stdout", "r"),
    ]
    if not has_landlock and os.geteuid() == 0:  # as after setup.sh, `nobody` must be able to run it
        python = installs.python_for_everybody() or pytest.skip("no Python is open to every user")
        python = installs.install_editable(root / "venv", python)
        write_files(root, {"venv/bin/grade": f'#!/bin/sh\nexec {python} -P -m grader "$@"\n'})
        (root / "venv/bin/grade").chmod(0o755)
    write_files(root, {"without_landlock.py": WITHOUT_LANDLOCK})
    command = f"{'' if has_landlock else f'{sys.executable} without_landlock.py'} ./run_autograder"
    done, results = submit(root, {"work.py": PRYING.format(paths=paths)}, command)
    if has_landlock or os.geteuid() == 0:
        assert results.get("score") == 10, (results, done)
        assert has_landlock or "no sandbox" in results["output"]
    else:  # nothing could protect the files
        assert "score" not in results and "--isolation process" in done.stderr


def test_shellcheck_accepts_the_scripts(root):
    scripts = ["setup.sh", "run_autograder", "grade.sh"]
    subprocess.run([program("shellcheck"), *scripts], cwd=root / "source", check=True)
