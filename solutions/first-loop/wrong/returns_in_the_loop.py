# caught-by: test_count_wins
# advice: You count only one win. Is your `return` inside the loop? Or does the loop set the count
#   to a fixed number each time?
def count_wins(results: str) -> int:
    wins = 0
    for letter in results:
        if letter == "W":
            wins = wins + 1
        return wins


def turns_needed(pile: int, take: int) -> int:
    turns = 0
    while pile > 0:
        pile = pile - take
        turns = turns + 1
    return turns
