"""A best-of-N match between two players, human or computer."""

from typing import Protocol

from game_rules import CLASSIC, GameRules


class Strategy(Protocol):
    """For type hints only: a strategy is any object with this method."""

    def choose(self, history: list[str], /) -> str: ...


class HumanPlayer:
    """Plays the move that was submitted."""

    def __init__(self, name: str) -> None:
        self.name = name

    def submit(self, move: str) -> None:
        """Keep `move` for the next round only."""

    def choose(self, opponent_history: list[str]) -> str:
        """Return the submitted move. Raise RuntimeError if there is none."""
        return "not written yet"


class ComputerPlayer:
    """Plays what its strategy chooses."""

    def __init__(self, name: str, strategy: Strategy) -> None:
        self.name = name

    def choose(self, opponent_history: list[str]) -> str:
        """Return the strategy's move for this history."""
        return "not written yet"


Player = HumanPlayer | ComputerPlayer


class Round:
    """One finished round. Make it a record that cannot be changed."""

    first: str
    second: str
    outcome: str


class Match:
    """Rounds are played until one player has `best_of // 2 + 1` wins."""

    def __init__(self, rules: GameRules, first: Player, second: Player, best_of: int) -> None:
        """Raise ValueError unless `best_of` is odd and positive."""

    def play_round(self) -> Round:
        """Collect both moves, record the round and return it. README.md says what to refuse."""
        return Round()

    @property
    def rounds(self) -> tuple[Round, ...]:
        """The rounds so far, oldest first."""
        return ()

    @property
    def score(self) -> tuple[int, int]:
        """The first player's wins and the second player's."""
        return (0, 0)

    @property
    def over(self) -> bool:
        """Whether a player has won the match."""
        return False

    @property
    def winner(self) -> str | None:
        """The name of the player who has won the match, or None."""
        return None


if __name__ == "__main__":
    left, right = HumanPlayer("Left"), HumanPlayer("Right")
    game = Match(CLASSIC, left, right, 1)
    left.submit("paper")
    right.submit("rock")
    game.play_round()
    print("After paper against rock, the score is", game.score, "and the winner is", game.winner)
