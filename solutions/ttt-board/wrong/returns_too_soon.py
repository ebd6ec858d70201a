# caught-by: test_full_examples
# advice: Your `full` returns True although some cells are empty. A `return` ends a loop
#   immediately. How many cells must you look at before you know that none is empty?
def turn(board):
    return "X" if board.count("X") == board.count("O") else "O"


def full(board):
    for cell in board:
        if cell == " ":
            return False
        else:
            return True
