# caught-by: test_full_examples
# advice: Your full calls an empty board full. An empty cell is " ", with one space: is that
#   what you look for, and is your answer the right way round?
def turn(board):
    return "X" if board.count("X") == board.count("O") else "O"


def full(board):
    return "" not in board
