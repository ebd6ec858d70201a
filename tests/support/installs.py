"""Other installations of the grader, made without the network from what is installed here."""

import os
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

from support import ROOT, write_files

ORDINARY = {"user": 65534, "group": 65534, "extra_groups": []}  # options for Popen
SITE = f"lib/python{sys.version_info.major}.{sys.version_info.minor}/site-packages"

# What macOS or Windows lacks, and more.
NO_UNIX = """
    import os, signal, sys
    for name in "fork forkpty setsid setpgid killpg sched_getaffinity".split():
        delattr(os, name)
    for name in "SIGKILL SIGALRM SIGPROF SIGUSR1 SIGHUP alarm setitimer pthread_kill".split():
        delattr(signal, name)
    for name in "resource fcntl termios pyseccomp py_landlock".split():
        sys.modules[name] = None
"""
# psutil stands for its own macOS and Windows versions, so it keeps what it needs on Linux.
PSUTIL_FIRST = "    import psutil\n    psutil.Process.kill = lambda self: self.send_signal(9)\n"


def make_venv(folder, python=sys.executable, editable=ROOT, at_start=None):
    """Make an environment that borrows this one's libraries; return its Python."""
    subprocess.run([python, "-m", "venv", "--without-pip", folder], check=True)
    libraries = [path for path in sys.path if path.endswith("-packages")]
    lines = [*libraries, *([str(editable)] if editable else [])]
    write_files(folder / SITE, {"borrowed.pth": "\n".join(lines)})
    if at_start:  # not as sitecustomize, which Debian's Python has already
        write_files(folder / SITE, {"at_start.py": at_start, "then.pth": "import at_start"})
    return folder / "bin/python"


def python_without_unix(folder):
    return make_venv(folder, at_start=PSUTIL_FIRST + NO_UNIX)


def install_wheel(folder, python):
    from hatchling.builders.wheel import WheelBuilder

    installed = make_venv(folder, python, editable=None)
    [wheel] = WheelBuilder(str(ROOT)).build(directory=str(folder), versions=["standard"])
    with zipfile.ZipFile(wheel) as archive:
        archive.extractall(folder / SITE)
    return installed


def install_editable(folder, python):
    """Install a copy of the checkout, since an ordinary user may not be able to read this one."""
    for part in ("grader", "exercises", "solutions"):
        shutil.copytree(ROOT / part, folder / "checkout" / part)
    return make_venv(folder, python, editable=folder / "checkout")


def python_for_everybody():
    """Find a Python of this version that an ordinary user can run with these libraries."""
    if os.geteuid():
        return sys.executable
    libraries = [path for path in sys.path if path.endswith("-packages")]
    probe = f"import sys; sys.path += {libraries!r}; import venv, msgspec, pytest"
    for python in (sys.executable, Path("/usr/bin", SITE.split("/")[1])):
        try:
            subprocess.run([python, "-c", probe], check=True, capture_output=True, **ORDINARY)
        except (OSError, subprocess.CalledProcessError):
            continue
        return python
    return None
