"""A process that is already started, and forks a student's process on request (Linux only).

It is a new interpreter, so it holds no check and no secret. Each child has a control socket: when
the other end closes, for whatever reason, the child and all that it started are killed. A message
on that socket is the number of a signal to send them.
"""

from __future__ import annotations

import ctypes
import errno
import gc
import json
import os
import select
import signal
import site
import socket
from contextlib import suppress
from importlib import import_module
from typing import TYPE_CHECKING, NoReturn

from grader.sandbox import PR_SET_PDEATHSIG, ServerReport, ServerSettings, Unavailable

if TYPE_CHECKING:
    from grader.sandbox.linux import Sandbox
    from grader.sandbox.other_user import OtherUser

_SETTINGS_BYTES = 1 << 18
_prctl = ctypes.CDLL(None).prctl


def main() -> NoReturn:
    server = socket.socket(fileno=os.dup(0))
    site.setquit()  # `exit()` and `help()`, which -S left out
    site.sethelper()
    with suppress(Exception):  # if this import fails, `_prepare_sandbox` reports the cause
        import_module("grader.sandbox.linux")
    if not (first_message := server.recv(_SETTINGS_BYTES)):  # the host ended without using this
        os._exit(0)
    settings: ServerSettings = json.loads(first_message)
    # Warming up makes temporary files. The host may clean the folder above at any time.
    os.chdir(settings["work"])
    sandbox: Sandbox | OtherUser | None
    sandbox, report = _prepare_sandbox(settings) if settings["confine"] else (None, {})
    if sandbox is None and settings["user"]:
        from grader.sandbox.other_user import OtherUser

        sandbox = OtherUser(settings["user"])
        temporary = os.path.dirname(os.path.dirname(settings["work"]))
        report["user_fault"] = sandbox.self_test(settings["private"], temporary)
    # The checks can be collected once this report is out, so the slow imports come after it.
    with suppress(OSError):  # the loop below finds out that the launcher has gone
        server.send(json.dumps(report).encode())
    gc.disable()  # imports leave no garbage, so collecting would waste time
    from grader.running.student.main import choose_end

    choose_end(settings["end"])
    if settings["libraries"]:
        _preload(settings["libraries"], settings["work"])
    os.chdir("..")
    gc.freeze()
    gc.enable()
    children: dict[socket.socket, int] = {}
    highest = 32  # above what this process has opened for itself
    try:
        while True:
            ready = select.select([server, *children], [], [])[0]
            # End old children first, so that none of them can see the next student's files.
            controls = [each for each in ready if each is not server]
            for control in controls:
                if number := _signal_asked_for(control):
                    _signal(children[control], number)
                else:
                    _end(children.pop(control), control)
            if not controls:
                message, pipes, _, _ = socket.recv_fds(server, 16, 5)
                if not message:
                    break
                highest = max(highest, *pipes)
                control = socket.socket(fileno=pipes[-1])
                try:
                    answer = children[control] = _fork(pipes, highest, settings["code"], sandbox)
                except OSError as error:
                    answer = -(error.errno or errno.EAGAIN)
                for pipe in pipes[:-1]:
                    os.close(pipe)
                with suppress(OSError):
                    control.send(b"%d" % answer)
    finally:
        for control, pid in children.items():
            _end(pid, control)
        # The launcher's process cannot do this if it was killed, or if it is confined.
        from grader.sandbox.folders import remove_folder

        remove_folder(os.path.dirname(settings["work"]))
        os._exit(0)


def _preload(libraries: list[str], work: str) -> None:
    """Import slow libraries. If one fails, the student's own import will say why."""
    import tempfile

    from grader.model.notebooks import shell
    from grader.util.text import load_the_decoder

    # Matplotlib must not read the user's settings, and needs a folder that stays writable.
    os.environ.update(MPLBACKEND="agg", MPLCONFIGDIR=os.path.join(work, "tmp"))
    for name in libraries:
        with suppress(Exception):
            import_module(name)
    if "IPython" in libraries:
        shell.interpreter()
    if "chardet" in libraries:
        load_the_decoder()
    tempfile.tempdir = None


def _prepare_sandbox(settings: ServerSettings) -> tuple[Sandbox | None, ServerReport]:
    try:
        from grader.sandbox.linux import Sandbox

        sandbox = Sandbox(
            [settings["code"], *settings["readable"]], settings["work"], settings["private"]
        )
        leak = sandbox.self_test()
        return sandbox, {"measures": sandbox.measures(), "landlock": sandbox.version, "leak": leak}
    except Unavailable as reason:
        return None, {"unavailable": str(reason)}
    except (BlockingIOError, ChildProcessError):  # the machine's trouble, which may pass
        os._exit(1)
    except Exception as error:  # an odd kernel or build of Python; `process` still works
        return None, {"unavailable": f"it could not be set up ({error!r})"}


def _fork(pipes: list[int], highest: int, code: str, sandbox: Sandbox | OtherUser | None) -> int:
    from grader.running.student.main import serve_checks

    pid = os.fork()
    if pid:
        return pid
    try:
        os.setsid()
        _prctl(PR_SET_PDEATHSIG, signal.SIGKILL, 0, 0, 0)
        if sandbox:
            sandbox.enter()
        for descriptor in range(3, highest + 1):
            if descriptor not in pipes:
                os.closerange(descriptor, descriptor + 1)
        requests, replies, lifeline, stack_dump, control = pipes
        serve_checks(requests, replies, lifeline, stack_dump, code, control)
    finally:
        os._exit(70)


def _signal_asked_for(control: socket.socket) -> int:
    """Return 0 if the other end has closed."""
    with suppress(OSError):
        return int.from_bytes(control.recv(1))
    return 0


def _signal(pid: int, number: int) -> None:
    with suppress(OSError):
        os.kill(pid, number)
        if number == signal.SIGKILL:
            os.killpg(pid, number)


def _end(pid: int, control: socket.socket) -> None:
    _signal(pid, signal.SIGKILL)
    status = os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])
    with suppress(OSError), control:
        control.send(b"%d" % status)
