import json
import re
import shutil
import subprocess
import sys

import pytest
from support import environment, grade, lines_with, unconfine, write_files
from support.pseudo_terminal import in_terminal

RIGHT = "def double(n):\n    return n + n\n"
WRONG = "def double(n):\n    return 4\n"


def stage_of(workspace, name="double"):
    return re.search(rf"(?m)^. {name} +(.+?)  ", grade("list", cwd=workspace).stdout)[1]


@pytest.mark.slow
def test_progress_follows_the_file_that_earned_it(workspace):
    file = workspace / "double/double.py"
    assert stage_of(workspace) == "not started"
    file.write_text(WRONG)
    grade(cwd=file.parent)
    assert stage_of(workspace) == "3.33/10"
    file.write_text(RIGHT)
    grade("run", cwd=workspace)
    listed = grade("list", cwd=workspace).stdout
    assert "1 of 2 solved" in listed and "Next: halve" in listed
    assert "TOP-SECRET" in grade("solution", "double", cwd=workspace).stdout
    file.write_text(RIGHT.replace("+", "-"))
    assert stage_of(workspace) == "not graded"
    file.unlink()
    assert stage_of(workspace) == "missing"


@pytest.mark.slow
def test_a_pass_is_lost_when_a_helper_changes(workspace):
    write_files(workspace / "double", {"double.py": "from mine import double", "mine.py": RIGHT})
    grade("run", "double", cwd=workspace)
    assert stage_of(workspace) == "solved"
    write_files(workspace / "double", {"mine.py": WRONG})
    assert stage_of(workspace) == "not graded"


@pytest.mark.slow
def test_a_pass_from_elsewhere_is_no_progress(course, workspace, tmp_path):
    write_files(workspace, {"double/double.py": WRONG})
    others = grade("run", "double", "--submission", course / "solutions", cwd=workspace)
    easier = shutil.copytree(course / "exercises", tmp_path / "easier/exercises")
    shutil.rmtree(easier / "double/hidden")
    write_files(easier, {"double/test_examples.py": "def test_nothing(): pass"})
    lenient = grade("run", "double", "--course", easier.parent, cwd=workspace)
    assert (others.returncode, lenient.returncode) == (0, 0)
    assert stage_of(workspace) == "not graded"


@pytest.mark.slow
def test_a_file_saved_during_grading_gets_no_saved_score(course, workspace):
    file = workspace / "double/double.py"
    file.write_text(RIGHT)
    save = f"def test_saves(): open({str(file)!r}, 'w').write({WRONG!r})"
    write_files(course, {"exercises/double/test_saving.py": save})
    unconfine(course)
    assert grade("run", "double", cwd=workspace).returncode == 0
    assert stage_of(workspace) == "not graded"


@pytest.mark.slow
@pytest.mark.parametrize(
    "damage", [b"\xff\x00{", b'{"format": 1, "entries": {"double": []}}', b"[" * 10_000]
)
def test_damaged_progress_says_how_to_fix_it(workspace, damage):
    write_files(workspace, {"double/double.py": RIGHT, ".grade/progress.json": damage})
    done = grade("list", cwd=workspace)
    assert (done.returncode, "not graded" in done.stdout) == (0, True)
    assert all(part in done.stderr for part in ("damaged", "safe", "`grade run`"))


@pytest.mark.slow
def test_grading_repairs_progress_and_a_missing_folder_comes_back(workspace):
    write_files(workspace, {"double/double.py": RIGHT, ".grade/progress.json": "?"})
    grade("run", "double", cwd=workspace)
    assert stage_of(workspace) == "solved"
    shutil.rmtree(workspace / ".grade")
    assert "run `grade run`" in grade("list", cwd=workspace).stdout
    grade("run", "double", cwd=workspace)
    assert stage_of(workspace) == "solved"


@pytest.mark.slow
def test_progress_from_a_newer_version_is_left_alone(workspace):
    newer = json.dumps({"format": 2, "other": 1})
    write_files(workspace, {"double/double.py": RIGHT, ".grade/progress.json": newer})
    done = grade("run", "double", cwd=workspace)
    assert (done.returncode, "Upgrade" in done.stderr) == (0, True)
    assert (workspace / ".grade/progress.json").read_text() == newer


@pytest.mark.slow
def test_with_a_file_in_place_of_the_state_folder_only_reset_refuses(workspace):
    shutil.rmtree(workspace / ".grade")
    write_files(workspace, {".grade": "in the way", "double/double.py": RIGHT})
    graded = grade("run", "double", cwd=workspace)
    assert (graded.returncode, len(lines_with(graded.stderr, ".grade", "rename"))) == (0, 1)
    assert "Think of adding" in grade("hint", "double", cwd=workspace).stdout
    refused = grade("reset", "double", "--yes", cwd=workspace)
    assert (refused.returncode, "nothing was reset" in refused.stderr) == (2, True)
    assert (workspace / "double/double.py").read_text() == RIGHT


def test_hints_come_one_at_a_time(workspace):
    first, second, third = (grade("hint", cwd=workspace).stdout for _ in range(3))
    assert "Think of adding" in first and "Add n to itself" not in first
    assert "Add n to itself" in second and "last hint" in second
    assert third == second


def test_an_exercise_without_hints_says_so(workspace):
    assert "has no hints" in grade("hint", cwd=workspace / "halve").stdout


@pytest.mark.slow
def test_reset_asks_and_keeps_every_copy(course, workspace):
    file, stub = workspace / "double/double.py", course / "exercises/double/double.py"
    work = [RIGHT.encode("utf-16"), WRONG.encode()]
    file.write_bytes(work[0])
    for refusal in ("", "n\n", "what\n\n"):
        assert grade("reset", "double", cwd=workspace, input=refusal).returncode == 1
        assert file.read_bytes() == work[0]
    outputs = [grade("reset", "double", cwd=workspace, input="\ufeff Yes\r\n").stdout]
    file.write_bytes(work[1])
    outputs.append(grade("reset", ".\\double\\", "--yes", cwd=workspace).stdout)
    copies = [re.search("Your copy is in (.+)", output)[1] for output in outputs]
    assert [(workspace / copy).read_bytes() for copy in copies] == work
    assert file.read_bytes() == stub.read_bytes()
    assert "already" in grade("reset", cwd=file.parent).stdout


def test_reset_never_guesses_the_exercise(workspace):
    assert "Name the exercise" in grade("reset", "--yes", cwd=workspace).stderr


@pytest.mark.slow
def test_an_unsolved_exercise_shows_its_answer_only_after_asking(workspace):
    assert "2 * n" not in grade("solution", "double", cwd=workspace).stdout
    assert "    return 2 * n" in grade("solution", "double", cwd=workspace, input="y\n").stdout


@pytest.mark.slow
def test_an_answer_is_printed_exactly_as_it_was_written(course, workspace):
    code = f"##[note]\nEVEN = list(range(9))[\n    ::2\n]\nLONG = '{'x' * 200}'\n"
    write_files(course, {"solutions/double/double.py": code.encode()})
    assert grade("solution", "double", "--yes", cwd=workspace).stdout == f"# double.py\n{code}"


def test_a_course_without_the_answer_says_so(workspace):
    absent = grade("solution", "halve", "--yes", cwd=workspace)
    assert (absent.returncode, "grade hint halve" in absent.stderr) == (2, True)


@pytest.mark.slow
def test_a_lesson_is_rendered_and_its_text_stays_text(course, workspace):
    lesson = (
        "# Doubling\n\n- **Write** <any> `n`\x1b]0;title\x07 [red]café\n\n```python\nx = 1\n```"
    )
    write_files(course, {"exercises/double/README.md": lesson.encode("utf-16")})
    with in_terminal("show", cwd=workspace) as terminal:
        assert terminal.finish() == 0
    assert "• Write <any> n\\x1b]0;title\\x07 [red]café" in terminal.screen
    assert "\x1b[1mWrite" in terminal.raw and "```" not in terminal.screen
    assert "double/double.py" in terminal.screen
    piped = grade("show", "double", cwd=workspace, env={"PYTHONIOENCODING": "ascii"}).stdout
    assert "* Write" in piped and "\x1b" not in piped


@pytest.mark.slow
@pytest.mark.parametrize("command", ["watch", "reset", "play"])
def test_outside_a_workspace_a_command_that_needs_one_says_how_to_make_it(command, tmp_path):
    done = grade(command, "rps-play", cwd=tmp_path)
    assert (done.returncode, "grade start katas" in done.stderr) == (2, True)


@pytest.mark.slow
def test_outside_a_workspace_reading_works_and_writes_nothing_in_the_course(course, tmp_path):
    before = sorted(course.rglob("*"))
    assert "Twice as much" in grade("list", "--course", course, cwd=tmp_path).stdout
    assert "Doubling" in grade("show", cwd=course).stdout
    assert "Hint 2" in [grade("hint", "double", cwd=course).stdout for _ in range(2)][1]
    assert sorted(course.rglob("*")) == before


@pytest.mark.parametrize("argument", ["--help", "list"])
def test_quick_commands_import_nothing_heavy(workspace, argument):
    command = [sys.executable, "-X", "importtime", "-m", "grader", argument]
    done = subprocess.run(command, cwd=workspace, env=environment(), capture_output=True, text=True)
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert done.returncode == 0 and "click" in imported
    assert imported.isdisjoint({"pytest", "_pytest", "hypothesis", "rich", "watchfiles"})


@pytest.mark.parametrize(
    ("line", "offered"),
    [
        ("grade h", ["hint", "help", "halve"]),
        ("grade show ", ["double", "halve"]),
        ("grade run halve d", ["double"]),
        ("grade play --course nowhere ", []),
    ],
)
def test_completion(workspace, line, offered):
    asking = {"COMP_WORDS": line, "COMP_CWORD": str(line.count(" "))}
    done = grade(cwd=workspace, env=asking | {"_GRADE_COMPLETE": "bash_complete"})
    assert (done.stdout.split(), done.stderr) == ([f"plain,{word}" for word in offered], "")
