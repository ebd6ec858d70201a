"""Which changed programs a search accepts, and what it says of the steps. No process is started."""

from textwrap import indent

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace
from support import make_course

from grader.explaining.debugging.explaining import with_steps
from grader.explaining.debugging.judge import Bench, FunctionJudge, SearchEnded
from grader.explaining.debugging.subjects import unwritten
from grader.explaining.tracing.replay import trace_call
from grader.explaining.tracing.tracer import KEPT_AT_EACH_END, MOST_VARIABLES, WIDEST_VALUE
from grader.grading.job import Grading
from grader.model.course import load_course
from grader.model.explanations import Explanation, Step
from grader.model.machine import MachineError
from grader.model.outcomes import Check, Outcome
from grader.model.probes import Recording
from grader.model.sources import Sources
from grader.model.statuses import Status

STUB = "def f(n):\n    return 0\ndef g(n):\n    return 0\n"
BEFORE, AFTER = (f"def f(n):\n    return {n}\ndef g(n):\n    return -n\n" for n in ("n", "n + 1"))
CALLS = {"f1": "f(1)", "f2": "f(2)", "g": "g(1)", "no-call": None, "hidden/f": "f(3)"}


def program(code):
    return Sources({"work.py": code.encode()}, {"work.py": "work.py"})


@pytest.fixture(scope="module")
def exercise(tmp_path_factory):
    root = make_course(tmp_path_factory.mktemp("course"), {"work.py": STUB}, 'feedback = "verdict"')
    return load_course(root).exercise("task")


class Engine:
    """Fails the checks that are named for the program, before its change and after it."""

    def __init__(self, before, after, **fault):
        self.failing, self.fault, self.runs = {BEFORE: before, AFTER: after}, fault, 0

    def grade(self, exercise, sources, stop_at_first_failure=True, only=()):
        self.runs += 1
        code = sources.files["work.py"].decode()
        checks = [Check(id, id, id, "", "/" in id, 1, 1, (), 1) for id in CALLS]
        grading = Grading(exercise, sources, checks, **(self.fault if code == AFTER else {}))
        for id, call in CALLS.items():
            status = Status.FAILED if id in self.failing[code].split() else Status.PASSED
            grading.outcomes[id] = Outcome(status, call=call)
            if stop_at_first_failure and grading.failures():
                break
        return grading


def judge_of(exercise, engine):
    """Judge changes that should make the check `f1` pass."""
    bench = Bench(engine, None, lambda: None)
    return FunctionJudge(bench, engine.grade(exercise, program(BEFORE)), "f1")


@pytest.mark.parametrize(
    ("before", "after", "in_the_way"),
    [
        ("f1", "", []),
        ("f1", "f1", ["f1"]),
        ("f1 f2", "f2", ["f2"]),  # the function is only half repaired
        ("f1", "g", ["g"]),  # the change broke another function
        ("f1 g", "g", []),  # that function has a mistake of its own
        ("f1 g", "g no-call", ["no-call"]),
        ("f1 no-call", "no-call", ["no-call"]),  # it can only be about this function
        ("f1 g no-call", "g no-call", []),
    ],
)
def test_a_change_must_repair_its_function_and_break_nothing(exercise, before, after, in_the_way):
    judge = judge_of(exercise, Engine(before, after))
    assert list(judge.failures(program(AFTER))) == in_the_way
    assert judge.accepted.sources == program(BEFORE if in_the_way else AFTER)


def test_a_check_that_shows_only_its_verdict_never_steers_the_search(exercise):
    judge = judge_of(exercise, Engine("f1", "f2 hidden/f"))
    assert list(judge.failures(program(AFTER), all_of_them=True)) == ["f2"]
    with pytest.raises(SearchEnded):
        judge_of(exercise, Engine("f1", "hidden/f")).failures(program(AFTER))


def test_a_change_that_could_not_be_graded_is_no_fix(exercise):
    assert judge_of(exercise, Engine("f1", "", fault="A fault.")).failures(program(AFTER))
    spoilt = Engine("f1", "", fault="A fault.", is_machine_fault=True)
    with pytest.raises(MachineError):
        judge_of(exercise, spoilt).failures(program(AFTER))


def test_a_search_ends_when_its_work_is_used_up(exercise):
    engine = Engine("f1", "f1")
    judge = judge_of(exercise, engine)
    with pytest.raises(SearchEnded):
        for _ in range(1000):
            judge.failures(program(AFTER))
    assert engine.runs > 50


@pytest.mark.parametrize(
    ("g", "names"),
    [
        ("", {"g"}),
        ("def g(n):\n    'Later.'\n    ...", {"g"}),
        ("def g(n):\n    return 0  # as in the stub", {"g"}),
        ("def g(n):\n    return 1", set()),
        ("def g(n):\n    n += 1\n    return 0", set()),
    ],
)
def test_a_function_is_unwritten_until_it_does_more_than_its_stub(exercise, g, names):
    assert unwritten(Grading(exercise, program(f"def f(n):\n    return n\n{g}"))) == names


def shown(code, recording):
    return with_steps(Explanation(exercise="task"), recording, program(code))


FORMS = [
    "if bits.pop():\n{0}",
    "if bits.pop():\n{0}\nelse:\n{1}",
    "if bits.pop():\n{0}\nelif bits.pop():\n{1}",
    "while bits.pop():\n{0}",
    "for _ in range(2):\n{0}",
]
blocks = st.recursive(
    st.sampled_from(["x = 1", "pass", "return 5"]),
    lambda inner: st.builds(
        lambda form, a, b, rest: form.format(indent(a, "  "), indent(b, "  ")) + rest,
        *(st.sampled_from(FORMS), inner, inner, st.sampled_from(["", "\nx = 2"])),
    ),
    max_leaves=6,
)


@settings(max_examples=60)
@given(blocks, st.lists(st.booleans(), min_size=4, max_size=8))
def test_each_condition_is_shown_with_the_value_that_it_had(block, bits):
    code, bits = f"def f(bits):\n{indent(block, '  ')}\n", bits + [False] * 40
    left, names = bits[::-1], {}
    exec(code, names)
    names["f"](left)
    steps = shown(code, trace_call(program(code), f"f({bits[::-1]})", 1000, 0)).steps
    conditions = [step.condition for step in steps if step.condition is not None]
    assert conditions == bits[: len(bits) - len(left)]


@pytest.mark.parametrize(
    ("body", "conditions"),
    [
        ("if n: return 'yes'\nreturn 'no'", [True]),
        ("if not n: return 'yes'\nreturn 'no'", [False]),
        ("if n: n += 1\nreturn n", []),  # the steps cannot tell
        ("if (n\n    and n > 5):\n  n = 0\nreturn n", [False]),
        ("if n and f(0):\n  return 0\nreturn 1", [False, True]),
        ("if n / 0:\n  return 1", []),
    ],
)
def test_a_condition_is_shown_once_and_only_if_it_is_known(body, conditions):
    code = f"def f(n):\n{indent(body, '  ')}\n"
    steps = shown(code, trace_call(program(code), "f(1)", 1000, 0)).steps
    assert [step.condition for step in steps if step.condition is not None] == conditions


def test_a_forged_recording_is_bounded_and_stays_text():
    variables = {f"{n}\x1b": "x" * 5 * WIDEST_VALUE for n in range(2 * MOST_VARIABLES)}
    step = Step(file="work.py", line=99, variables=variables, depth=-1, returned="\x1b[2J")
    steps = [replace(step, file="hidden/test_it.py"), *[step] * 3 * KEPT_AT_EACH_END]
    found = shown(BEFORE, Recording(steps))
    assert 0 < len(found.steps) <= 2 * KEPT_AT_EACH_END
    assert {each.file for each in (*found.steps, *found.listing)} == {"work.py"}
    first = found.steps[0]
    assert first.depth == 0 and "\x1b" not in "".join([first.returned, *first.variables])
    assert list(map(len, first.variables.values())) == [WIDEST_VALUE] * MOST_VARIABLES
