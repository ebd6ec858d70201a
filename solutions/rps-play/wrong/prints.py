# caught-by: test_names_the_winner
# advice: play gives None back, as a function does when it ends without returning a value.
#   Printing shows an answer on the screen; only `return` hands it to the caller.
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
