# caught-by: test_can_take
# advice: Your function allows a take of 4. Do you test that `take` is at most 3? If you join
#   conditions with `or`, one true condition is enough. With `and`, all must be true.
def counter(move: str) -> str:
    if move == "rock":
        return "paper"
    elif move == "paper":
        return "scissors"
    else:
        return "rock"


def can_take(pile: int, take: int) -> bool:
    return take >= 1 or take <= 3 or take <= pile
