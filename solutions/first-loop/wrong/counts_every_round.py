# caught-by: test_count_wins
# advice: You count every round. Add 1 only if the letter is "W".
def count_wins(results: str) -> int:
    wins = 0
    for letter in results:
        wins = wins + 1
    return wins


def turns_needed(pile: int, take: int) -> int:
    turns = 0
    while pile > 0:
        pile = pile - take
        turns = turns + 1
    return turns
