# caught-by: test_turn_examples
# advice: Your `turn` returns "X" when the board has one more X than O. Print the two counts that
#   you compare, and then look at the comparison. X and O are capital letters.
def turn(board):
    return "X" if board.count("x") == board.count("o") else "O"


def full(board):
    return " " not in board
