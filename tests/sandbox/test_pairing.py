"""Two processes share a core only while that makes their calls quicker."""

import pytest

from grader.sandbox import pairing

STUDENT, BOTH = 1, {0, 1}


class Machine:
    """A clock and two cores, on which a call takes as long as the test says."""

    def __init__(self, monkeypatch):
        self.now, self.cores = 0.0, {STUDENT: BOTH}
        monkeypatch.setattr(pairing, "perf_counter", lambda: self.now)
        monkeypatch.setattr(pairing, "_set_cores", lambda pid, c: self.cores.update({pid: c}))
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
