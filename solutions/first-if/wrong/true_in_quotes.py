# caught-by: test_can_take
# advice: "True" in quotes is a string. Write True and False without quotes.
def counter(move: str) -> str:
    if move == "rock":
        return "paper"
    elif move == "paper":
        return "scissors"
    else:
        return "rock"


def can_take(pile: int, take: int) -> bool:
    if take >= 1 and take <= 3 and take <= pile:
        return "True"
    return "False"
