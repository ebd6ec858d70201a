def counter(move):
    return {"rock": "paper", "paper": "scissors", "scissors": "rock"}[move]


def can_take(pile, take):
    return 0 < take <= min(pile, 3)
