from board import full, turn


def test_turn_examples():
    """turn says that X starts, and then the players take turns"""
    assert turn(tuple("         ")) == "X"
    assert turn(tuple("X        ")) == "O"
    assert turn(tuple("X   O    ")) == "X"
    assert turn(tuple("X   O   X")) == "O"


def test_full_examples():
    """full returns True when no cell is empty, and False otherwise"""
    for board, expected in [
        ("         ", False),
        ("XOXXOOOXX", True),
        ("X   O   X", False),
        ("XOXO XOXO", False),
    ]:
        assert full(tuple(board)) == expected
