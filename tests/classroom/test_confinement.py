"""A class is graded without a sandbox only when the instructor says so, here or on a cluster."""

import json
import socket
import subprocess
import sys

import pytest
from support import class_runs, environment, installs, lines_with, write_files
from support.class_runs import RIGHT, counts, grade_class, scores, small_course

from grader.reports.remarks import NO_SANDBOX

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="needs Linux")


@pytest.fixture
def folder(tmp_path):
    small_course(tmp_path / "course")
    return write_files(tmp_path, {"download/a.py": RIGHT, "download/b.py": RIGHT})


@pytest.mark.slow
def test_on_this_machine(folder):
    python = installs.python_without_unix(folder / "venv")
    command = [python, "-P", "-m", "grader", *class_runs.arguments(folder)]
    options = {"env": environment(), "capture_output": True, "text": True}
    done = subprocess.run(command, **options)
    assert done.returncode == 2 and "pass --isolation process" in done.stderr, done.stderr
    assert not (folder / "out/grades.csv").exists()

    done = subprocess.run([*command, "--isolation", "process"], **options)
    assert done.returncode == 0 and NO_SANDBOX in done.stderr, done.stderr
    assert scores(folder / "out") == {"a": "10", "b": "10"}
    assert json.loads((folder / "out/reports/a.json").read_bytes())["isolation"] == "process"
    assert counts(grade_class(folder).stdout) == (2, 0, 0)  # not trusted by a confined run


@pytest.mark.slow
def test_on_a_worker_which_keeps_nothing_afterwards(folder):
    pytest.importorskip("distributed")
    hide = "import os; del os.fork"  # so there is no sandbox, but Dask still runs
    python = installs.make_venv(folder / "venv", at_start=hide)
    with class_runs.cluster(folder / "cluster", workers=1, python=python) as (address, _):
        refusal = grade_class(folder, "--scheduler", address, status=2).stderr
        assert lines_with(refusal, "worker tcp://127.0.0.1:", "--isolation process")
        grade_class(folder, "--scheduler", address, "--isolation", "process")
        assert scores(folder / "out") == {"a": "10", "b": "10"}
        assert not list((folder / "cluster").rglob("test_unseen.py"))


@pytest.mark.slow
def test_a_scheduler_that_does_not_answer(folder):
    pytest.importorskip("distributed")
    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{silent.getsockname()[1]}"
        assert "dask scheduler" in grade_class(folder, "--scheduler", address, status=2).stderr
