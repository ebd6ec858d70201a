# caught-by: test_commitment_is_the_digest
# advice: Both of your values are right, but they are in the wrong order. Which one should come
#   first in the tuple?
import hashlib
import secrets

SECRET_BYTES = 16


def digest(move: str, secret: str) -> str:
    return hashlib.sha256(f"{secret}:{move}".encode()).hexdigest()


def commit(move: str) -> tuple[str, str]:
    """Return (commitment, secret). Send the commitment now, and the secret with the move."""
    secret = secrets.token_hex(SECRET_BYTES)
    return secret, digest(move, secret)


def verify(commitment: str, move: str, secret: str) -> bool:
    """Return whether `commitment` was made from this move and this secret."""
    return digest(move, secret) == commitment
