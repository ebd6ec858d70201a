# caught-by: test_markers_left
# advice: Your answer is below zero. Which number should come before the minus sign?
def markers_left(pile: int, taken: int) -> int:
    return taken - pile


def announce(move: str) -> str:
    return move + " wins"
