"""What the fuzzers share: how an input is changed, and what counts as a finding.

    pip install atheris
    nice python benchmarks/fuzz_wire.py [CORPUS_FOLDER] [-max_total_time=600]

A decoder may refuse any input. A finding is a crash, an input that takes 10 s or 2 GB, an error
that its caller does not expect, or an attempt to unpickle, start a program, write a file or use the
network. libFuzzer saves that input, and running the fuzzer on the saved file repeats it.
"""

import os
import random
import sys
import tempfile
from pathlib import Path

import atheris
from msgspec import msgpack

FORBIDDEN = ("pickle.", "subprocess.", "socket.", "os.system", "os.exec", "os.posix_spawn")
ATOMS = [
    *(None, True, False, 0, 1, -1, 2, 255, 10**6, 2**24, 2**31, 2**63 - 1, -(2**63), 2**64 - 1),
    *(0.5, -1.0, 1e308, float("inf"), float("nan"), "", "a", "é\0\x1b", "__class__", "9" * 5000),
    *(b"", b"\xff" * 8, b"\0" * 16, [], {}),
]


def places(tree):
    """Yield (container, key) for every value inside a decoded message."""
    keys = range(len(tree)) if type(tree) is list else list(tree) if type(tree) is dict else ()
    for key in keys:
        yield tree, key
        yield from places(tree[key])


def tree_mutator(examples):
    """Return a function that changes one value of a message, and keeps it valid MessagePack.

    Changing bytes alone would seldom get past the first step of a decoder.
    """
    pieces = [owner[key] for each in examples for owner, key in places(msgpack.decode(each))]
    pieces = list(dict.fromkeys(map(msgpack.encode, pieces)))
    tags = sorted({key for piece in pieces for _, key in places([msgpack.decode(piece)])}, key=str)

    def change(tree, choose):
        owner, key = choose.choice(list(places(tree)))
        old, piece = owner[key], msgpack.decode(choose.choice(pieces))
        way = choose.randrange(8)
        if way == 0:
            del owner[key]
        elif way == 1 and type(owner) is list:
            owner.insert(key, choose.choice([old, piece]))
        elif way == 1:
            owner[choose.choice(tags)] = owner.pop(key)
        elif way < 5 and type(old) is bytes:
            owner[key] = atheris.Mutate(old, len(old) + 8)
        elif way < 5 and type(old) is str:
            owner[key] = atheris.Mutate(old.encode(), len(old) + 12).decode(errors="ignore")
        elif way < 4 and type(old) is int:
            owner[key] = old + choose.choice([-2, -1, 1, 2])
        else:
            owner[key] = choose.choice(ATOMS) if way % 2 else piece
        return msgpack.encode(tree)

    def mutate(data, max_size, seed):
        choose = random.Random(seed)
        if choose.random() < 0.9:
            try:
                return change(msgpack.decode(data), choose)[:max_size]
            except (ValueError, IndexError, TypeError, OverflowError, RecursionError):
                pass
        return atheris.Mutate(data, max_size)

    return mutate


def fuzz(decode, examples):
    """Run `decode` on inputs that grow out of the honest `examples`, until the time is up."""
    attempts = None

    def audit(event, args):
        is_write = event == "open" and args[2] & os.O_CREAT
        if attempts is not None and (is_write or event.startswith(FORBIDDEN)):
            attempts.append((event, args))
            raise PermissionError(event)

    def run_one(data):
        nonlocal attempts
        attempts = found = []
        try:
            decode(data)
        finally:
            attempts = None
        assert not found, found

    sys.dont_write_bytecode = True
    sys.addaudithook(audit)
    arguments = sys.argv[1:]
    paths = [Path(each) for each in arguments if not each.startswith("-")]
    if not paths:
        paths = [Path(tempfile.mkdtemp(prefix="corpus-"))]
        arguments.append(str(paths[0]))
    if not paths[0].is_file():
        paths[0].mkdir(parents=True, exist_ok=True)
        for number, example in enumerate(examples):
            (paths[0] / f"example-{number}").write_bytes(example)
    defaults = "-max_total_time=600 -timeout=10 -rss_limit_mb=2048 -max_len=16384 -len_control=0"
    command = [sys.argv[0], *defaults.split(), "-print_final_stats=1", *arguments]
    atheris.Setup(command, run_one, custom_mutator=tree_mutator(examples))
    atheris.Fuzz()
