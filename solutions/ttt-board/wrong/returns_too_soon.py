# caught-by: test_full_examples
# advice: Your full says True although only some cells are taken. A return ends a loop at once:
#   how many cells must you see before you know that none is empty?
def turn(board):
    return "X" if board.count("X") == board.count("O") else "O"


def full(board):
    for cell in board:
        if cell == " ":
            return False
        else:
            return True
