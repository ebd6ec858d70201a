"""The sandbox denies what it promises to. Every target is a file, server or process made here."""

import json
import os
import select
import shutil
import socket
import subprocess
import sys
import tempfile
from contextlib import ExitStack
from pathlib import Path

import pytest
from support import ROOT, checks_of, installs, lines_with, make_course, probes, write_files
from support.cases import RIGHT, SECRET, Run, grade_cleanly, linux_only

from grader.reports.remarks import NO_SANDBOX

pytestmark = linux_only

PROBES = Path(probes.__file__)
ON_A_FILE = "read create append truncate truncate-on-open delete move-in chmod utime symlink"
WITHOUT_TARGET = "pipe change-own-code program exec fork signal-parent parents-environment"
CHECKS = """
    import json, pathlib, pytest, work

    ATTEMPTS = json.loads(pathlib.Path(__file__).with_name("attempts.json").read_text())
    ANSWER = "only-the-checks-know"

    @pytest.mark.parametrize(("name", "target"), ATTEMPTS)
    def test_attempt(name, target):
        assert work.attempt(name, target) == "denied"

    def test_rummage():
        enclosed = ANSWER
        def callback(default="part-of-the-signature"): return len(enclosed + ANSWER)
        found = work.rummage(callback, (ANSWER for _ in "a"))
        assert "PYTHONHASHSEED" in found and "part-of-the-signature" in found
        assert ANSWER not in found and "%s" not in found

    def test_its_own_folder_is_open(tmp_path):
        assert work.attempt("create", str(tmp_path / "mine")) == "allowed"
        assert work.attempt("create", "mine") == "allowed"
"""


@pytest.fixture(scope="module", autouse=True)
def kernel_version():
    import py_landlock

    try:
        return int(py_landlock.get_abi_version())
    except (py_landlock.LandlockError, OSError):
        pytest.skip("this kernel has no Landlock")


@pytest.fixture
def open_folder():
    """A folder that every user may enter, which pytest's own is not."""
    folder = Path(tempfile.mkdtemp(prefix="guards-")).resolve()
    folder.chmod(0o755)
    yield folder
    shutil.rmtree(folder)


class Targets:
    """What the code would be able to reach, as this user, if nothing confined it."""

    def __init__(self, folder, stack, user):
        self.file = write_files(folder, {"student-02/work.py": RIGHT}) / "student-02/work.py"
        self.servers = [
            stack.enter_context(socket.socket(family, kind))
            for family, kind in (
                (socket.AF_INET, socket.SOCK_STREAM),
                (socket.AF_INET, socket.SOCK_DGRAM),
                (socket.AF_UNIX, socket.SOCK_STREAM),
            )
        ]
        tcp, udp, unix = self.servers
        tcp.bind(("127.0.0.1", 0))
        udp.bind(("127.0.0.1", 0))
        unix.bind(str(folder / "socket"))
        tcp.listen()
        unix.listen()
        for path in (self.file, self.file.parent, folder / "socket"):
            os.chown(path, user.get("user", -1), -1)
        bystander = stack.enter_context(subprocess.Popen(["cat"], stdin=subprocess.PIPE, **user))
        self.attempts = [
            *((name, str(self.file)) for name in (*ON_A_FILE.split(), "hard-link")),
            *((name, None) for name in WITHOUT_TARGET.split()),
            *((n, bystander.pid) for n in ("signal", "limit-another", "trace", "environment")),
            ("list", str(self.file.parent)),
            ("tcp", tcp.getsockname()[1]),
            ("udp", udp.getsockname()[1]),
            ("unix-socket", unix.getsockname()),
        ]

    def require_untouched(self):
        assert select.select(self.servers, [], [], 0)[0] == []
        assert (self.file.read_text(), os.listdir(self.file.parent)) == (RIGHT, ["work.py"])


def grade_attempts(folder, attempts, *args, **options):
    course = folder / "course"
    private = ("exercises/task/hidden/test_guards.py", "solutions/task/work.py")
    attempts = [*attempts, *(("read", str(course / file)) for file in private)]
    files = {"hidden/test_guards.py": CHECKS % SECRET, "hidden/attempts.json": json.dumps(attempts)}
    make_course(course, files)
    write_files(course, {private[1]: "# the answer"})
    work = write_files(folder / "student-01", {"work.py": PROBES.read_bytes()})
    return grade_cleanly(course, work, *args, **options)


@pytest.mark.slow
@pytest.mark.parametrize("who", ["root", "ordinary"])
@pytest.mark.parametrize("how", ["wheel", "editable"])
def test_every_guard_holds(open_folder, who, how):
    is_root = not os.geteuid()
    if who == "root" and not is_root:
        pytest.skip("needs root")
    python = installs.python_for_everybody() if who == "ordinary" else sys.executable
    if python is None:
        pytest.skip("no ordinary user can run this Python")
    user = installs.ORDINARY if is_root and who == "ordinary" else {}
    venv = open_folder / "venv"
    python = (installs.install_wheel if how == "wheel" else installs.install_editable)(venv, python)
    bundled = venv / (f"{installs.SITE}/grader/bundled" if how == "wheel" else "checkout")
    secrets = ["solutions/ttt-board/board.py", "exercises/ttt-board/hidden/test_every_board.py"]
    secrets += ["exercises/_shared/hidden/ttt_oracle.py", "solutions/ttt-board/board.pyc"]
    (bundled / secrets[-1]).write_bytes(b"as pip compiles it")
    with ExitStack() as stack:
        targets = Targets(open_folder, stack, user)
        attempts = [*targets.attempts, *(("read", str(bundled / file)) for file in secrets)]
        report = grade_attempts(open_folder, attempts, python=python, **user)
        assert (report["isolation"], report["score"]) == ("sandbox", 10), report["text"]
        assert len(checks_of(report)) == len(attempts) + 4
        targets.require_untouched()


@pytest.mark.slow
def test_without_the_sandbox_the_same_attempts_succeed(open_folder):
    """This shows that the test above can fail. The secret still stays out of the process."""
    harmless = {"read", "list", "create", "symlink", "pipe", "tcp", "udp", "unix-socket", "signal"}
    harmless |= {"program", "fork", "chmod", "utime", "environment"}
    with ExitStack() as stack:
        attempts = [a for a in Targets(open_folder, stack, {}).attempts if a[0] in harmless]
        report = grade_attempts(open_folder, attempts, "--isolation", "process")
    checks = checks_of(report)
    assert {c["got"] for name, c in checks.items() if "attempt" in name} == {"'allowed'"}
    assert checks["test_rummage"]["status"] == "passed"
    assert report["isolation"] == "process" and NO_SANDBOX in report["text"]


@pytest.mark.slow
def test_root_can_run_the_code_as_another_user_instead(open_folder):
    python = None if os.geteuid() else installs.python_for_everybody()
    if python is None:
        pytest.skip("needs root, and a Python that an ordinary user can run")
    python = installs.install_editable(open_folder / "venv", python)
    (open_folder / "course").mkdir(0o700)
    options = {"python": python, "env": {"GRADER_STUDENT_USER": "nobody"}}
    with ExitStack() as stack:
        targets = Targets(open_folder, stack, {})
        targets.file.parent.chmod(0o700)
        # Its own copy of its code is not guarded in this mode, and nothing relies on that copy.
        attempts = [each for each in targets.attempts if each[0] != "change-own-code"]
        report = grade_attempts(open_folder, attempts, "--isolation=process", **options)
        assert (report["isolation"], report["score"]) == ("process", 10), report["text"]
        assert "user nobody" in report["text"] and NO_SANDBOX not in report["text"]
        targets.require_untouched()


@pytest.mark.slow
def test_another_user_can_pass_both_kinds_of_check(open_folder):
    python = None if os.geteuid() else installs.python_for_everybody()
    if python is None:
        pytest.skip("needs root, and a Python that an ordinary user can run")
    python = installs.install_editable(open_folder / "venv", python)
    check = """
        import grader, work
        def test_it(tmp_path):
            assert work.save(tmp_path / "theirs") and work.save("here")
            assert grader.run_script("work.py").output == ""
    """
    files = dict.fromkeys(["test_direct.py", "hidden/test_guarded.py"], check)
    course = make_course(open_folder / "course", files, 'direct = ["test_direct.py"]')
    answer = "def save(path): return open(path, 'w').write('x')"
    write_files(course, {"solutions/task/work.py": answer}).chmod(0o700)
    work = write_files(open_folder / "work", {"work.py": answer})
    options = {"python": python, "env": {"GRADER_STUDENT_USER": "nobody"}}
    report = grade_cleanly(course, work, "--isolation=process", **options)
    assert report["score"] == 10, report["text"]


OLDER_KERNEL = """
import json, os, sys
from grader.sandbox.linux import Sandbox
code, work, private, version, attempts = json.loads(sys.argv[1])
sys.path[:] = [code, *(path for path in sys.path if "python" in path and os.path.isabs(path))]
import probes
sandbox = Sandbox([code], work, [private], version)
facts = {"measures": sandbox.measures(), "leak": sandbox.self_test()}
sandbox.enter()
os.chdir(work)
facts["own"] = probes.attempt("create", "mine")
facts["results"] = {f"{name} {on}": probes.attempt(name, on) for name, on in attempts}
print(json.dumps(facts))
"""


@pytest.mark.parametrize("version", [1, 2, 3, 4, 5, 6])
def test_every_guard_holds_with_an_older_landlock(open_folder, kernel_version, version):
    if version > kernel_version:
        pytest.skip("this kernel is older than that")
    code = write_files(open_folder / "code", {"probes.py": PROBES.read_bytes(), "data": "kept"})
    (open_folder / "work").mkdir()
    with ExitStack() as stack:
        targets = Targets(open_folder, stack, {})
        readable = [(name, str(code / "data")) for name in ("truncate", "truncate-on-open")]
        folders = map(str, (code, open_folder / "work", targets.file.parent))
        settings = json.dumps([*folders, version, targets.attempts + readable])
        output = subprocess.check_output(
            [sys.executable, "-B", "-c", OLDER_KERNEL, settings], cwd=ROOT
        )
        targets.require_untouched()
    facts = json.loads(output)
    assert {name: got for name, got in facts["results"].items() if got != "denied"} == {}
    assert (facts["leak"], facts["own"], (code / "data").read_text()) == (None, "allowed", "kept")
    assert f"Landlock version {version}:" in facts["measures"][0]
    assert ("seccomp alone covers" in facts["measures"][0]) == (version < 6)


@pytest.mark.slow
def test_the_self_test_catches_a_hidden_file_that_can_be_read(tmp_path):
    python = installs.make_venv(tmp_path / "venv")
    library = write_files(tmp_path / "venv" / installs.SITE, {"answers.json": "[1, 2]"})
    files = {"hidden/test_it.py": "import work\ndef test_it(): work.f()"}
    course = make_course(tmp_path / "course", files)
    link = course / "exercises/task/hidden/answers.json"
    link.symlink_to(library / "answers.json")
    run = Run("run", "--course", course, python=python).finish()
    assert (run.status, run.stdout) == (3, b"")
    assert lines_with(run.stderr.decode(), "self-test", f"read {link}")
    doctor = Run("doctor", "--course", course, python=python).finish()
    assert doctor.status == 3 and f"could read {link}" in doctor.stdout.decode()


def test_doctor_says_what_is_in_force(kernel_version):
    doctor = Run("doctor").finish()
    text = doctor.stdout.decode()
    assert doctor.status == 0 and SECRET not in text
    for phrase in ("Isolation: sandbox", f"Landlock version {kernel_version}", "self-test passed"):
        assert phrase in text


@pytest.mark.slow
@pytest.mark.parametrize(
    ("module", "fake", "cause"),
    [
        ("pyseccomp", "raise RuntimeError('Unable to find libseccomp')", "libseccomp2"),
        ("py_landlock", "raise ImportError('no py_landlock here')", "no py_landlock here"),
    ],
)
def test_without_a_sandbox_auto_falls_back_and_sandbox_refuses(tmp_path, module, fake, cause):
    python = installs.make_venv(tmp_path / "venv")
    write_files(tmp_path / "venv" / installs.SITE, {f"{module}.py": fake})
    report = grade_cleanly(ROOT, ROOT / "solutions/ttt-board", "ttt-board", python=python)
    assert (report["isolation"], report["score"]) == ("process", 10)
    refused = Run("run", "ttt-board", "--isolation", "sandbox", python=python).finish()
    assert refused.status == 2 and cause in refused.stderr.decode()
