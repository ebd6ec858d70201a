"""Groups of mistakes, and the causes of low scores, in the files and on the terminal."""

import random
import tracemalloc

import pytest
from support import make_course, write_files
from support.class_runs import grade_class, noted, read_csv

from grader.classroom import mistakes
from grader.classroom.attention import Concern
from grader.classroom.mistakes import Cause
from grader.model.results import CheckResult, ExerciseResult
from grader.model.sources import Sources
from grader.model.statuses import Status
from grader.submissions.students import Student

CHECKS = """
    import pytest
    from work import double

    def test_three():
        assert double(3) == 6

    @pytest.mark.requires("test_three")
    def test_four():
        assert double(4) == 8
"""
WORK = {
    "right": "def double(n):\n    return 2 * n\n",
    "squares": "def helper():\n    pass\n\ndef double(n):\n    return n * n\n",
    "triples": "def double(a_number):\n    return a_number + a_number + a_number\n",
    "formula": "def double(n):\n    return -n - 0.5\n",
    "raises": "def double(n):\n    return [][n]\n",
    "syntax": "def double(n)\n    return 2 * n\n",
    "import": "import no_such_module\ndef double(n):\n    return 2 * n\n",
    "name": "def duoble(n):\n    return 2 * n\n",
    "loop": "def double(n):\n    while True:\n        pass\n",
    "exit": "import os\ndef double(n):\n    os._exit(1)\n",
    "stub": "# stub\n",
}


@pytest.fixture(scope="module", params=["", "direct = true"])
def run(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp("mistakes")
    settings = f'feedback = "verdict"\n{request.param}\n[limits]\ncpu_seconds = 0.5'
    make_course(folder / "course", {"hidden/test_it.py": CHECKS}, settings)
    write_files(folder, {"course/solutions/task/work.py": WORK["right"]})
    write_files(folder / "download", {f"{name}/work.py": code for name, code in WORK.items()})
    return folder / "out", grade_class(folder).stdout


@pytest.mark.slow
def test_different_code_with_the_same_behaviour_is_one_group(run):
    first, *others = read_csv(run[0] / "mistakes.csv")
    assert first == {
        "exercise": "task",
        "group": "1",
        "count": "2",
        "check": "hidden/test_it.py::test_three",
        "got": "9",
        "students": "squares; triples",
    }
    assert {row["students"]: row["got"].lstrip("'") for row in others} == {
        "formula": "-3.5",
        "raises": "raised IndexError",
        "syntax": Cause.SYNTAX_ERROR,
        "import": Cause.STOPS_ON_IMPORT,
        "name": Cause.MISSING_NAME,
        "loop": Cause.TIMEOUT,
        "exit": Cause.CRASH,
    }
    page = (run[0] / "index.html").read_text(encoding="utf-8")
    assert "def double(n):\n    return n * n</pre>" in page and "helper" not in page


@pytest.mark.slow
def test_a_zero_without_a_wrong_answer_has_its_cause(run):
    out, printed = run
    notes = {row["student"]: row["notes"] for row in read_csv(out / "grades.csv") if row["notes"]}
    assert {name: note.partition("task")[0] for name, note in notes.items()} == {
        "syntax": noted(Concern.SYNTAX_ERROR),
        "import": noted(Concern.STOPS_ON_IMPORT),
        "name": noted(Concern.MISSING_NAME),
        "loop": noted(Concern.TIMEOUT),
        "exit": noted(Concern.CRASH),
        "stub": noted(Concern.NOT_STARTED),
    }
    page = (out / "index.html").read_text(encoding="utf-8")
    for name, detail in [("syntax", "work.py line 1"), ("loop", "double(3)"), ("name", "duoble")]:
        assert detail in notes[name] and detail in printed and detail in page


def result_with(got, call="f(1)", **more):
    facts = {"hidden": False, "status": Status.FAILED, "score": 0, "max_score": 1}
    check = CheckResult(id="t", title="T", call=call, got=got, **facts, **more)
    return ExerciseResult(
        name="task", title="", status=Status.FAILED, score=0, max_score=1, checks=[check]
    )


def student(number):
    return Student(str(number), f"student-{number:04}", None, label=f"student-{number:04}")


def sources_of(code):
    return Sources({"work.py": code.encode()}, {"work.py": "work.py"})


def test_the_key_tells_apart_what_is_cut_from_the_text():
    one, other = (mistakes.mistake_of(result_with(f"{'a' * 500}{x}{'a' * 500}")) for x in "xy")
    assert one.got == other.got and one.key != other.key
    assert len({mistakes.mistake_of(result_with("1", call)).key for call in ("f(1)", "f(2)")}) == 2


def test_the_order_of_grading_changes_nothing():
    def groups_in(order):
        groups = mistakes.Groups()
        for n in order:
            groups.add(student(n), result_with(str(n % 4)), sources_of(f"x = {10 ** (n % 3)}"))
        return groups.largest_first()

    assert groups_in(range(40)) == groups_in(random.Random(1).sample(range(40), 40))


def test_a_long_function_is_quoted_around_the_failing_line():
    code = "def f(n):\n" + "".join(f"    x = {line}\n" for line in range(2, 100))
    groups = mistakes.Groups()
    groups.add(student(1), result_with("raised X", file="work.py", line=60), sources_of(code))
    example = groups.largest_first()[0].example
    assert example.is_cut and example.place == "work.py line 43"
    assert example.code.splitlines() == [f"x = {line}" for line in range(43, 63)]


def test_a_group_keeps_little_of_a_large_answer():
    groups = mistakes.Groups()
    tracemalloc.start()
    for n in range(100):
        code = f"# {n} {'x' * 200}\n" * 500
        groups.add(student(n), result_with(f"{n}" * 3000, f"f({n})" * 1000), sources_of(code))
    kept, _ = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert len(groups.largest_first()) == 100 and kept < 100 * 6000
