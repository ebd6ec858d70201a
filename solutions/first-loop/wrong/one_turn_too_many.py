# caught-by: test_turns_needed
# advice: You count one turn too many. Does your count start at 0, and does your loop stop when
#   the pile is exactly 0?
def count_wins(results: str) -> int:
    wins = 0
    for letter in results:
        if letter == "W":
            wins = wins + 1
    return wins


def turns_needed(pile: int, take: int) -> int:
    turns = 0
    while pile >= 0:
        pile = pile - take
        turns = turns + 1
    return turns
