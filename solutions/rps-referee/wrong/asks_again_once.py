# caught-by: test_keeps_asking
# advice: Your program asks again after one typing mistake, but not after a second one. Which
#   statement can repeat as many times as you need?
BEATS = {"rock": "scissors", "scissors": "paper", "paper": "rock"}


def read_move(prompt: str) -> str:
    """Ask until the player types a move."""
    move = input(prompt).strip().lower()
    if move not in BEATS:
        move = input("Try again: ").strip().lower()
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
