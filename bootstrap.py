"""Set up .venv in this folder if need be, then grade or test with it. It needs only Python 3.11+.

python3 bootstrap.py grade [ARGUMENTS]   run `grade` (by default: --submission solutions)
python3 bootstrap.py test [ARGUMENTS]    run all the project's tests
python3 bootstrap.py quick [ARGUMENTS]   run the quick tests, in under a minute
"""

import os
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
ENVIRONMENT = ROOT / ".venv"
PYTHON = ENVIRONMENT / ("Scripts/python.exe" if os.name == "nt" else "bin/python")

ON_ALL_CORES = ["-q", "-n", "auto", "--dist", "worksteal"]
# For each job: what to install, what to run, and its arguments when none are given.
JOBS = {
    "grade": (".", ["-m", "grader"], ["--submission", "solutions"]),
    "test": (".[test]", ["-m", "pytest"], ON_ALL_CORES),
    "quick": (".[test]", ["-m", "pytest", "-m", "not slow"], ON_ALL_CORES),
}


def install(job: str, requirement: str) -> None:
    stamp, wanted = ENVIRONMENT / f"installed-for-{job}", (ROOT / "pyproject.toml").read_bytes()
    if stamp.is_file() and stamp.read_bytes() == wanted:
        return
    print(f"Installing into {ENVIRONMENT} ...", file=sys.stderr)
    if not PYTHON.is_file():
        venv.create(ENVIRONMENT, with_pip=True, symlinks=os.name != "nt")
    pip = [str(PYTHON), "-m", "pip", "install", "--quiet", "--disable-pip-version-check"]
    if subprocess.run([*pip, "--editable", requirement], cwd=ROOT).returncode:
        sys.exit("The installation failed. Check the network, and run this again.")
    stamp.write_bytes(wanted)


def main() -> int:
    if sys.version_info < (3, 11):  # noqa: UP036 (this runs before anything has checked)
        sys.exit("kata-grader needs Python 3.11 or later.")
    job, *arguments = sys.argv[1:] or [""]
    if job not in JOBS:
        sys.exit(__doc__)
    requirement, program, usual = JOBS[job]
    install(job, requirement)
    return subprocess.run([PYTHON, *program, *(arguments or usual)], cwd=ROOT).returncode


if __name__ == "__main__":
    sys.exit(main())
