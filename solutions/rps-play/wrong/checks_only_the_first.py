# caught-by: test_banana_is_refused
# advice: When the first argument is a move, a non-move in second place gets through.
#   Does your code ever ask whether `b` is a move?
BEATS = {"rock": "scissors", "scissors": "paper", "paper": "rock"}


def play(a, b):
    if a not in BEATS:
        raise ValueError("not a move")
    if a == b:
        return "tie"
    return f"{a} wins" if BEATS[a] == b else f"{b} wins"
