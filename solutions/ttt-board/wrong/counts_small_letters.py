# caught-by: test_turn_examples
# advice: Your turn still says "X" when X is one mark ahead. Print the two counts that you
#   compare (the marks are capital letters), and then look at the comparison.
def turn(board):
    return "X" if board.count("x") == board.count("o") else "O"


def full(board):
    return " " not in board
