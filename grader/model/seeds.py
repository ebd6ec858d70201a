"""Seeds that come from the instructor's secret, so that students cannot predict them."""

PRACTICE_SECRET = "kata-grader practice secret"


def derive_seeds(secret: str, purpose: str, count: int) -> list[int]:
    """Return `count` 63-bit seeds. With no secret, they come from the public practice secret."""
    import hmac

    key = (secret or PRACTICE_SECRET).encode("utf-8", "surrogateescape")
    digests = (hmac.digest(key, f"{purpose}:{n}".encode(), "sha256") for n in range(count))
    return [int.from_bytes(digest[:8]) >> 1 for digest in digests]


def direct_secret(secret: str, namespace: str) -> str:
    """Return a secret for direct checks. No seed of theirs says anything about another secret."""
    import hmac

    key = (secret or PRACTICE_SECRET).encode("utf-8", "surrogateescape")
    # No purpose can start with this byte, since a purpose is UTF-8.
    return hmac.digest(key, b"\xff" + namespace.encode(errors="replace"), "sha256").hex()
