# caught-by: test_turns_needed
# advice: After two turns, 1 of the 7 markers is left. That marker needs a turn too.
def count_wins(results: str) -> int:
    wins = 0
    for letter in results:
        if letter == "W":
            wins = wins + 1
    return wins


def turns_needed(pile: int, take: int) -> int:
    turns = 0
    while pile >= take:
        pile = pile - take
        turns = turns + 1
    return turns
