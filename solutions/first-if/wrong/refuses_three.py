# caught-by: test_can_take
# advice: Your function does not allow a take of 3. What is the difference between `<` and `<=`?
def counter(move: str) -> str:
    if move == "rock":
        return "paper"
    elif move == "paper":
        return "scissors"
    else:
        return "rock"


def can_take(pile: int, take: int) -> bool:
    return take >= 1 and take < 3 and take <= pile
