# caught-by: test_count_wins
# advice: You find no wins. Compare each letter with a capital "W", and store the new count with
#   `=`.
def count_wins(results: str) -> int:
    wins = 0
    for letter in results:
        if letter == "w":
            wins = wins + 1
    return wins


def turns_needed(pile: int, take: int) -> int:
    turns = 0
    while pile > 0:
        pile = pile - take
        turns = turns + 1
    return turns
