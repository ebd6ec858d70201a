"""Start a trusted process. The one that runs checks is slow to load, so `grade` starts it first.

This module imports next to nothing for that reason.
"""

from __future__ import annotations

import atexit
import os
import subprocess
import sys

from grader.util.system import PACKAGE_PARENT, detached

HOST = "grader.check_process.host"

_PROGRAM = (
    "import sys; sys.path.insert(0, sys.argv.pop()); import grader; sys.path.pop(0); "
    "from {module} import main; main()"
)
# Each of these could change a verdict, or would hand the secret to whatever a check starts.
_DROPPED = ("PYTEST_", "HYPOTHESIS_", "GRADER_SECRET", "PYTHONOPTIMIZE", "PYTHONWARNINGS")
_ADDED = {"PYTHONHASHSEED": "0", "PYTHONUTF8": "1", "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}

_waiting: list[subprocess.Popen[bytes]] = []


def start_early() -> None:
    _waiting.append(_start(HOST))
    atexit.register(_discard)


def start(module: str) -> subprocess.Popen[bytes]:
    """Return the one that was started early, or else a new one."""
    try:
        return _waiting.pop() if module == HOST else _start(module)
    except IndexError:
        return _start(module)


def _start(module: str) -> subprocess.Popen[bytes]:
    kept = {k: v for k, v in os.environ.items() if not k.startswith(_DROPPED) and k != "CI"}
    return subprocess.Popen(
        [sys.executable, "-P", "-c", _PROGRAM.format(module=module), PACKAGE_PARENT],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        env=kept | _ADDED,
        **detached(),
    )


def _discard() -> None:
    for process in _waiting:  # it has made nothing yet
        process.kill()
        process.communicate()
