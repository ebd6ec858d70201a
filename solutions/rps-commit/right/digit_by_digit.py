"""A longer, upper-case secret, and a hash that is fed in pieces."""

from hashlib import new
from secrets import choice, compare_digest


def seal(*parts):
    hasher = new("sha256")
    for part in parts:
        hasher.update(bytes(part, "utf-8"))
    return hasher.digest().hex()


def commit(move):
    secret = "".join(choice("0123456789ABCDEF") for _ in range(41))
    return seal(secret, ":", move), secret


def verify(commitment, move, secret):
    return compare_digest(commitment, seal(secret, ":", move))
