from first_if import can_take, counter


def test_counter():
    """counter returns the move that beats the given move"""
    assert counter("rock") == "paper"
    assert counter("paper") == "scissors"


def test_can_take():
    """can_take returns True if the take is allowed, and False if it is not"""
    assert can_take(15, 2) is True
    assert can_take(15, 4) is False
    assert can_take(15, 3) is True
    assert can_take(2, 3) is False
