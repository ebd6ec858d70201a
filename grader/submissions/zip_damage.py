"""Notice that a zip is cut short, or that its index is damaged, without unpacking anything.

A zip describes each member twice: in a header before its data, and in an index at the end.
`zipfile` trusts the index. If the zip was cut short, it takes the index of a zip inside it.
"""

from __future__ import annotations

import struct
import zipfile
from pathlib import Path
from typing import IO, NamedTuple

_SIGNATURE = b"PK\x03\x04"
_HEADER = struct.Struct("<4s2xH14xLHH")  # signature, flags, size, and two lengths
_SIZE_COMES_LATER = 0x8
_SIZE_IS_ELSEWHERE = 0xFFFFFFFF
_TRAILER_LENGTHS = (0, 12, 16, 20, 24)  # of what may follow a member's data
_BEST_COMPRESSION = 1100  # deflate cannot shrink anything by more
_FURTHEST = 2**40  # some systems refuse to seek much further


class Damage(NamedTuple):
    """What is wrong with a zip."""

    is_incomplete: bool  # does it hold members that its index leaves out?
    members: set[zipfile.ZipInfo]  # those whose name or size cannot be trusted


def inspect(archive: zipfile.ZipFile) -> Damage:
    file = archive.fp
    assert file is not None
    ends, damaged = [0], set()
    for member in archive.filelist:
        if (end := _end_of(file, member)) is None:
            damaged.add(member)
        else:
            ends.append(end)
    listed = {member.header_offset for member in archive.filelist}
    unlisted = (_next_header(file, end) for end in ends if end not in listed)
    return Damage(any(at is not None and at not in listed for at in unlisted), damaged)


def first_name(path: Path) -> str:
    """Return the name of the first member, which even a zip that was cut short has."""
    try:
        with path.open("rb") as file:
            signature, _, _, length, _ = _HEADER.unpack(file.read(_HEADER.size).ljust(_HEADER.size))
            return file.read(length).decode(errors="replace") if signature == _SIGNATURE else ""
    except OSError:
        return ""


def _end_of(file: IO[bytes], member: zipfile.ZipInfo) -> int | None:
    """Return where the member's data ends, or None if its header and the index disagree."""
    if not 0 <= member.header_offset < _FURTHEST:
        return None
    file.seek(member.header_offset)
    header = file.read(_HEADER.size).ljust(_HEADER.size)
    signature, flags, size, name_length, extra_length = _HEADER.unpack(header)
    name = file.read(name_length)
    names = (name.decode("cp437"), name.decode(errors="replace"))
    if not flags & _SIZE_COMES_LATER and size != _SIZE_IS_ELSEWHERE:
        is_right_size = size == member.file_size
    else:
        is_ordinary = member.compress_type in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED)
        is_right_size = (
            not is_ordinary or member.file_size <= member.compress_size * _BEST_COMPRESSION
        )
    if signature != _SIGNATURE or member.orig_filename not in names or not is_right_size:
        return None
    return min(file.tell() + int(extra_length) + member.compress_size, _FURTHEST)


def _next_header(file: IO[bytes], end: int) -> int | None:
    file.seek(end)
    after = file.read(max(_TRAILER_LENGTHS) + len(_SIGNATURE))
    return next((end + at for at in _TRAILER_LENGTHS if after.startswith(_SIGNATURE, at)), None)
