"""Our colours reach the terminal. A user's escape codes and CI commands do not."""

import sys

import pytest

from grader.util.terminal import style, write

RED, RESET = "\x1b[31m", "\x1b[0m"


@pytest.fixture
def shown(capsys, monkeypatch):
    def shown(text, is_terminal=True):
        monkeypatch.setattr(sys.stdout, "isatty", lambda: is_terminal)
        write(text)
        return capsys.readouterr().out

    monkeypatch.delenv("NO_COLOR", raising=False)
    monkeypatch.setenv("TERM", "xterm")
    return shown


def test_colour_reaches_a_terminal(shown):
    assert shown(style("a\nb", "red")) == f"{RED}a\nb{RESET}"


def test_a_pipe_gets_no_colour(shown):
    assert shown(style("a", "red"), is_terminal=False) == "a"


def test_an_escape_code_in_coloured_text_is_spelled_out(shown):
    assert shown(style("\x1b[32m\r", "red")) == f"{RED}\\x1b[32m\\r{RESET}"


@pytest.mark.parametrize("command", ["::error::x", "  ::error::x", "##[error]x", "a ##vso[x]"])
def test_a_ci_command_is_defused_wherever_a_colour_begins(shown, command):
    plain = shown(f"first\n{command}", is_terminal=False)
    assert command not in plain.splitlines()
    for cut in range(len(command)):
        coloured = f"first\n{command[:cut]}{style(command[cut:], 'red')}"
        assert shown(coloured, is_terminal=False) == plain


def test_a_defused_line_still_ends_its_colour(shown):
    assert shown(style("a\n::error::x", "red")) == f"{RED}a\n| ::error::x{RESET}"


def test_two_colons_after_a_colour_are_ordinary_text(shown):
    assert shown(style("a.py", "red") + "::test") == f"{RED}a.py{RESET}::test"
