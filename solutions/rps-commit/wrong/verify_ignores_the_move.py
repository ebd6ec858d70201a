# caught-by: test_verify_example
# advice: `verify` accepts a different move from the one in the commitment, so a player could lie.
#   Does your result depend on `move`?
import hashlib
import secrets

SECRET_BYTES = 16


def digest(move: str, secret: str) -> str:
    return hashlib.sha256(f"{secret}:{move}".encode()).hexdigest()


def commit(move: str) -> tuple[str, str]:
    """Return (commitment, secret). Send the commitment now, and the secret with the move."""
    secret = secrets.token_hex(SECRET_BYTES)
    return digest(move, secret), secret


def verify(commitment: str, move: str, secret: str) -> bool:
    """Return whether `commitment` was made from this move and this secret."""
    return any(digest(m, secret) == commitment for m in ["rock", "paper", "scissors"])
