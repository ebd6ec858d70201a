"""Seal a move now, and prove later what it was."""

import hashlib
import secrets

SECRET_BYTES = 16  # equivalent: a longer secret is right too


def digest(move: str, secret: str) -> str:
    return hashlib.sha256(f"{secret}:{move}".encode()).hexdigest()


def commit(move: str) -> tuple[str, str]:
    """Return (commitment, secret). Send the commitment now, and the secret with the move."""
    secret = secrets.token_hex(SECRET_BYTES)
    return digest(move, secret), secret


def verify(commitment: str, move: str, secret: str) -> bool:
    """Return whether `commitment` was made from this move and this secret."""
    return digest(move, secret) == commitment


if __name__ == "__main__":
    sealed, key = commit("rock")
    print("Was it rock?", verify(sealed, "rock", key))
