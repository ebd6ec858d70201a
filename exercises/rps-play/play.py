"""Decide one round of rock, paper, scissors."""


def play(a: str, b: str) -> str:
    """Return "rock wins", "paper wins", "scissors wins" or "tie".

    Raise an exception if `a` or `b` is not "rock", "paper" or "scissors".
    """
    return "not written yet"


if __name__ == "__main__":
    print("rock against paper:", play("rock", "paper"))
