"""Games, the console and a student's own file. Firefox is set up so that it cannot pause Python."""

import pytest
from support import ROOT
from support.web_site import Page, plain_host

pytestmark = [pytest.mark.slow, pytest.mark.timeout(600)]

FIRST_EMPTY = "def best_move(board):\n    return board.index(' ')\n"
LEFTMOST = "from grid import legal_moves\ndef best_move(board):\n    return legal_moves(board)[0]\n"
OWN_PROGRAM = """
import os, random, secrets
def triple(n):
    return 3 * n
if __name__ == "__main__":
    random.seed()
    drawn = random.random(), random.Random().random(), secrets.token_hex()
    print("<b>", drawn)
    os.remove("test_examples.py")
    while True:
        try:
            number = int(input("Number? "))
            break
        except:
            pass
    print(drawn, triple(number))
    print(number / 0)
"""
CHANGES = "import time\nprint(time.time())\ninput()\n"


@pytest.fixture
def page(course_site, browser):
    with plain_host(course_site) as (address, _):
        yield Page(browser, address)


def choose(page, *answers):
    for answer in answers:
        page.click(f"#game button[value='{answer}']")


def test_a_student_plays_the_games_and_tries_their_own_code(page):
    """This is one story, because Python takes seconds to start."""
    for part in (watch_the_runner, play_on_boards, run_a_file, use_the_console):
        part(page)


def watch_the_runner(page):
    page.open("ridge-runner")
    page.paste((ROOT / "solutions/ridge-runner/policy.py").read_text("utf-8"))
    page.click("#play")
    page.expect("#caption", "Course 1, position")
    page.click("#pause")
    paused = page.text("#caption")
    page.click("#forward")
    assert page.text("#caption") != paused
    page.click("#back")
    assert page.text("#caption") == paused
    assert page.browser.run("return document.getElementById('picture').naturalWidth")
    assert page.browser.barriers() == []
    page.enter("7")
    page.expect("#caption", "Course 7")
    page.click("#last")
    assert "Course 7. Finished" in page.text("#caption")

    page.paste("def policy(seen):\n    return 'hop'\n")
    assert page.browser.all("#output.outdated")
    page.click("#play")
    page.expect("#caption", "The runner hit")
    assert "last saw {'distance'" in page.text("#caption") and "'hop'" in page.text("#caption")


def play_on_boards(page):
    page.open("ttt-unbeatable")
    page.paste(FIRST_EMPTY)
    page.click("#play")
    choose(page, 6)
    page.expect("#screen", "takes cell 0")
    assert page.browser.barriers() == []
    choose(page, 7, 8)
    page.expect("#screen", "You win")
    assert page.text("#screen").count("takes cell") == 2
    page.click("#play")
    choose(page, "O", 4, 5)
    page.expect("#screen", "Your program wins")
    page.click("#play")
    choose(page, "proof")
    page.expect("#screen", "loses as O after the moves 0, 1, 3, 2, 6")
    page.click("#last")
    assert "takes cell 6, and wins" in page.text("#caption")

    page.open("connect-four")
    page.paste(LEFTMOST)
    page.click("#play")
    choose(page, 3, 3, 3, 3)
    page.expect("#screen", "You win")
    page.click("#play")
    choose(page, "O", 3, 3, 3)
    page.expect("#screen", "Your program wins")


def run_a_file(page):
    page.open("first-if")
    page.paste(CHANGES)
    page.click("#file")
    page.enter("")
    page.expect("#screen", "has ended")
    can_pause = page.browser.run("return 'Suspending' in WebAssembly")
    assert can_pause == (page.browser.driver.name != "firefox")
    assert ("cannot pause" in page.text("#screen")) != can_pause

    page.paste(OWN_PROGRAM)
    page.click("#file")
    page.enter("five")
    page.enter("5")
    page.expect("#screen", "ZeroDivisionError")
    first, _, _, last, *error = page.text("#screen").splitlines()
    assert last == f"{first.removeprefix('<b> ')} 15"
    assert "print(number / 0)" in "".join(error)
    assert "0 of" in page.run() and not page.browser.all("#result .fault")


def use_the_console(page):
    page.click("#console")
    for line in ("x = triple(2)", "for n in 1, 2:", "    x += n", "", "x", "1 +", "triple(None)"):
        page.enter(line)
    page.expect("#screen", "TypeError")
    shown = page.text("#screen")
    assert ">>> x\n9\n" in shown and "SyntaxError" in shown and "/tmp" not in shown
    page.enter("print('going'); exec('while True: pass')")
    page.expect("#screen", "\ngoing")
    page.click("#stop")
    page.expect("#screen", "Stopped.")
    page.click("#console")
    page.enter("triple(14)")
    page.expect("#screen", "42")
