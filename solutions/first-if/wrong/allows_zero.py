# caught-by: test_every_take
# advice: Your function allows a take of 0. A player must take at least one marker.
def counter(move: str) -> str:
    if move == "rock":
        return "paper"
    elif move == "paper":
        return "scissors"
    else:
        return "rock"


def can_take(pile: int, take: int) -> bool:
    return take <= 3 and take <= pile
