# caught-by: test_announce
# advice: There is no space between your two words. `+` does not add one, so put a space inside
#   the quotes.
def markers_left(pile: int, taken: int) -> int:
    return pile - taken


def announce(move: str) -> str:
    return move + "wins"
