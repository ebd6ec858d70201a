# caught-by: test_banana_is_refused
# advice: You raise no exception when only the second argument is wrong. Does your code test
#   whether `b` is a move?
BEATS = {"rock": "scissors", "scissors": "paper", "paper": "rock"}


def play(a, b):
    if a not in BEATS:
        raise ValueError("not a move")
    if a == b:
        return "tie"
    return f"{a} wins" if BEATS[a] == b else f"{b} wins"
