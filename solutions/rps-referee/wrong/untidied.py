# caught-by: test_capitals
# advice: Your script refuses both capitals and spaces. `.strip()` and `.lower()` give back a new
#   string, and leave the old one as it was. Do you call them, and keep what they give?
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
