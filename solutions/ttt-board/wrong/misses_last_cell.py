# caught-by: test_full_without_a_winner
# advice: Your `full` does not look at the last cell, which has the index 8. Remember that `range`
#   stops before the number that you give it. A slice does the same.
def turn(board):
    return "X" if board.count("X") == board.count("O") else "O"


def full(board):
    for cell in range(0, 8):
        if board[cell] == " ":
            return False
    return True
