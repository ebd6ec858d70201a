# caught-by: test_spaces
# advice: Your program does not accept a move with spaces before or after it. Which string method
#   removes them? Do you store what that method returns?
BEATS = {"rock": "scissors", "scissors": "paper", "paper": "rock"}


def read_move(prompt: str) -> str:
    """Ask until the player types a move."""
    while True:
        move = input(prompt).lower()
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
