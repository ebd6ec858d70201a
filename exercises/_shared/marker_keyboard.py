"""Play trail markers from a script, in place of a person at the keyboard."""

from collections.abc import Callable, Iterable
from unittest import mock

import pytest


def play_with(
    play: Callable[..., object], lines: Iterable[str], *pile: int
) -> tuple[object, list[str]]:
    """Call `play(*pile)` with `lines` to type. Return its result and the lines that it read."""
    waiting = iter(lines)
    typed: list[str] = []

    def type_a_line(prompt: object = "") -> str:
        line = next(waiting, None)
        if line is None:
            pytest.fail(f"The human typed {typed}. The game should be over, but play asked again.")
        print(f"{prompt}{line}")
        typed.append(line)
        return line

    with mock.patch("builtins.input", type_a_line):
        return play(*pile), typed


def check_game(play: Callable[..., object], pile: int, lines: list[str], winner: str) -> None:
    """The game must read exactly these lines, and end with this winner."""
    got, typed = play_with(play, lines, pile)
    assert got == winner, f"The human typed {typed}."
    if typed != lines:
        pytest.fail(f"The human wanted to type {lines}, but the game ended after {typed}.")
