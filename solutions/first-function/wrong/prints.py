# caught-by: test_markers_left
# advice: Your markers_left gives back None. It needs a line that starts with `return`, followed
#   by the answer. `print` only shows a value on the screen.
def markers_left(pile: int, taken: int) -> int:
    print(pile - taken)


def announce(move: str) -> str:
    return move + " wins"
