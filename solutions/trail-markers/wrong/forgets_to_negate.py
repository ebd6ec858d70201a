# caught-by: test_best_examples
# advice: You give a pile of 1 the score -1, but the player who takes that marker wins. For which
#   player is the score in `best(markers - take)`?
from functools import cache


@cache
def best(markers):
    if markers == 0:
        return -1, None
    for take in (1, 2, 3):
        if take <= markers and best(markers - take)[0] == 1:
            return 1, take
    return -1, 1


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
