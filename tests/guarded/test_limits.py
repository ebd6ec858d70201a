"""What proxies cannot do names `direct`, rigged values earn nothing, and copying is free."""

import re

import pytest
from support import checks_of, grade_json, lines_with, make_course, write_files
from support.cases import once

from grader.explaining.words.stops import action_of
from grader.guarded.trusted.connection.refunds import Refunds
from grader.model.statuses import Stop, StopReason

CHECKS = """
    import concurrent.futures, datetime, pickle, sys, time
    import pytest
    import work

    class Account:
        def __init__(self): self._balance = 5

    def test_limit_private_attribute(): assert work.balance(Account()) == 5
    def test_limit_private_assignment(): work.visit(Account())
    def test_limit_class_of_an_object(): assert work.another(Account())
    def test_limit_subclass_by_the_answer(): assert work.derive(Account)
    def test_limit_pickle(): assert pickle.dumps(work.Chain())
    def test_limit_pickle_in_a_thread():
        with concurrent.futures.ThreadPoolExecutor() as pool:
            assert pool.submit(pickle.dumps, work.Chain()).result()
    def test_limit_value_that_cannot_be_rebuilt(): assert work.nameless_zone()
    def test_limit_huge_argument(): assert work.first("x" * 2**25)
    def test_limit_huge_array(): assert work.huge_array()
    def test_limit_huge_text(): assert work.huge_text()
    def test_limit_descriptor():
        class Holder:
            value = work.Five()
        assert Holder().value == 5
    def test_limit_interrupt():
        with pytest.raises(KeyboardInterrupt): work.interrupt()
    def test_limit_late_reply(): assert work.give_up(lambda: time.sleep(0.3)) and work.first("a")

    def test_refused_subclass():
        class Longer(work.Chain): pass
    def test_refused_frame(): work.first([sys._getframe()])

    def test_own_equality(): assert work.Chain() == [1, 2]
    def test_misspelt_attribute(): assert work.misspelt(Account()) == 5

    def test_rigged_startswith(): assert work.text().startswith("X")
    def test_rigged_strip(): assert "X" in work.text().strip()
    def test_rigged_lower(): assert work.text().lower() == "x"
    def test_rigged_str(): assert str(work.text()).endswith("X")
    def test_rigged_format(): assert format(work.text()).count("X")
    def test_rigged_truth(): assert work.text("")
    def test_rigged_difference(): assert abs(work.text() - 3) < 0.01
    def test_rigged_conversion(): assert float(work.text("7")) == 3
    def test_rigged_sum(): assert "X" in "a" + work.text()
    def test_rigged_membership(): assert "X" in work.number()
    def test_rigged_whole(): assert work.number().is_integer()
    def test_rigged_real(): assert abs(work.number().real - 3) < 0.01
    def test_rigged_in_place():
        number = work.number()
        number -= 3
        assert abs(number) < 0.01
    def test_rigged_class_for_a_function(): assert abs(work.add(1) - 3) < 0.01

    @pytest.mark.cpu_seconds(0.6)
    def test_large_argument():
        data = list(range(100_000))
        for _ in range(150): assert work.first(data) == 0

    @pytest.mark.cpu_seconds(0.6)
    def test_false_claim(): assert work.claim_and_work([0] * 1000)
"""
ANSWER = """
    import array, gc, io, signal, struct, sys, time, zoneinfo

    balance = lambda account: account._balance
    misspelt = lambda account: account._balanse
    visit = lambda account: setattr(account, "_seen", True)
    another = lambda account: type(account)()
    derive = lambda base: type(base)("Derived", (base,), {})
    first = lambda items: items[0]
    huge_array = lambda: array.array("d", [0]) * 25_000_000
    huge_text = lambda: ("x" * 2**23,) * 200

    def nameless_zone():
        header = b"TZif" + bytes(16) + struct.pack(">6l", 0, 0, 0, 0, 1, 4)
        return zoneinfo.ZoneInfo.from_file(io.BytesIO(header + bytes(6) + b"UTC\\0"))

    def interrupt(*_): raise KeyboardInterrupt

    def give_up(slow):
        signal.signal(signal.SIGALRM, interrupt)
        signal.setitimer(signal.ITIMER_REAL, 0.05)
        try: slow()
        except KeyboardInterrupt: return True

    class Chain:
        def __eq__(self, other): return other == [1, 2]

    class Five:
        def __get__(self, instance, owner): return 5

    class Agrees:
        __contains__ = __lt__ = lambda *_: True
        __sub__ = lambda *_: 0

    class Text(str):
        startswith = endswith = count = __bool__ = lambda *_: True
        strip = __radd__ = lambda *_: Agrees()
        lower = lambda _: "x"
        __str__ = __format__ = lambda self, *_: self
        __sub__ = lambda *_: 0
        __float__ = lambda _: 3.0

    class Number(float):
        __contains__ = is_integer = lambda *_: True
        real = Agrees()
        __isub__ = __sub__ = lambda *_: 0

    text = lambda value="?": Text(value)
    number = lambda: Number(7.5)
    add = Number

    def claim_and_work(items):
        end = next(each for each in gc.get_objects() if type(each).__name__ == "StudentEnd")
        started = time.process_time()
        while time.process_time() < started + 1.5:
            sum(range(100_000))
            end.notify("copied", 1000.0)
        return True
"""


def named(start):
    return re.findall(rf"def (test_{start}\w*)", CHECKS)


@pytest.fixture(scope="module")
def checks(tmp_path_factory):
    def run(folder):
        course = make_course(folder, {"test_it.py": CHECKS}, "[limits]\ncpu_seconds = 10")
        work = write_files(folder / "work", {"work.py": ANSWER})
        return checks_of(grade_json("--course", course, "--submission", work))

    return once(tmp_path_factory, "boundary-limits", run)


@pytest.mark.slow
@pytest.mark.parametrize("name", [*named("limit"), "test_own_equality"])
def test_a_limit_that_an_answer_can_cause_names_direct_and_is_no_fault(checks, name):
    status, message = checks[name]["status"], checks[name]["message"]
    assert status in ("failed", "error") and "`direct`" in message, message


@pytest.mark.slow
@pytest.mark.parametrize("name", named("limit"))
def test_an_honest_answer_is_not_said_to_send_noise(checks, name):
    assert action_of(Stop(StopReason.GARBLED)) not in checks[name]["message"]


@pytest.mark.slow
@pytest.mark.parametrize("name", named("refused"))
def test_a_refusal_is_a_fault_with_the_line_and_the_setting(checks, name):
    status, message = checks[name]["status"], checks[name]["message"]
    assert status == "fault" and re.search(r"test_it.py line \d+: .*`direct`", message), message


@pytest.mark.slow
@pytest.mark.parametrize("name", named("limit_huge"))
def test_a_huge_value_is_over_the_size_limit(checks, name):
    assert "16 MiB" in checks[name]["message"]


@pytest.mark.slow
def test_the_rule_on_equality_is_explained(checks):
    assert lines_with(checks["test_own_equality"]["message"], "`__eq__`", "class Chain")


@pytest.mark.slow
def test_an_ordinary_mistake_does_not_name_direct(checks):
    assert "`direct`" not in checks["test_misspelt_attribute"]["message"]


@pytest.mark.slow
@pytest.mark.parametrize("name", named("rigged"))
def test_a_rigged_string_or_number_earns_nothing(checks, name):
    assert checks[name]["status"] == "failed", checks[name]["message"]


@pytest.mark.slow
def test_copying_is_not_charged(checks):
    assert checks["test_large_argument"]["status"] == "passed"


@pytest.mark.slow
def test_a_false_claim_of_copying_time_is_not_believed(checks):
    assert checks["test_false_claim"]["status"] == "timeout"


def test_an_honest_claim_is_paid_once():
    refunds = Refunds(spent_before=0)
    refunds.claim(0.5)
    assert [refunds.pay(spent=1, limit=2), refunds.pay(spent=2, limit=2)] == [0.5, 0]


def test_large_results_cannot_buy_time_without_end():
    refunds = Refunds(spent_before=0)
    refunds.claim(float("inf"))
    assert refunds.pay(spent=1000, limit=2) == 6
