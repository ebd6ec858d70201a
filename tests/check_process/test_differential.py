"""Ordinary suites get the same verdict, test by test, from plain pytest and from `grade`."""

import shutil
import subprocess
import sys
from xml.etree import ElementTree

import pytest
from support import ROOT, checks_of, environment, grade_json, make_course, write_files

pytestmark = pytest.mark.slow

SUITES = ROOT / "tests" / "data" / "suites"


def files_in(folder):
    paths = (p for p in folder.rglob("*") if p.is_file() and "__pycache__" not in p.parts)
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in paths}


def plain_verdicts(folder):
    subprocess.run(
        [sys.executable, "-m", "pytest", "-q", "--tb=no", "--junitxml=out.xml"],
        cwd=folder,
        env=environment(PYTEST_DISABLE_PLUGIN_AUTOLOAD="1", CI="true"),
        capture_output=True,
    )
    verdicts = {}
    for case in ElementTree.parse(folder / "out.xml").iter("testcase"):
        name = case.get("name")
        verdicts[name] = verdicts.get(name, True) and not len(case)
    return verdicts


@pytest.mark.parametrize("wrong", [False, True], ids=["right", "wrong"])
@pytest.mark.parametrize("suite", ["functions", "classes", "world", "package"])
def test_same_verdicts(suite, wrong, tmp_path):
    stubs, given = files_in(SUITES / suite / "answer"), files_in(SUITES / suite / "given")
    checks = {path.name: path.read_bytes() for path in (SUITES / suite).glob("*.py")}
    flag = f"WRONG = {wrong}".encode()
    answer = {name: code.replace(b"WRONG = False", flag) for name, code in stubs.items()}
    course = make_course(
        tmp_path / "course",
        stubs | given | {f"hidden/{name}": code for name, code in checks.items()},
        settings=f"given = {list(given)}\n[limits]\ncpu_seconds = 10",
        student_files=sorted({name.split("/")[0] for name in stubs}),
    )
    submission = write_files(tmp_path / "work" / "task", answer).parent
    shutil.copytree(submission / "task", tmp_path / "plain")

    expected = plain_verdicts(write_files(tmp_path / "plain", given | checks))
    report = grade_json("--course", course, "--submission", submission)

    found = checks_of(report)
    assert found.keys() == expected.keys(), report["exercises"][0]["notes"]
    different = {
        name: (check["status"], check["message"])
        for name, check in found.items()
        if (check["status"] == "passed") != expected[name] or check["status"] == "fault"
    }
    assert not different, "\n".join(f"{name}: {why}" for name, why in different.items())
    passing = sum(expected.values())
    assert passing <= len(expected) / 8 if wrong else passing == len(expected)
