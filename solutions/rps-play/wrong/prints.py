# caught-by: test_names_the_winner
# advice: `play` gives back None. That happens when a function ends without returning a value.
#   `print` only shows the answer on the screen, so use `return`.
BEATS = {"rock": "scissors", "scissors": "paper", "paper": "rock"}


def play(a, b):
    if a not in BEATS or b not in BEATS:
        raise ValueError("not a move")
    if a == b:
        print("tie")
    elif BEATS[a] == b:
        print(a, "wins")
    else:
        print(b, "wins")
