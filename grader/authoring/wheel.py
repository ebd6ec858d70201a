"""Pack the running kata-grader as a wheel, with no checkout, network or build backend.

The wheel contains no course. The bundled course and the templates of `grade new` have hidden checks
and answers, and the instructor may be using those.
"""

from __future__ import annotations

import base64
import hashlib
import io
import zipfile
from collections.abc import Collection, Mapping
from importlib import metadata
from pathlib import Path

import grader
from grader.authoring.new import STARTER
from grader.util.errors import GraderError
from grader.util.files import contents

WHEEL_NAME = f"kata_grader-{grader.__version__}-py3-none-any.whl"
_INFO = f"kata_grader-{grader.__version__}.dist-info"
_WHEEL = b"Wheel-Version: 1.0\nGenerator: kata-grader\nRoot-Is-Purelib: true\nTag: py3-none-any\n"
_KEPT_HEADERS = ("Summary", "Requires-Python", "Requires-Dist", "Provides-Extra")


def build_wheel() -> bytes:
    package = Path(grader.__file__).parent
    left_out = ("bundled/", f"{STARTER.relative_to(package).as_posix()}/")
    files = {
        f"grader/{name}": data
        for name, data in contents(package)
        if not name.startswith(left_out) and not name.endswith(".pyc")
    }
    files |= {f"{_INFO}/{name}": data for name, data in _dist_info().items()}
    rows = [f"{name},sha256={_hash(data)},{len(data)}\n" for name, data in files.items()]
    files[f"{_INFO}/RECORD"] = "".join([*rows, f"{_INFO}/RECORD,,\n"]).encode()
    return zipped(files)


def zipped(files: Mapping[str, bytes], executable: Collection[str] = ()) -> bytes:
    """Return a zip. The same files give the same bytes, so a second run changes nothing."""
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for name, data in files.items():
            entry = zipfile.ZipInfo(name)
            entry.create_system = 3  # Unix, even on Windows, or the mode would be ignored
            entry.external_attr = (0o100755 if name in executable else 0o100644) << 16
            archive.writestr(entry, data, zipfile.ZIP_DEFLATED)
    return packed.getvalue()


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
