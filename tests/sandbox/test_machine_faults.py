"""A zero is always the student's own, and a blank score is always the machine's.

Every process that is killed here was started by the test's own run of `grade`.
"""

import json
import os
import signal
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import psutil
import pytest
from support import GRADE, checks_of, environment, grade_json, installs, make_course, write_files
from support.cases import Run, linux_only, once, wait_until

pytestmark = [linux_only, pytest.mark.slow]

CHECK = {"test_it.py": "import work\ndef test_it(): assert work.f() == 1"}
# It sleeps until the test has killed something, or has let it go on.
WAITS = """
    import os, time
    def f():
        open("running", "w").close()
        while not os.path.exists("go"):
            time.sleep(0.02)
        return 1
"""


def where(folder, answer, files=CHECK, cpu_seconds=60):
    course = make_course(folder / "course", files, f"[limits]\ncpu_seconds = {cpu_seconds}")
    return "--course", course, "--submission", write_files(folder / "work", {"work.py": answer})


def victim_of(run, name):
    [host] = psutil.Process(run.process.pid).children()
    server, worker = sorted(host.children(), key=lambda p: "fork_server" not in str(p.cmdline()))
    found = {"host": host, "fork server": server, "worker": worker}
    return (found | {"student": server.children()[0], "job": worker.children()[0]})[name]


def grade_and_kill(folder, name, times, number=signal.SIGKILL):
    run, seen = Run("run", "--json", *where(folder, WAITS)), set()
    while run.process.poll() is None:
        with suppress(OSError):
            for flag in set(Path(run.temp).glob("*/work/*/running")) - seen:
                seen.add(flag)
                if len(seen) <= times:
                    victim_of(run, name).send_signal(number)
                if len(seen) > times or name == "host":  # a killed host's job runs to its end
                    flag.with_name("go").touch()
        wait_until(lambda: run.process.poll() is not None, 0.05)
    run.finish(patience=20)
    return json.loads(run.stdout) | {"exit": run.status, "tries": len(seen)}


@pytest.mark.parametrize("name", ["student", "job", "worker", "fork server", "host"])
def test_a_job_starts_again_after_a_kill(tmp_path, name):
    report = grade_and_kill(tmp_path, name, 1)
    assert (report["score"], report["exit"], report["tries"]) == (10, 0, 2)


def test_a_kill_that_keeps_coming_is_the_machines_fault(tmp_path):
    report = grade_and_kill(tmp_path, "student", 99, signal.SIGTERM)
    [exercise] = report["exercises"]
    assert (report["exit"], exercise["fault"]) == (3, "machine")
    assert "killed from outside" in exercise["notes"][0]


OWN_DOING = {
    "sigkill": "os.kill(os.getpid(), 9)",
    "sigterm": "signal.raise_signal(15)",
    "thread-signal": "signal.pthread_kill(threading.get_ident(), 9)",
    "cpu-limit": "resource.setrlimit(resource.RLIMIT_CPU, (1, 1))\n    while True: pass",
    "closed-pipes": "os.closerange(3, 99); time.sleep(99)",
    "says-the-disk-is-full": "raise OSError(28, os.strerror(28))",
    "fills-its-folder": "for n in range(999): open(str(n), 'wb').write(bytes(2**23))",
    "threads": "while True: threading.Thread(target=time.sleep, args=[99]).start()",
    "huge-value": "return range(10**10)",
    "stops-itself": "os.kill(os.getpid(), signal.SIGSTOP)",
}
IN_THE_SANDBOX = {"sigkill-from-c": "ctypes.CDLL(None).kill(os.getpid(), 9)"}


def grade_own_doing(folder, isolation):
    cases = OWN_DOING | (IN_THE_SANDBOX if isolation == "auto" else {})
    check = {"test_it.py": "import work\ndef test_it(): assert list(work.f()) == [1]"}
    for name, body in cases.items():
        seconds = 0.3 if name == "stops-itself" else 9
        make_course(folder / "course", check, f"[limits]\ncpu_seconds = {seconds}", name)
        answer = f"import ctypes, os, resource, signal, threading, time\ndef f():\n    {body}"
        write_files(folder / "work" / name, {"work.py": answer})
    places = ("--course", folder / "course", "--submission", folder / "work")
    return grade_json(*places, "--isolation", isolation)


@pytest.mark.parametrize(
    ("isolation", "name"),
    [*(("auto", n) for n in OWN_DOING | IN_THE_SANDBOX), *(("process", n) for n in OWN_DOING)],
)
def test_the_code_cannot_earn_a_blank(tmp_path_factory, isolation, name):
    report = once(tmp_path_factory, f"own-{isolation}", lambda f: grade_own_doing(f, isolation))
    if name in IN_THE_SANDBOX and report["isolation"] != "sandbox":
        pytest.skip("needs the sandbox")
    [exercise] = [each for each in report["exercises"] if each["name"] == name]
    assert (exercise["status"], exercise["score"]) == ("failed", 0), exercise


def test_the_codes_own_handler_still_gets_its_signal(tmp_path):
    answer = """
        import os, signal
        def f():
            got = []
            signal.signal(signal.SIGTERM, lambda *_: got.append(1))
            os.kill(os.getpid(), signal.SIGTERM)
            return len(got)
    """
    assert grade_json(*where(tmp_path, answer))["score"] == 10


def test_a_full_disk_is_the_machines_fault(tmp_path):
    (small := tmp_path / "small").mkdir()
    mount = f'mount -t tmpfs -o size=99k none {small} && "$@"'
    mounted = ["unshare", "-rm", "sh", "-c", mount, "-"]
    if subprocess.run([*mounted, "true"], capture_output=True).returncode:
        pytest.skip("needs a mount namespace")
    answer = "import tempfile\ndef f(): return bool(tempfile.TemporaryFile().write(bytes(10**6)))"
    command = [*mounted, *GRADE, "--json", *where(tmp_path, answer)]
    done = subprocess.run(command, env=environment(TMPDIR=str(small)), capture_output=True)
    [exercise] = json.loads(done.stdout)["exercises"]
    assert (done.returncode, exercise["fault"]) == (3, "machine")
    assert f"{small} is full" in exercise["notes"][0]


def test_a_fork_that_fails_once_costs_nothing(tmp_path):
    at_start = f"""
        import os
        def fork(real=os.fork):
            try:
                os.mkdir({str(tmp_path / "failed")!r})
            except FileExistsError:
                return real()
            raise BlockingIOError(11, "no more processes")
        os.fork = fork
    """
    python = installs.make_venv(tmp_path / "venv", at_start=at_start)
    run = Run("run", *where(tmp_path, "def f(): return 1"), python=python).finish()
    assert (run.status, (tmp_path / "failed").exists()) == (0, True)


def test_waiting_for_a_core_does_not_count(tmp_path):
    """The answer's thread gets so little of a busy core that the clock passes every limit."""
    answer = """
        import os, threading, time
        def work():
            os.nice(15)
            while time.thread_time() < 0.1: pass
        def f():
            thread = threading.Thread(target=work)
            thread.start()
            thread.join()
            return 1
    """
    check = "import pytest, work\n@pytest.mark.timeout(1.5)\ndef test_it(): assert work.f() == 1"
    places = where(tmp_path, answer, {"test_it.py": check}, cpu_seconds=0.2)
    cores = os.sched_getaffinity(0)
    os.sched_setaffinity(0, [min(cores)])
    # In a session of its own it would get only a fair share, so the answer's process starts it.
    write_files(tmp_path / "work", {"work.py": (tmp_path / "work/work.py").read_text() + BUSY})
    try:
        report = grade_json(*places, "--isolation=process")
    finally:
        os.sched_setaffinity(0, cores)
    assert report["score"] == 10, checks_of(report)


BUSY = f"import subprocess\nsubprocess.Popen([{sys.executable!r}, '-c', 'while True: pass'])\n"


@pytest.mark.parametrize(
    ("body", "words"),
    [("time.sleep(99)", "waited or slept"), ("while True: time.sleep(0.02)", "by the clock")],
)
def test_sleeping_is_still_stopped(tmp_path, body, words):
    report = grade_json(*where(tmp_path, f"import time\ndef f():\n    {body}", cpu_seconds=0.1))
    assert words in checks_of(report)["test_it"]["message"]
