from first_loop import count_wins, turns_needed


def test_count_wins():
    """count_wins returns the number of W letters"""
    assert count_wins("WLDWW") == 3
    assert count_wins("LWL") == 1


def test_turns_needed():
    """turns_needed returns the number of turns until the pile is empty"""
    assert turns_needed(6, 3) == 2
    assert turns_needed(7, 3) == 3
