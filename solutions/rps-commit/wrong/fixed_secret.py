# caught-by: test_secret_is_fresh
# advice: You use the same secret again, but your opponent sees it when you reveal a move. Does
#   the line that makes the secret run only once, or in every call?
import hashlib
import secrets

SECRET = secrets.token_hex(16)


def digest(move: str, secret: str) -> str:
    return hashlib.sha256(f"{secret}:{move}".encode()).hexdigest()


def commit(move: str) -> tuple[str, str]:
    """Return (commitment, secret). Send the commitment now, and the secret with the move."""
    secret = SECRET
    return digest(move, secret), secret


def verify(commitment: str, move: str, secret: str) -> bool:
    """Return whether `commitment` was made from this move and this secret."""
    return digest(move, secret) == commitment
