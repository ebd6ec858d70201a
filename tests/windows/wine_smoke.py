"""Try this checkout on a real Windows CPython, under Wine. pytest does not collect this file.

    python tests/windows/wine_smoke.py FOLDER

It needs x86-64 Linux with `wine`, `micromamba` and `pip`. The first run fills FOLDER with a Windows
Python and the libraries. Later runs only reinstall the checkout. The exit status is 1 on a failure.
"""

import json
import os
import shutil
import subprocess
import sys
import tempfile
import tomllib
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1]))

from hatchling.builders.wheel import WheelBuilder
from support import ROOT, checks_of, environment, make_course, write_files

VERSION = "3.12"
# Wine 8 answers with the caller's own CPU time, whichever process is asked about. Its list of
# processes has the right times, so this text is added to psutil, which then reads that list.
CPU_CLOCK_FIX = """
def _times_from_the_list(pid, ask=cext.proc_times):
    facts = dict(zip(pinfo_map, cext.proc_info(pid)))
    return facts["user_time"], facts["kernel_time"], ask(pid)[2]

cext.proc_times = _times_from_the_list
"""
ANSWER = """
    import time

    def right():
        print("→ é")
        return 1

    def spin():
        while True:
            pass

    def nap():
        time.sleep(1000)

    def crash():
        import faulthandler
        faulthandler._read_null()

    class Base:
        size = 1
"""
GUARDED = """
    import work

    def test_right():
        "An arrow → in a title"
        assert work.right() == 1

    def test_spin(): work.spin()
    def test_nap(): work.nap()
    def test_crash(): work.crash()
    def test_after_a_crash(): assert work.right() == 1
"""
DIRECT = """
    import pytest, work

    def test_subclass():
        class Child(work.Base): pass
        assert Child().size == 1

    def test_direct_spin(): work.spin()
    def test_direct_after_a_timeout(): assert work.right() == 1
    def test_direct_crash(): work.crash()

    @pytest.mark.cpu_seconds(60)
    @pytest.mark.timeout(1)
    def test_direct_marker(): work.nap()
"""
SMALL = {
    "README.md": "# A task",
    "work.py": "def f(): pass",
    "test_it.py": "import work\ndef test_it(): assert work.f() == 1",
}


class Windows:
    """A Wine prefix with Python and a virtual environment on its drive C."""

    def __init__(self, folder):
        self.drive = folder / "prefix/drive_c"
        self.site = self.drive / "venv/Lib/site-packages"
        self._folder = folder
        self._variables = environment(
            WINEPREFIX=str(folder / "prefix"),
            WINEDEBUG="-all",
            WINEDLLOVERRIDES="mscoree,mshtml,winedbg.exe=",  # these would open a window
            LC_ALL="C.UTF-8",
            TMPDIR="/tmp",  # Wine reads this as a Unix path, and Python as C:\tmp
        )
        self._variables.pop("PYTHONDONTWRITEBYTECODE", None)

    def start(self, *command):
        # Python under Wine cannot write to a Unix file, so its output always goes to a pipe.
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        return subprocess.Popen(["wine", *command], env=self._variables, cwd=self.drive, **pipes)

    def start_grade(self, *args):
        return self.start(r"C:\venv\Scripts\python.exe", "-m", "grader", *args)

    def grade(self, *args):
        output, errors = self.start_grade(*args).communicate(timeout=900)
        assert output, errors.decode(errors="replace")
        return output

    def set_up(self):
        if not self.site.exists():
            self._install_python()
        needs = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["dependencies"]
        # pip reads the markers as Linux would, so Windows' own choices are made here.
        needs = ["colorama", *(need for need in needs if "linux" not in need)]
        installed = self._folder / "libraries.json"
        if not installed.exists() or json.loads(installed.read_text()) != needs:
            target = ["--target", self.site, "--platform=win_amd64", f"--python-version={VERSION}"]
            run("pip", "install", "-qU", "--no-compile", "--only-binary=:all:", *target, *needs)
            with open(self.site / "psutil/_pswindows.py", "a") as module:
                module.write(CPU_CLOCK_FIX)
            installed.write_text(json.dumps(needs))
        shutil.rmtree(self.site / "grader", ignore_errors=True)
        with tempfile.TemporaryDirectory() as out:
            [wheel] = WheelBuilder(str(ROOT)).build(directory=out, versions=["standard"])
            shutil.unpack_archive(wheel, self.site, "zip")

    def _install_python(self):
        python = self.drive / "Python"
        self.drive.parent.mkdir(parents=True, exist_ok=True)
        quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        run("wine", "winecfg", "-v", "win10", env=self._variables, **quiet)
        run(
            *("micromamba", "create", "-qy", "-r", self._folder / "downloads", "-p", python),
            *("--platform=win-64", "--override-channels", "-c", "conda-forge", f"python={VERSION}"),
            env=os.environ | {"CONDA_OVERRIDE_WIN": "10"},
        )
        shutil.rmtree(python / "lib", ignore_errors=True)  # Wine would mistake it for Lib
        for library in python.glob("Library/bin/*.dll"):
            shutil.copy(library, python / "DLLs")  # conda would put their folder on the PATH
        (python / "DLLs/_wmi.pyd").unlink()  # it calls a function that Wine 8 lacks
        self.start(r"C:\Python\python.exe", "-m", "venv", "--without-pip", r"C:\venv").communicate()


def run(*command, **options):
    subprocess.run(list(map(str, command)), check=True, **options)


def findings(windows):
    """Yield what must be true, what was seen, and what was expected."""
    for name in ("tmp", "course", "small", "work"):
        shutil.rmtree(windows.drive / name, ignore_errors=True)
        (windows.drive / name).mkdir()
    files = {"test_guarded.py": GUARDED, "test_direct.py": DIRECT}
    settings = 'direct = ["test_direct.py"]\n[limits]\ncpu_seconds = 1'
    course = make_course(windows.drive / "course", files, settings)
    write_files(course, {"solutions/task/work.py": ANSWER})
    write_files(windows.drive / "work", {"work.py": ANSWER})

    text = windows.grade("run", "--course=course", "--submission=work", "--report=json:work/r.json")
    checks = checks_of(json.loads((windows.drive / "work/r.json").read_bytes()))
    yield "piped output is UTF-8", "→".encode() in text, True
    for name in ("right", "after_a_crash", "subclass", "direct_after_a_timeout"):
        yield f"test_{name} passes", checks[f"test_{name}"]["status"], "passed"
    yield "test_subclass is direct", checks["test_subclass"]["direct"], True
    for name, words in (
        ("spin", ("CPU time", "in spin")),
        ("direct_spin", ("CPU time", "in spin")),
        ("nap", ("slept", "in nap")),
        ("crash", ("crashed Python", "in crash")),
        ("direct_crash", ("crashed Python", "in crash")),
        ("direct_marker", ("1 s by the clock", "in nap")),
    ):
        message = checks[f"test_{name}"]["message"]
        for word in words:
            yield f"test_{name} says {word!r}", word if word in message else message, word

    solutions = r"C:\venv\Lib\site-packages\grader\bundled\solutions"
    report = json.loads(windows.grade("run", "ttt-board", "--submission", solutions, "--json"))
    yield "a bundled reference answer gets a full score", report["score"], report["max_score"]

    small = make_course(windows.drive / "small", SMALL)
    write_files(small, {"solutions/task/work.py": "def f(): return 1"})
    with windows.start_grade("verify", "--course=small") as process:  # it stops hosts early
        output = b"".join(process.communicate())
        yield "a small course is verified", process.returncode and output, 0

    with windows.start_grade("list") as process:
        process.stdout.close()
        yield "a closed output pipe is no error", (process.wait(), process.stderr.read()), (0, b"")
    yield "no temporary folder is left", os.listdir(windows.drive / "tmp"), []


def main():
    if len(sys.argv) != 2:
        return __doc__
    if missing := [name for name in ("wine", "micromamba", "pip") if not shutil.which(name)]:
        return f"Install {' and '.join(missing)} first."
    windows = Windows(Path(sys.argv[1]).resolve())
    windows.set_up()
    failures = 0
    for claim, seen, expected in findings(windows):
        print(f"ok      {claim}" if seen == expected else f"FAILED  {claim}: {seen!r}", flush=True)
        failures += seen != expected
    return int(failures > 0)


if __name__ == "__main__":
    sys.exit(main())
