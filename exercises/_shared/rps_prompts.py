"""Questions that the rock, paper, scissors demos ask at the keyboard."""

import getpass
import sys
from collections.abc import Sequence


def ask(question: str, options: Sequence[str], default: str = "", secret: bool = False) -> str:
    """Ask until the answer is one of `options`. Enter alone gives `default`, if there is one."""
    read = getpass.getpass if secret and sys.stdin.isatty() else input
    suggestion = f" [{default}]" if default else ""
    while True:
        answer = read(f"{question} ({', '.join(options)}){suggestion}: ").strip().lower() or default
        if answer in options:
            return answer
        print(f"Please type one of: {', '.join(options)}.")


def ask_best_of() -> int:
    """Ask for the length of a match."""
    while True:
        answer = input("Best of how many? [3]: ").strip() or "3"
        if answer.isdecimal() and len(answer) <= 3 and int(answer) % 2 == 1:
            return int(answer)
        print("Please type an odd number from 1 to 999.")


def play_again() -> bool:
    return ask("Again?", ("y", "n"), default="y") == "y"
