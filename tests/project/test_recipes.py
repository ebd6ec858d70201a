"""Run action.yml, a handout's workflow and the recipes of docs/ci.md."""

import csv
import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path

import jsonschema
import pytest
import yaml
from junitparser import JUnitXml
from support import ROOT, grade, installs, schemas, write_files
from support.github_runner import expand, obeyed, read_outputs, run_step
from support.instructor import (
    CONSTANT,
    RIGHT,
    bash,
    blocks,
    doubling_course,
    path_with,
    program,
    quick_environment,
)

from grader.authoring.wheel import WHEEL_NAME

ACTION = yaml.safe_load((ROOT / "action.yml").read_text())
(
    INSTRUCTOR_WORKFLOW,
    CLASS_WORKFLOW,
    GITLAB_STUDENT,
    GITLAB_INSTRUCTOR,
    AUTOGRADER,
    *PRAIRIELEARN,
) = (text for file, _, text in blocks("ci.md") if file)
# Python would run these in place of its own, if a recipe let it.
DECOYS = dict.fromkeys(["pip.py", "venv.py", "grader.py"], "raise SystemExit('a decoy ran')")
COMMIT = "git init -q && git add . && git -c user.name=s -c user.email=s@s commit -qm work"
PRAIRIELEARN_SCRIPT = ROOT / "grader/authoring/scripts/prairielearn.sh"


@pytest.fixture(scope="module")
def released(tmp_path_factory):
    top = tmp_path_factory.mktemp("released")
    course = doubling_course(doubling_course(top / "course"), "not-released")
    assert grade("release", "handout", "task", cwd=course).returncode == 0
    shutil.copytree(course / "handout", top / "submission")
    write_files(top / "submission", {"task/work.py": CONSTANT, **DECOYS})
    return top


@pytest.fixture
def top(released, tmp_path):
    """Holds course/, course/handout/ and submission/, in which the visible check passes."""
    return shutil.copytree(released, tmp_path / "top")


@pytest.mark.slow
def test_a_students_workflow_and_gitlab_job(top, tmp_path):
    checkout, python = top / "submission", quick_environment(tmp_path / "venv")
    workflow = yaml.safe_load((checkout / ".github/workflows/grade.yml").read_text())
    for step in workflow["jobs"]["grade"]["steps"]:
        if "run" in step:
            done = run_step(step, {}, checkout, tmp_path, **python)
            assert done.returncode == 0, done
    assert read_outputs(tmp_path / "output")["score"] == "10"
    assert "Hidden checks" in (tmp_path / "summary.md").read_text()

    job = yaml.safe_load(GITLAB_STUDENT)["grade"]
    write_files(checkout, {"task/work.py": "def double(n):\n    return 5\n"})
    assert bash("\n".join(job["script"]), checkout, **python).returncode == 1
    assert JUnitXml.fromfile(str(checkout / job["artifacts"]["reports"]["junit"])).failures == 1

    # An installed copy, with no checkout, makes the very same wheel.
    done = bash("grade release ../again task", top / "course", **python)
    assert done.returncode == 0, done
    wheels = [(top / name / ".course" / WHEEL_NAME) for name in ("submission", "again")]
    assert len({tuple(zipfile.ZipFile(wheel).namelist()) for wheel in wheels}) == 1
    for command, fact in [("grade", "workspace.toml"), ("grade new x", "templates")]:
        done = bash(command, tmp_path, **python)
        assert done.returncode == 2 and "kata-grader" in done.stderr and fact in done.stderr


@pytest.mark.slow
def test_the_instructors_gitlab_job(top, tmp_path):
    program("git")
    assert bash(COMMIT, top / "submission").returncode == 0
    variables = {"STUDENT_REPOSITORY": (top / "submission").as_uri(), "GRADER_SECRET": "s"}
    script = "\n".join(yaml.safe_load(GITLAB_INSTRUCTOR)["grade-student"]["script"])
    done = bash(script, top / "course", **variables, **quick_environment(tmp_path / "venv"))
    assert done.returncode == 0, done
    report = json.loads((top / "course/report.json").read_text())
    assert (report["score"], report["secret"], report["scope"]) == (2.5, "private", "all")
    assert JUnitXml.fromfile(str(top / "course/report.xml")).failures == 1
    assert report["max_score"] == 10


@pytest.mark.slow
def test_a_student_cannot_choose_which_exercises_count(top):
    options = ["--course=course", "--submission=submission", "--require-secret"]
    for wrong in ("submission", "course"):
        done = grade("run", *options, f"--handout={wrong}", cwd=top, env={"GRADER_SECRET": "s"})
        assert done.returncode == 2
    done = grade("run", *options, "--json", cwd=top, env={"GRADER_SECRET": "s"})
    assert json.loads(done.stdout)["max_score"] == 20 and "--handout" in done.stderr


@pytest.mark.slow
def test_the_workflow_for_a_class_keeps_its_results(top, tmp_path):
    program("git")
    for owner, code in {"a": CONSTANT, "b": RIGHT}.items():
        work = shutil.copytree(top / "submission", top / "server" / owner / "work")
        assert bash(COMMIT, write_files(work, {"task/work.py": code})).returncode == 0
    (top / "course/repositories.txt").write_bytes(b"\xef\xbb\xbfa/work  Student A \r\n\r\nb/work")
    assert bash(f"{COMMIT} && git clone -q --bare . ../course.git", top / "course").returncode == 0
    steps = yaml.safe_load(CLASS_WORKFLOW)["jobs"]["grade-class"]["steps"]
    context = {"secrets.STUDENTS_TOKEN": "t", "secrets.GRADER_SECRET": "s"}
    variables = {"GITHUB_SERVER_URL": (top / "server").as_uri(), "GITHUB_ACTOR": "staff"}
    variables |= quick_environment(tmp_path / "venv")

    def run_in(name, steps):
        assert bash(f"git clone -q course.git {name} && mkdir {name}.tmp", top).returncode == 0
        return [run_step(s, context, top / name, top / f"{name}.tmp", **variables) for s in steps]

    def scores():
        text = bash("git show HEAD:results/grades.csv", top / "course.git").stdout.lstrip("\ufeff")
        return {
            r["student"]: (r["score"], r["max_score"]) for r in csv.DictReader(text.split("\n"))
        }

    done = run_in("first", steps[2:])
    assert [each.returncode for each in done] == [0] * 4, done
    assert (top / "first" / steps[1]["with"]["python-version-file"]).is_file()
    assert scores() == {"b-work": ("10", "10"), "Student A": ("2.5", "10")}

    done = run_in("second", steps[3:])
    assert [each.returncode for each in done] == [0] * 3, done
    assert "Graded 2" not in done[1].stdout and scores()["b-work"] == ("10", "10")

    shutil.rmtree(top / "server/a")
    assert run_in("third", steps[3:4])[0].returncode != 0


@pytest.mark.slow
def test_the_classroom50_autograder(top, tmp_path):
    shutil.copytree(top / "submission/.course", top / "bundle/course")
    write_files(top, {"bundle/autograder.py": AUTOGRADER, "submission/task/work.py": "x = ("})
    variables = schemas.CLASSROOM50_ENVIRONMENT | quick_environment(tmp_path / "venv")
    done = bash("python ../bundle/autograder.py", top / "submission", **variables)
    assert done.returncode == 0, done
    result = json.loads((top / "submission/result.json").read_text())
    jsonschema.validate(result, schemas.CLASSROOM50)
    assert (result["score"], result["max-score"], result["tests"][0]["passed"]) == (0, 10, False)


@pytest.fixture
def job(top):
    """Laid out like PrairieLearn's /grade, which has the course twice and is open to every user."""
    with tempfile.TemporaryDirectory() as temporary:
        job = Path(temporary, "grade")
        for copy in ("serverFilesCourse", "shared"):
            write_files(shutil.copytree(top / "course", job / copy / "kata"), {"secret": "s\n"})
        job.parent.chmod(0o755)
        dockerfile, info, _ = PRAIRIELEARN
        install = dockerfile.splitlines()[-1].removeprefix("RUN ").replace("/install/", ".")
        assert bash(install, job.parent).returncode == 0
        script = job.parent / Path(json.loads(info)["externalGradingOptions"]["entrypoint"][1]).name
        script.write_text(script.read_text().replace("/grade/", f"{job}/"))
        yield job


def prairielearn_results(job, options="", **env):
    done = bash(f"sh prairielearn.sh task {options}", job.parent, **env)
    assert done.returncode == 0, done  # otherwise PrairieLearn does not read them
    return json.loads((job / "results/results.json").read_text())


@pytest.mark.slow
def test_the_prairielearn_question(job):
    write_files(job / "student", {"work.py": CONSTANT, **DECOYS})
    assert prairielearn_results(job)["score"] == 0.25
    (job / "serverFilesCourse/kata/secret").unlink()
    assert prairielearn_results(job)["gradable"] is False
    assert prairielearn_results(job, PATH="/usr/bin:/bin")["gradable"] is False


@pytest.mark.slow
@pytest.mark.skipif(os.name == "nt" or os.geteuid() != 0, reason="needs root")
def test_prairielearn_without_a_sandbox_hides_every_copy_of_the_secret(job):
    paths = [f"{job}/{copy}/kata/secret" for copy in ("serverFilesCourse", "shared")]
    code = f"import os\ndef double(n):\n    return [p for p in {paths} if os.access(p, 4)] or n + n"
    write_files(job / "student", {"work.py": code})
    path = path_for_everybody(job.parent)
    assert prairielearn_results(job, "--isolation process", PATH=path)["score"] == 1


def path_for_everybody(folder):
    python = installs.python_for_everybody() or pytest.skip("no Python is open to every user")
    python = installs.install_editable(folder / "venv", python)
    write_files(python.parent, {"grade": f'#!/bin/sh\nexec {python} -P -m grader "$@"\n'})
    (python.parent / "grade").chmod(0o755)
    return path_with(python.parent)


@pytest.mark.slow
def test_shellcheck_accepts_the_script_for_prairielearn():
    subprocess.run([program("shellcheck"), PRAIRIELEARN_SCRIPT], check=True)


@pytest.mark.parametrize(
    ("inputs", "python"),
    [
        ({}, "3.11"),
        ({"course": ".course/", "secret": "s"}, "3.11"),
        ({"handout": ".", "course": "elsewhere", "secret": "s"}, "3.11"),
        ({"python-version": "3.12"}, "3.12"),
        ({"course": "elsewhere"}, None),
        ({"secret": "s"}, None),
    ],
)
def test_the_action_takes_its_versions_only_from_a_handout_that_it_trusts(tmp_path, inputs, python):
    context = {
        f"inputs.{n}": inputs.get(n, each["default"]) for n, each in ACTION["inputs"].items()
    }
    run_step(
        ACTION["runs"]["steps"][0], context, ROOT / "tests/data/release-0.3/versions", tmp_path
    )
    outputs = read_outputs(tmp_path / "output")
    assert (outputs["python"], "pins" in outputs) == (python or "3.13", bool(python))


@pytest.mark.slow
def test_the_action_in_the_instructors_workflow(top, tmp_path):
    with (top / "course/exercises/course.toml").open("a") as file:
        file.write('requirements = ["six"]\n')  # nothing else installs it
    write_files(top, DECOYS)
    with (top / "course/handout/.course/requirements.txt").open("a") as file:
        file.write("six==1.15.0\n")
    *_, uses, shows = yaml.safe_load(INSTRUCTOR_WORKFLOW)["jobs"]["grade-student"]["steps"]
    versions, _, install, grading = ACTION["runs"]["steps"]
    context = {"steps.python.outputs.python-path": sys.executable}
    context |= {f"inputs.{name}": rules["default"] for name, rules in ACTION["inputs"].items()}
    for name, value in uses["with"].items():
        context[f"inputs.{name}"] = expand(value, {"secrets.GRADER_SECRET": "s"})

    def run(step, **inputs):
        context.update({f"inputs.{name}": value for name, value in inputs.items()})
        return run_step(step, context, top, tmp_path, GITHUB_ACTION_PATH=str(ROOT), PIP_COMPILE="0")

    def outputs():
        return {name: expand(rules["value"], context) for name, rules in ACTION["outputs"].items()}

    for step in (versions, install, grading):
        done = run(step)
        assert done.returncode == 0, done
    assert context["steps.versions.outputs.python"] == "{}.{}".format(*sys.version_info)
    assert list(tmp_path.glob("kata-grader.*/lib/*/site-packages/six-1.15.0.dist-info"))
    [annotation] = obeyed(done.stdout)
    assert annotation.properties["file"] == "submission/task/work.py"
    assert outputs() == {"score": "2.5", "max-score": "10", "result": "passed"}
    assert json.loads((top / "report.json").read_text())["secret"] == "private"
    assert run(shows).stdout == "The score is 2.5\n"

    assert run(grading, exercises=" not-released\n").returncode == 0 and outputs()["score"] == "0"
    assert run(grading, exercises="$(touch ran) --course=submission").returncode == 2
    assert run(grading, exercises="", secret="").returncode == 2
    assert outputs() == {"score": "", "max-score": "", "result": "fault"}
    assert not (top / "ran").exists() and not (top / "report.json").exists()


@pytest.mark.slow
def test_actionlint_accepts_the_workflows_and_the_action(top):
    checkout = top / "submission"
    # It checks a step's inputs and outputs only against a local action, and scripts only in a job.
    inputs = {name: {"type": "string"} for name in ACTION["inputs"]}
    as_a_job = {"on": {"workflow_call": {"inputs": inputs}}}
    as_a_job["jobs"] = {"action": {"runs-on": "ubuntu-latest", "steps": ACTION["runs"]["steps"]}}
    files = {
        ".git/HEAD": "",
        "action/action.yml": (ROOT / "action.yml").read_text(),
        ".github/workflows/grade-student.yml": INSTRUCTOR_WORKFLOW.replace(
            "your-org/kata-grader@main", "./action"
        ),
        ".github/workflows/grade-class.yml": CLASS_WORKFLOW,
        ".github/workflows/steps.yml": yaml.safe_dump(as_a_job),
    }
    write_files(checkout, files)
    done = subprocess.run([program("actionlint")], cwd=checkout, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr


def test_the_docs_list_the_actions_inputs_and_outputs():
    section = (ROOT / "docs/ci.md").read_text().partition("## GitHub")[2].partition("## GitLab")[0]
    assert re.findall(r"(?m)^\| `([\w-]+)`", section) == [*ACTION["inputs"], *ACTION["outputs"]]
