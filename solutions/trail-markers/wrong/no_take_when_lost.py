# caught-by: test_best_examples
# advice: You return no take when the score is -1. But a player who is losing must still move.
#   Which is the only pile whose take is None?
from functools import cache


@cache
def best(markers):
    if markers == 0:
        return -1, None
    for take in (1, 2, 3):
        if take <= markers and best(markers - take)[0] == -1:
            return 1, take
    return -1, None


def play(markers=15):
    while True:
        answer = input(f"{markers} left. Your take? ")
        if answer not in ("1", "2", "3") or int(answer) > markers:
            continue
        markers -= int(answer)
        if markers == 0:
            return "human"
        markers -= best(markers)[1]
        if markers == 0:
            return "computer"
