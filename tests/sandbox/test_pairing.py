"""Two processes share a core only while that makes their calls quicker."""

import json

import pytest
from support import make_course, write_files
from support.class_runs import grade_class

from grader.sandbox import pairing
from grader.util.system import own_cores

STUDENT, BOTH = 1, {0, 1}


class Machine:
    """A clock and two cores, on which a call takes as long as the test says."""

    def __init__(self, monkeypatch):
        self.now, self.cores = 0.0, {STUDENT: BOTH}
        monkeypatch.setattr(pairing, "perf_counter", lambda: self.now)
        monkeypatch.setattr(pairing, "keep_to_cores", lambda pid, c: self.cores.update({pid: c}))
        monkeypatch.setattr(pairing, "_own_core", lambda: {1})
        monkeypatch.setattr(pairing, "_ALL_CORES", BOTH)
        self.pairing = pairing.Pairing(STUDENT)

    def share_paired(self, apart, together, calls=40_000):
        paired = 0
        for _ in range(calls):
            self.pairing.count_call()
            is_paired = self.cores[STUDENT] != BOTH
            self.now += (together if is_paired else apart) / 1e6
            paired += is_paired
        return paired / calls


@pytest.fixture
def machine(monkeypatch):
    return Machine(monkeypatch)


def test_the_quicker_way_is_kept_and_a_change_is_noticed(machine):
    assert machine.share_paired(apart=90, together=30) > 0.9
    assert machine.share_paired(apart=30, together=60) < 0.2
    assert machine.share_paired(apart=90, together=30) > 0.8


def test_few_or_slow_calls_are_left_alone(machine):
    assert machine.share_paired(90, 30, calls=pairing.CALLS_IN_A_ROUND - 1) == 0
    machine.pairing.part()
    assert machine.share_paired(apart=2000, together=1900) == 0


def test_both_get_every_core_back(machine):
    machine.share_paired(90, 30, calls=1000)
    assert list(machine.cores.values()) == [{1}, {1}]
    machine.pairing.part()
    assert list(machine.cores.values()) == [BOTH, BOTH]


CORES = "import os\ndef cores():\n    return sorted(os.sched_getaffinity(0))\n"
SAME_CORES = """
    import os, work
    def test_it(record_property):
        record_property("cores", len(work.cores()))
        assert work.cores() == sorted(os.sched_getaffinity(0))
"""


@pytest.mark.slow
@pytest.mark.skipif(len(own_cores()) < 2, reason="needs Linux and two cores")
@pytest.mark.parametrize("uses_all", [True, False])
def test_a_host_keeps_to_one_core_only_if_a_class_uses_them_all(tmp_path, uses_all):
    make_course(tmp_path / "course", {"test_it.py": SAME_CORES})
    write_files(tmp_path / "download", {f"{n}/work.py": f"{CORES}# {n}" for n in "abcd"})
    grade_class(tmp_path, *([] if uses_all else ["--jobs", "1"]))
    reports = [json.loads(file.read_bytes()) for file in tmp_path.glob("out/reports/*.json")]
    found = [(each["score"], each["exercises"][0]["metrics"]["cores"]) for each in reports]
    assert found == [(10, 1 if uses_all else len(own_cores()))] * 4
