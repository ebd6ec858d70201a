"""Print the seconds that one msgpack round trip takes, over pipes to a second Python process."""

import os
import subprocess
import sys
import time

from msgspec import msgpack

encode, decode = msgpack.Encoder().encode, msgpack.Decoder().decode


def serve() -> None:
    while message := os.read(0, 65536):
        os.write(1, encode(decode(message)[0]))


def ask(calls: int) -> None:
    command = [sys.executable, __file__]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as server:
        assert server.stdin and server.stdout
        out, back = server.stdin.fileno(), server.stdout.fileno()
        board = tuple("X   O   X")
        for _ in range(2):  # the first round warms up
            began = time.perf_counter()
            for _ in range(calls):
                os.write(out, encode(board))
                assert decode(os.read(back, 65536)) == "X"
        print((time.perf_counter() - began) / calls)


if __name__ == "__main__":
    if sys.argv[1:]:
        ask(int(sys.argv[1]))
    else:
        serve()
