# caught-by: test_full_examples
# advice: Your `full` returns True for an empty board. Do you look for " ", with one space? Have
#   you exchanged True and False?
def turn(board):
    return "X" if board.count("X") == board.count("O") else "O"


def full(board):
    return "" not in board
