# caught-by: test_cannot_take_more_than_is_left
# advice: Your game lets the human take 3 markers from a pile of 2. Is a take of 1, 2 or 3 always
#   allowed?
from functools import cache


@cache
def best(markers):
    if markers == 0:
        return -1, None
    for take in (1, 2, 3):
        if take <= markers and best(markers - take)[0] == -1:
            return 1, take
    return -1, 1


def play(markers=15):
    while True:
        answer = input(f"{markers} left. Your take? ")
        if answer not in ("1", "2", "3"):
            continue
        markers -= int(answer)
        if markers <= 0:
            return "human"
        markers -= best(markers)[1]
        if markers == 0:
            return "computer"
