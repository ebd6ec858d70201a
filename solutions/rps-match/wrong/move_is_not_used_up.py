# caught-by: test_human_must_submit
# advice: If a human does not submit a new move, your code plays the old move again. What should
#   happen to a move after it is played?
from dataclasses import dataclass
from typing import Protocol

from game_rules import CLASSIC, GameRules


class Strategy(Protocol):
    """For type hints only: a strategy is any object with this method."""

    def choose(self, history: list[str], /) -> str: ...


class HumanPlayer:
    """Plays the move that was submitted."""

    def __init__(self, name: str) -> None:
        self.name = name
        self._move: str | None = None

    def submit(self, move: str) -> None:
        self._move = move

    def choose(self, opponent_history: list[str]) -> str:
        if self._move is None:
            raise RuntimeError(f"{self.name} has not submitted a move")
        return self._move


class ComputerPlayer:
    """Plays what its strategy chooses."""

    def __init__(self, name: str, strategy: Strategy) -> None:
        self.name = name
        self._strategy = strategy

    def choose(self, opponent_history: list[str]) -> str:
        return self._strategy.choose(opponent_history)


Player = HumanPlayer | ComputerPlayer


@dataclass(frozen=True)
class Round:
    """One finished round. The outcome is for the first player."""

    first: str
    second: str
    outcome: str


class Match:
    """Only `rounds` ever changes: the score and the winner are worked out from it."""

    def __init__(self, rules: GameRules, first: Player, second: Player, best_of: int) -> None:
        if best_of % 2 == 0:
            raise ValueError("best_of must be odd")
        if best_of < 0:
            raise ValueError("best_of must be positive")
        self._rules = rules
        self._first = first
        self._second = second
        self._wins_needed = best_of // 2 + 1
        self.rounds: tuple[Round, ...] = ()

    def play_round(self) -> Round:
        if self.over:
            raise RuntimeError("the match is over")
        a = self._first.choose([played.second for played in self.rounds])
        b = self._second.choose([played.first for played in self.rounds])
        latest = Round(a, b, self._rules.outcome(a, b))
        self.rounds += (latest,)
        return latest

    @property
    def score(self) -> tuple[int, int]:
        outcomes = [played.outcome for played in self.rounds]
        return outcomes.count("win"), outcomes.count("lose")

    @property
    def over(self) -> bool:
        return self._wins_needed in self.score

    @property
    def winner(self) -> str | None:
        if not self.over:
            return None
        first_wins, _ = self.score
        return self._first.name if first_wins == self._wins_needed else self._second.name
