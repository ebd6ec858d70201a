# caught-by: test_every_win
# advice: You return the wrong winner for scissors against paper. Find the line that decides this
#   pair, and compare it with the rules.
def play(a, b):
    moves = ["rock", "paper", "scissors"]
    if a not in moves or b not in moves:
        raise ValueError("not a move")
    if a == b:
        return "tie"
    if a == "rock":
        if b == "paper":
            return "paper wins"
        return "rock wins"
    if a == "paper":
        if b == "rock":
            return "paper wins"
        return "scissors wins"
    if b == "rock":
        return "rock wins"
    return "paper wins"
