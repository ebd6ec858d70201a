# caught-by: test_counter
# advice: You return the move that loses to rock. Which move wins against rock?
def counter(move: str) -> str:
    if move == "rock":
        return "scissors"
    elif move == "paper":
        return "rock"
    else:
        return "paper"


def can_take(pile: int, take: int) -> bool:
    return take >= 1 and take <= 3 and take <= pile
