"""Short texts that stand for some data, and change whenever the data changes."""

import hashlib

from msgspec import msgpack


def digest(*parts: object) -> str:
    """Digest plain data, such as records, bytes or other digests."""
    return hashlib.sha256(msgpack.encode(parts, order="deterministic")).hexdigest()
