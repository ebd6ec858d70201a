"""Start a trusted process. A host is slow to load, so `grade` starts one before anything else.

For that reason, this module imports as little as possible.
"""

from __future__ import annotations

import atexit
import os
import subprocess
import sys

from grader.util.system import PACKAGE_PARENT, all_cores, detached

HOST = "grader.running.trusted.host"

# Imports leave no garbage, so collecting it meanwhile would waste time.
_PROGRAM = (
    "import gc, sys; gc.disable(); "
    "sys.path.insert(0, sys.argv.pop()); import grader; sys.path.pop(0); "
    "from {module} import main; gc.freeze(); gc.enable(); main()"
)
# Each of these could change a score, or would give the secret to programs that a check starts.
_REMOVED_VARIABLES = ("PYTEST_", "HYPOTHESIS_", "GRADER_SECRET", "PYTHONOPTIMIZE", "PYTHONWARNINGS")
_ADDED_VARIABLES = {"PYTHONHASHSEED": "0", "PYTHONUTF8": "1", "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}

_waiting: list[subprocess.Popen[bytes]] = []


def start_early(*, for_a_class: bool = False) -> None:
    _waiting.extend(_start(HOST) for _ in range(min(all_cores(), 2) if for_a_class else 1))
    atexit.register(_discard)


def start(module: str) -> subprocess.Popen[bytes]:
    """Return a process that runs `module`. A host that was started early is used first."""
    try:
        return _waiting.pop() if module == HOST else _start(module)
    except IndexError:
        return _start(module)


def _start(module: str) -> subprocess.Popen[bytes]:
    kept = {
        k: v for k, v in os.environ.items() if not k.startswith(_REMOVED_VARIABLES) and k != "CI"
    }
    return subprocess.Popen(
        [sys.executable, "-P", "-c", _PROGRAM.format(module=module), PACKAGE_PARENT],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        env=kept | _ADDED_VARIABLES,
        **detached(),
    )


def _discard() -> None:
    for process in _waiting:  # it has no files to clean up yet
        process.kill()
        process.communicate()
