"""Pack the running kata-grader as a wheel, with no checkout, network or build backend."""

from __future__ import annotations

import base64
import hashlib
from importlib import metadata

import grader
from grader.util.archives import public_code, zipped
from grader.util.errors import GraderError

WHEEL_NAME = f"kata_grader-{grader.__version__}-py3-none-any.whl"
_INFO = f"kata_grader-{grader.__version__}.dist-info"
_WHEEL = b"Wheel-Version: 1.0\nGenerator: kata-grader\nRoot-Is-Purelib: true\nTag: py3-none-any\n"
_KEPT_HEADERS = ("Summary", "Requires-Python", "Requires-Dist", "Provides-Extra")


def build_wheel() -> bytes:
    files = public_code()
    files |= {f"{_INFO}/{name}": data for name, data in _dist_info().items()}
    rows = [f"{name},sha256={_hash(data)},{len(data)}\n" for name, data in files.items()]
    files[f"{_INFO}/RECORD"] = "".join([*rows, f"{_INFO}/RECORD,,\n"]).encode()
    return zipped(files)


def _dist_info() -> dict[str, bytes]:
    try:
        installed = metadata.distribution("kata-grader")
    except metadata.PackageNotFoundError:
        raise GraderError(
            "kata-grader is running without being installed, so it cannot tell what it depends "
            "on. Install it with pip, and try again."
        ) from None
    headers = ["Metadata-Version: 2.1", "Name: kata-grader", f"Version: {grader.__version__}"]
    for header in _KEPT_HEADERS:
        headers += [f"{header}: {value}" for value in installed.metadata.get_all(header, [])]
    copied = {name: installed.read_text(name) for name in ("entry_points.txt", "licenses/LICENSE")}
    return {
        "METADATA": "\n".join([*headers, ""]).encode(),
        "WHEEL": _WHEEL,
        **{name: text.encode() for name, text in copied.items() if text},
    }


def _hash(data: bytes) -> str:
    return base64.urlsafe_b64encode(hashlib.sha256(data).digest()).decode().rstrip("=")
