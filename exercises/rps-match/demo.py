"""Play your `Match` against the computer or a second person, with three moves or five."""

import random
import sys
from collections.abc import Sequence

from game_rules import CLASSIC, LIZARD_SPOCK
from match import ComputerPlayer, HumanPlayer, Match
from rps_prompts import ask, ask_best_of

ADVICE = "Run the checks to learn more."


class Dealer:
    """Deals from a shuffled pack that has each move twice. Counting cards will help you."""

    def __init__(self, moves: Sequence[str]) -> None:
        self.moves = moves
        self.pack: list[str] = []

    def choose(self, history: list[str]) -> str:
        if not self.pack:
            self.pack = [*self.moves, *self.moves]
            random.shuffle(self.pack)
        return self.pack.pop()


def main() -> None:
    rules = CLASSIC if ask("How many moves?", ("3", "5"), default="3") == "3" else LIZARD_SPOCK
    two_people = ask("Against whom?", ("computer", "human"), default="computer") == "human"
    best_of = ask_best_of()
    names = ("Player 1", "Player 2" if two_people else "The computer")
    first = HumanPlayer(names[0])
    humans = {names[0]: first}
    second: HumanPlayer | ComputerPlayer
    if two_people:
        second = humans[names[1]] = HumanPlayer(names[1])
        print("Your typing is hidden, so that the other player cannot see your move.")
    else:
        second = ComputerPlayer(names[1], Dealer(rules.moves))
        print("The computer takes its moves from mixed cards. Each move is on two cards.")

    match = Match(rules, first, second, best_of)
    verdicts = {"win": f"{names[0]} wins", "lose": f"{names[1]} wins", "draw": "a draw"}
    wins = 0
    while not match.over:
        if wins > best_of:
            sys.exit(f"After {wins} won rounds the match should be over, but is not. {ADVICE}")
        for name, human in humans.items():
            human.submit(ask(name, rules.moves, secret=two_people))
        played = match.play_round()
        if getattr(played, "outcome", None) not in list(verdicts):
            sys.exit(f"play_round() did not return a Round with an outcome. {ADVICE}")
        wins += played.outcome != "draw"
        verdict = verdicts[played.outcome]
        print(f"{played.first} against {played.second}: {verdict}. Score {match.score}.")
    if match.winner not in names:
        sys.exit(f"The match is over, but its winner is {match.winner!r}. {ADVICE}")
    print(f"{match.winner} wins the match.")


if __name__ == "__main__":
    main()
