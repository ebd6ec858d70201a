from marker_keyboard import check_game
from markers import best, play


def test_best_examples():
    """best returns a score and a take for piles of 0 to 5"""
    assert best(0) == (-1, None)
    assert best(1) == (1, 1)
    assert best(3) == (1, 3)
    assert best(4) in [(-1, 1), (-1, 2), (-1, 3)]
    assert best(5) == (1, 1)


def test_play_examples():
    """play returns the player who takes the last marker"""
    check_game(play, 3, ["3"], "human")
    check_game(play, 3, ["1"], "computer")
    check_game(play, 5, ["2"], "computer")
