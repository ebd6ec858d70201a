"""Seeds that come from the instructor's secret, so that students cannot predict them."""

PRACTICE_SECRET = "kata-grader practice secret"


def derive_seeds(secret: str, purpose: str, count: int) -> list[int]:
    """Return `count` 63-bit seeds. With no secret, they come from the public practice secret."""
    import hmac

    key = (secret or PRACTICE_SECRET).encode("utf-8", "surrogateescape")
    digests = (hmac.digest(key, f"{purpose}:{n}".encode(), "sha256") for n in range(count))
    return [int.from_bytes(digest[:8]) >> 1 for digest in digests]
