"""Seal a move now, and prove later what it was."""


def commit(move: str) -> tuple[str, str]:
    """Return (commitment, secret).

    The secret is at least 32 fresh hex digits from the `secrets` module.
    The commitment is the SHA-256 hex digest of f"{secret}:{move}".
    """
    return "not written yet", "not written yet"


def verify(commitment: str, move: str, secret: str) -> bool:
    """Return whether `commitment` was made from this move and this secret."""
    return False


if __name__ == "__main__":
    sealed, key = commit("rock")
    print("commitment:", sealed)
    print("secret:    ", key)
    print("Was it rock?", verify(sealed, "rock", key))
