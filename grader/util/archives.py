"""Make zip files, and list the grader's own code for copies that students get."""

from __future__ import annotations

import io
import zipfile
from collections.abc import Collection, Mapping
from pathlib import Path

from grader.util.files import contents

# These have hidden checks and answers, and the instructor may be using them.
_SECRET = ("bundled/", "authoring/starter/")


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


def public_code() -> dict[str, bytes]:
    """Return the running grader's files, without its course and the templates of `grade new`."""
    return {
        f"grader/{name}": data
        for name, data in contents(Path(__file__).parents[1])
        if not name.startswith(_SECRET) and not name.endswith(".pyc")
    }
