# caught-by: test_two_non_moves
# advice: You return "tie" before you test whether the arguments are moves. What should
#   `play("banana", "banana")` do?
BEATS = {"rock": "scissors", "scissors": "paper", "paper": "rock"}


def play(a, b):
    if a == b:
        return "tie"
    if a not in BEATS or b not in BEATS:
        raise ValueError("not a move")
    return f"{a} wins" if BEATS[a] == b else f"{b} wins"
