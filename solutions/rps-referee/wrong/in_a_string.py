# caught-by: test_near_misses
# advice: Your program does not treat an empty line like other typing mistakes. Try your test for
#   a move with the empty string "". Is the result True, or is there an error?
BEATS = {"rock": "scissors", "scissors": "paper", "paper": "rock"}


def read_move(prompt: str) -> str:
    """Ask until the player types a move."""
    while True:
        move = input(prompt).strip().lower()
        if move in "rock paper scissors":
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
