# caught-by: test_second_tries_are_tidied
# advice: You clean a player's first line, but not the lines after it. Look at every place where
#   you call `input()`.
BEATS = {"rock": "scissors", "scissors": "paper", "paper": "rock"}


def read_move(prompt: str) -> str:
    """Ask until the player types a move."""
    move = input(prompt).strip().lower()
    while move not in BEATS:
        move = input("Try again: ")
    return move


def result(a: str, b: str) -> str:
    if a == b:
        return "tie"
    winner = a if BEATS[a] == b else b
    return f"{winner} wins"


if __name__ == "__main__":
    first = read_move("First player: ")
    second = read_move("Second player: ")
    print(result(first, second))
