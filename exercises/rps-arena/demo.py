"""Watch your bot spar, then try to beat it yourself."""

import random
import sys

from bot import Bot
from rps_charts import returns_chart
from sparring import (
    MOVES,
    Cycle,
    Dodger,
    IllegalMove,
    Player,
    legal,
    match_return,
    payoff,
    play_match,
)

LETTERS = {move[0]: move for move in MOVES}


def spar() -> None:
    partners: dict[str, Player] = {
        "always rock": Cycle("rock"),
        "rock, paper, scissors": Cycle(*MOVES),
        "rock, rock, paper": Cycle("rock", "rock", "paper"),
        "Dodger": Dodger(random.Random()),
        "a copy of your bot": Bot(random.Random()),
    }
    returns = {
        name: match_return(play_match(Bot(random.Random()), partner))
        for name, partner in partners.items()
    }
    text, _ = returns_chart(returns, 1000)
    print(f"Your bot's wins minus losses in 1,000 throws against:\n\n{text}\n")


def ask_for_moves() -> list[str]:
    """Return the moves on the next usable line, or none to stop."""
    while True:
        line = "".join(input("Your move: ").lower().split())
        if line in ("q", "quit"):
            return []
        if line in MOVES:
            return [line]
        if line and all(letter in LETTERS for letter in line):
            return [LETTERS[letter] for letter in line]
        print("Type r, p or s, or q to stop.")


def duel() -> None:
    print("Now you play. Type r, p or s, or several moves such as rrpsp. Type q to stop.")
    bot = Bot(random.Random())
    results: list[int] = []
    last = None
    while moves := ask_for_moves():
        for move in moves:
            reply = legal(bot.choose(last), last, len(results) + 1)
            results.append(payoff(move, reply))
            last = move
            verdict = ("the bot wins", "a tie", "you win")[results[-1] + 1]
            print(f"  you {move:8}  bot {reply:8}  {verdict:12}  your lead {sum(results):+}")
    print(f"You won {results.count(1)}, tied {results.count(0)} and lost {results.count(-1)}.")


if __name__ == "__main__":
    try:
        spar()
        duel()
    except IllegalMove as error:
        sys.exit(str(error))
