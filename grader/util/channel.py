"""Messages over a pair of pipes: a short header, then MessagePack."""

from __future__ import annotations

# Bound now, because a check may patch `os.read` later.
from os import close, read, write
from struct import Struct
from typing import Any

from msgspec import msgpack

_HEADER = Struct("<HI")
_HEADER_SIZE = _HEADER.size
_MAGIC = 0xC1F5  # starts every header, so that noise is never mistaken for a length
_BIG_INT, _ODD_TEXT = 1, 2
_SHORT_BYTES, _MOST_CACHED = 32, 256
_ROOM_BYTES = 16
BARE_BYTES = 512  # any pipe carries this much in one piece


class Garbled(Exception):
    """What arrived is not a message."""


class TooLarge(Exception):
    """A message is over the limit."""


class Channel:
    """One end of a connection between two processes.

    `reading` and `writing` are file descriptors. A message may have at most `limit` bytes, and one
    that arrives must have the type `expect`. A *bare* message is a few bytes with no header.
    """

    def __init__(
        self, reading: int, writing: int, *, limit: int = 2**32 - 1, expect: object = Any
    ) -> None:
        self.reading = reading
        self.writing = writing
        self.is_waiting = False  # true from a send or receive until a whole message has arrived
        self._limit = limit
        self._unread = b""
        self._cache: dict[bytes, Any] = {}
        self._encode_into = msgpack.Encoder().encode_into
        self._decode = msgpack.Decoder(expect, ext_hook=_unescape).decode

    def send(self, message: object) -> None:
        self.write(self.encode(message))

    def encode(self, message: object) -> bytearray:
        """Return a message as `write` needs it."""
        # msgspec's `encode` crashes when memory runs out. `encode_into` raises MemoryError.
        data = bytearray(_ROOM_BYTES)
        try:
            self._encode_into(message, data, _HEADER_SIZE)
        except (OverflowError, UnicodeEncodeError):
            self._encode_into(_escape(message), data, _HEADER_SIZE)
        if len(data) - _HEADER_SIZE > self._limit:
            raise TooLarge
        _HEADER.pack_into(data, 0, _MAGIC, len(data) - _HEADER_SIZE)
        return data

    def write(self, data: bytes | bytearray) -> None:
        self.is_waiting = True
        sent = write(self.writing, data)
        while sent < len(data):
            sent += write(self.writing, memoryview(data)[sent:])

    def receive(self) -> Any:
        """Return the next message. Raises EOFError once the other end has closed."""
        self.is_waiting = True
        data = self._unread or read(self.reading, 16384)
        if len(data) < _HEADER_SIZE:
            data = self._fill(data, _HEADER_SIZE)
        magic, size = _HEADER.unpack_from(data)
        if magic != _MAGIC or size > self._limit:
            raise Garbled
        end = _HEADER_SIZE + size
        if len(data) < end:
            data = self._fill(data, end)
        self._unread, self.is_waiting = data[end:], False
        try:
            return self._decode(data[_HEADER_SIZE:end])
        except Exception as error:
            raise Garbled from error

    def exchange(self, bare: bytes) -> Any:
        """Send at most BARE_BYTES with no header, into an empty pipe; return the next message."""
        self.is_waiting = True
        write(self.writing, bare)
        data = self._unread or read(self.reading, 16384)
        message = self._cache.get(data)
        if message is not None:
            self._unread, self.is_waiting = b"", False
            return message
        self._unread = data
        message = self.receive()
        is_short = _HEADER_SIZE < len(data) < _SHORT_BYTES and len(self._cache) < _MOST_CACHED
        if is_short and len(data) == _HEADER_SIZE + _HEADER.unpack_from(data)[1]:
            self._cache[data] = message  # most replies are one of a few, such as True
        return message

    def receive_bare(self) -> bytes | None:
        """Return what the other end's `exchange` sent, or None if a message comes next."""
        data = self._unread or read(self.reading, 16384)
        is_bare = data and data[0] != _MAGIC & 0xFF
        self._unread = b"" if is_bare else data
        return data if is_bare else None

    def close(self) -> None:
        close(self.reading)
        close(self.writing)

    def _fill(self, start: bytes, size: int) -> bytes:
        data = bytearray(start)
        while len(data) < size:
            more = read(self.reading, 65536)
            if not more:
                raise EOFError
            data += more
        return bytes(data)


def _escape(value: Any) -> object:
    """Encode what MessagePack cannot hold: integers past 64 bits, and lone surrogates."""
    kind = type(value)
    if kind is int and not -(2**63) <= value < 2**64:
        return msgpack.Ext(_BIG_INT, value.to_bytes(value.bit_length() // 8 + 1, signed=True))
    if kind is str and not value.isascii():
        return msgpack.Ext(_ODD_TEXT, value.encode("utf-8", "surrogatepass"))
    if kind is tuple or kind is list:
        return list(map(_escape, value))
    if kind is dict:
        return dict(zip(value, map(_escape, value.values()), strict=True))
    return value


def _unescape(code: int, data: memoryview) -> int | str:
    if code == _BIG_INT:
        return int.from_bytes(data, signed=True)
    if code == _ODD_TEXT:
        return str(data, "utf-8", "surrogatepass")
    raise Garbled
