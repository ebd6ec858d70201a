# caught-by: test_turn_examples
# advice: Your `turn` lets O start. Whose turn is it when the board has the same number of X and
#   O?
def turn(board):
    return "X" if board.count("X") > board.count("O") else "O"


def full(board):
    return " " not in board
