# caught-by: test_markers_left
# advice: Your function always returns 12. Use the names `pile` and `taken`, so that it works for
#   all numbers.
def markers_left(pile: int, taken: int) -> int:
    return 15 - 3


def announce(move: str) -> str:
    return move + " wins"
