from garage import TAKEN, first_space

UNUSABLE = {TAKEN}


def test_a_constant_in_a_set():
    assert first_space() not in UNUSABLE
