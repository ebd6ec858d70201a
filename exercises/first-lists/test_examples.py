from first_lists import clean, empty_cells, put

BOARD = ("X", " ", " ", " ", "O", " ", " ", " ", "X")


def test_clean():
    """clean returns small letters, with no spaces at the start or the end"""
    assert clean("  Rock ") == "rock"
    assert clean("PAPER") == "paper"


def test_empty_cells():
    """empty_cells returns a list of the indexes of the empty cells"""
    assert empty_cells(BOARD) == [1, 2, 3, 5, 6, 7]
    assert empty_cells(("X", "O", "X", "O", " ", "X", "O", "X", "O")) == [4]


def test_put():
    """put returns a new tuple, with the player in the given cell"""
    assert put(BOARD, 1, "O") == ("X", "O", " ", " ", "O", " ", " ", " ", "X")
    assert put(BOARD, 6, "X") == ("X", " ", " ", " ", "O", " ", "X", " ", "X")
