# caught-by: test_secret_is_long
# advice: Your secret is empty, so anybody can find the move in three guesses. What can you add
#   that your opponent cannot guess?
import hashlib


def digest(move: str, secret: str) -> str:
    return hashlib.sha256(f"{secret}:{move}".encode()).hexdigest()


def commit(move: str) -> tuple[str, str]:
    """Return (commitment, secret). Send the commitment now, and the secret with the move."""
    secret = ""
    return digest(move, secret), secret


def verify(commitment: str, move: str, secret: str) -> bool:
    """Return whether `commitment` was made from this move and this secret."""
    return digest(move, secret) == commitment
