# caught-by: test_capitals
# advice: Your program accepts neither capital letters nor spaces. `.strip()` and `.lower()`
#   return a new string, and do not change the old one. Do you call them, and store the result?
BEATS = {"rock": "scissors", "scissors": "paper", "paper": "rock"}


def read_move(prompt: str) -> str:
    """Ask until the player types a move."""
    while True:
        move = input(prompt)
        move.strip().lower()
        if move in BEATS:
            return move
        print("Please type rock, paper or scissors.")


def result(a: str, b: str) -> str:
    if a == b:
        return "tie"
    winner = a if BEATS[a] == b else b
    return f"{winner} wins"


if __name__ == "__main__":
    first = read_move("First player: ")
    second = read_move("Second player: ")
    print(result(first, second))
