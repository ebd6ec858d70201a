# caught-by: test_full_without_a_winner
# advice: Your full overlooks the last cell, number 8. Where does a range or a slice stop?
def turn(board):
    return "X" if board.count("X") == board.count("O") else "O"


def full(board):
    for cell in range(0, 8):
        if board[cell] == " ":
            return False
    return True
