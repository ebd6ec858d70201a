from first_function import announce, markers_left


def test_markers_left():
    """markers_left returns the number of markers that are left"""
    assert markers_left(15, 3) == 12
    assert markers_left(5, 1) == 4


def test_announce():
    """announce returns the move, a space and the word wins"""
    assert announce("paper") == "paper wins"
    assert announce("rock") == "rock wins"
