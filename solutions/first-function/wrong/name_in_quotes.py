# caught-by: test_announce
# advice: Between quotes, move is only a word. Write move without quotes to get the value that the
#   function was given.
def markers_left(pile: int, taken: int) -> int:
    return pile - taken


def announce(move: str) -> str:
    return "move" + " wins"
