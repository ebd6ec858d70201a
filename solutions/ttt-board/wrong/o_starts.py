# caught-by: test_turn_examples
# advice: Your turn lets O start. Who moves when both players have the same number of marks?
def turn(board):
    return "X" if board.count("X") > board.count("O") else "O"


def full(board):
    return " " not in board
