"""Run action.yml, a handout's workflow and the recipes of docs/ci.md."""

import json
import re
import shutil
import subprocess
import sys
import zipfile

import jsonschema
import pytest
import yaml
from junitparser import JUnitXml
from support import ROOT, grade, schemas, write_files
from support.github_runner import expand, obeyed, read_outputs, run_step
from support.instructor import CONSTANT, bash, blocks, doubling_course, program, quick_environment

from grader.authoring.wheel import WHEEL_NAME

ACTION = yaml.safe_load((ROOT / "action.yml").read_text())
INSTRUCTOR_WORKFLOW, GITLAB_STUDENT, GITLAB_INSTRUCTOR, AUTOGRADER, *PRAIRIELEARN = (
    text for file, _, text in blocks("ci.md") if file
)
# Python would run these in place of its own, if a recipe let it.
DECOYS = dict.fromkeys(["pip.py", "venv.py", "grader.py"], "raise SystemExit('a decoy ran')")


@pytest.fixture(scope="module")
def released(tmp_path_factory):
    top = tmp_path_factory.mktemp("released")
    assert grade("release", "../submission", cwd=doubling_course(top / "course")).returncode == 0
    write_files(top / "submission", {"task/work.py": CONSTANT, **DECOYS})
    return top


@pytest.fixture
def top(released, tmp_path):
    """Holds course/ and submission/, a handout in which the visible check passes."""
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
    assert "Hidden checks will count too" in (tmp_path / "summary.md").read_text()

    job = yaml.safe_load(GITLAB_STUDENT)["grade"]
    write_files(checkout, {"task/work.py": "def double(n):\n    return 5\n"})
    assert bash("\n".join(job["script"]), checkout, **python).returncode == 1
    assert JUnitXml.fromfile(str(checkout / job["artifacts"]["reports"]["junit"])).failures == 1

    # An installed copy, with no checkout, makes the very same wheel.
    done = bash("grade release ../again", top / "course", **python)
    assert done.returncode == 0, done
    wheels = [(top / name / ".course" / WHEEL_NAME) for name in ("submission", "again")]
    assert len({tuple(zipfile.ZipFile(wheel).namelist()) for wheel in wheels}) == 1
    assert "has none of its own" in bash("grade", tmp_path, **python).stderr
    assert "no templates for new exercises" in bash("grade new x", tmp_path, **python).stderr


@pytest.mark.slow
def test_the_instructors_gitlab_job(top, tmp_path):
    program("git")
    commit = "git init -q && git add . && git -c user.name=s -c user.email=s@s commit -qm work"
    assert bash(commit, top / "submission").returncode == 0
    (top / "course/ci").mkdir()
    for name in (WHEEL_NAME, "requirements.txt"):
        shutil.copy(top / "submission/.course" / name, top / "course/ci")
    variables = {"STUDENT_REPOSITORY": (top / "submission").as_uri(), "GRADER_SECRET": "s"}
    script = "\n".join(yaml.safe_load(GITLAB_INSTRUCTOR)["grade-student"]["script"])
    done = bash(script, top / "course", **variables, **quick_environment(tmp_path / "venv"))
    assert done.returncode == 0, done
    report = json.loads((top / "course/report.json").read_text())
    assert (report["score"], report["secret"], report["scope"]) == (2.5, "private", "all")
    assert JUnitXml.fromfile(str(top / "course/report.xml")).failures == 1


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


@pytest.mark.slow
def test_the_prairielearn_question(top):
    _, script, info, _ = PRAIRIELEARN
    course = shutil.copytree(top / "course", top / "serverFilesCourse/kata")
    write_files(course, {"grade.sh": script.replace("/grade/", f"{top}/"), "secret": "s\n"})
    write_files(top, {"student/work.py": CONSTANT, **DECOYS})
    shell, path, _ = json.loads(info)["externalGradingOptions"]["entrypoint"]

    def results():
        bash(f"{shell} {path.removeprefix('/grade/')} task", top)
        return json.loads((top / "results/results.json").read_text())

    assert results()["score"] == 0.25
    (course / "secret").unlink()
    assert results()["gradable"] is False


@pytest.mark.slow
def test_the_action_in_the_instructors_workflow(top, tmp_path):
    with (top / "course/exercises/course.toml").open("a") as file:
        file.write('requirements = ["six"]\n')  # nothing else installs it
    write_files(top, DECOYS)
    *_, uses, shows = yaml.safe_load(INSTRUCTOR_WORKFLOW)["jobs"]["grade-student"]["steps"]
    _, install, grading = ACTION["runs"]["steps"]
    context = {"steps.python.outputs.python-path": sys.executable}
    context |= {f"inputs.{name}": rules["default"] for name, rules in ACTION["inputs"].items()}
    for name, value in uses["with"].items():
        context[f"inputs.{name}"] = expand(value, {"secrets.GRADER_SECRET": "s"})

    def run(step, **inputs):
        context.update({f"inputs.{name}": value for name, value in inputs.items()})
        return run_step(step, context, top, tmp_path, GITHUB_ACTION_PATH=str(ROOT), PIP_COMPILE="0")

    def outputs():
        return {name: expand(rules["value"], context) for name, rules in ACTION["outputs"].items()}

    for step in (install, grading):
        done = run(step, exercises=" task\n")
        assert done.returncode == 0, done
    [annotation] = obeyed(done.stdout)
    assert annotation.properties["file"] == "submission/task/work.py"
    assert outputs() == {"score": "2.5", "max-score": "10", "result": "passed"}
    assert json.loads((top / "report.json").read_text())["secret"] == "private"
    assert run(shows).stdout == "The score is 2.5\n"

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
        ".github/workflows/steps.yml": yaml.safe_dump(as_a_job),
    }
    write_files(checkout, files)
    done = subprocess.run([program("actionlint")], cwd=checkout, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr


def test_the_docs_list_the_actions_inputs_and_outputs():
    section = (ROOT / "docs/ci.md").read_text().partition("## GitHub")[2].partition("## GitLab")[0]
    assert re.findall(r"(?m)^\| `([\w-]+)`", section) == [*ACTION["inputs"], *ACTION["outputs"]]
