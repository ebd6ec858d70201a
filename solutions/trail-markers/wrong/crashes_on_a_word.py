# caught-by: test_asks_again_after_a_bad_take
# advice: Your game stops with an error when the human types a word. What does `int` do with text
#   that is not a number?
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
        if int(answer) not in (1, 2, 3) or int(answer) > markers:
            continue
        markers -= int(answer)
        if markers == 0:
            return "human"
        markers -= best(markers)[1]
        if markers == 0:
            return "computer"
