import pytest
from first_lists import clean, empty_cells, put

BOARDS = [tuple(cells) for cells in ("         ", " XO OX XO", "XOXXOOOX ", "XOXXOOOXX")]


@pytest.mark.requires("test_clean")
def test_other_text():
    """clean keeps the spaces between words, and works for an empty string"""
    assert clean(" Rock Wins  ") == "rock wins"
    assert clean("scissors") == "scissors"
    assert clean("   ") == ""
    assert clean("") == ""


@pytest.mark.requires("test_empty_cells")
def test_other_boards():
    """empty_cells is right for other boards, from an empty board to a full one"""
    for board in BOARDS:
        assert empty_cells(board) == [cell for cell in range(9) if board[cell] == " "]


@pytest.mark.requires("test_put")
def test_every_cell():
    """put works for every empty cell, and for both players"""
    for board in BOARDS:
        for cell in (cell for cell in range(9) if board[cell] == " "):
            for player in "XO":
                assert put(board, cell, player) == (*board[:cell], player, *board[cell + 1 :])
