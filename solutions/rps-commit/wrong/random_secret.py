# caught-by: test_secret_is_unpredictable
# advice: Your secret comes from the module `random`, and its numbers can be predicted. Which
#   module is made for secrets?
import hashlib
import random

SECRET_BYTES = 16


def digest(move: str, secret: str) -> str:
    return hashlib.sha256(f"{secret}:{move}".encode()).hexdigest()


def commit(move: str) -> tuple[str, str]:
    """Return (commitment, secret). Send the commitment now, and the secret with the move."""
    secret = random.randbytes(SECRET_BYTES).hex()
    return digest(move, secret), secret


def verify(commitment: str, move: str, secret: str) -> bool:
    """Return whether `commitment` was made from this move and this secret."""
    return digest(move, secret) == commitment
