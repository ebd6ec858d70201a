"""Run the commands in a plan, a few at a time, and print what they cost together.

This is a process of its own for two reasons. Linux hands it every orphan below it, so detached
descendants are counted. And it is small: a child's peak memory starts at its parent's.
"""

import ctypes
import json
import os
import resource
import signal
import sys
import time

PR_SET_CHILD_SUBREAPER = 36
SECONDS_FOR_COMMANDS = 900
SECONDS_FOR_ORPHANS = 15


def start(arguments: list[str], folder: str, output: str) -> int:
    os.chdir(folder)
    create = os.O_WRONLY | os.O_CREAT | os.O_TRUNC
    files = [
        (os.POSIX_SPAWN_OPEN, 0, os.devnull, os.O_RDONLY, 0),
        (os.POSIX_SPAWN_OPEN, 1, output + ".out", create, 0o644),
        (os.POSIX_SPAWN_OPEN, 2, output + ".err", create, 0o644),
    ]
    return os.posix_spawn(arguments[0], arguments, os.environ, file_actions=files)


def give_up(*_: object) -> None:
    while True:  # each death hands us the next generation
        with open(f"/proc/self/task/{os.getpid()}/children") as listing:
            children = listing.read().split()
        if not children:
            sys.exit("A command took too long, or left a process running.")
        for child in map(int, children):
            os.kill(child, signal.SIGKILL)
            os.waitpid(child, 0)


def main(plan: str, at_once: int) -> None:
    if ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0):
        sys.exit("This system cannot adopt orphans, so CPU time would be too low.")
    with open(plan) as file:
        waiting = json.load(file)[::-1]
    signal.signal(signal.SIGALRM, give_up)
    signal.alarm(SECONDS_FOR_COMMANDS)
    running: set[int] = set()
    began = time.perf_counter()
    while waiting or running:
        while waiting and len(running) < at_once:
            running.add(start(*waiting.pop()))
        running.discard(os.wait()[0])
    wall = time.perf_counter() - began
    signal.alarm(SECONDS_FOR_ORPHANS)
    try:
        while True:
            os.wait()
    except ChildProcessError:
        used = resource.getrusage(resource.RUSAGE_CHILDREN)
    print(json.dumps([wall, used.ru_utime + used.ru_stime, used.ru_maxrss * 1024]))


if __name__ == "__main__":
    main(sys.argv[1], int(sys.argv[2]))
