# caught-by: test_can_take
# advice: Your function lets a player take 3 markers from a pile of 2. Compare `take` with `pile`
#   too.
def counter(move: str) -> str:
    if move == "rock":
        return "paper"
    elif move == "paper":
        return "scissors"
    else:
        return "rock"


def can_take(pile: int, take: int) -> bool:
    return take >= 1 and take <= 3
