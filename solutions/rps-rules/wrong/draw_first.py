# caught-by: test_non_moves
# advice: You return "draw" before you test whether the arguments are moves. What should
#   `outcome("banana", "banana")` do?
from itertools import combinations


def check_table(beats: dict[str, set[str]]) -> None:
    """Raise ValueError unless `beats` is a sound and fair game."""
    for move, beaten in beats.items():
        if move in beaten:
            raise ValueError(f"{move} beats itself")
        for loser in beaten:
            if loser not in beats:
                raise ValueError(f"{move} beats {loser}, which is not a move")
    for a, b in combinations(beats, 2):
        if (b in beats[a]) == (a in beats[b]):
            raise ValueError(f"exactly one of {a} and {b} must beat the other")
    if len({len(beaten) for beaten in beats.values()}) != 1:
        raise ValueError("the moves do not all beat equally many")


class Rules:
    """A game, made from a dictionary of each move and the set of moves that it beats."""

    def __init__(self, beats: dict[str, set[str]]) -> None:
        check_table(beats)
        self.moves = tuple(beats)
        self._beats = {move: set(beaten) for move, beaten in beats.items()}

    def outcome(self, a: str, b: str) -> str:
        """Return "win", "lose" or "draw" for the player of `a`."""
        if a == b:
            return "draw"
        self._check_move(a)
        self._check_move(b)
        return "win" if b in self._beats[a] else "lose"

    def counters(self, move: str) -> set[str]:
        """Return the moves that beat `move`."""
        self._check_move(move)
        return {other for other in self.moves if move in self._beats[other]}

    def _check_move(self, move: str) -> None:
        if move not in self.moves:
            raise ValueError(f"{move!r} is not a move")


CLASSIC = Rules({"rock": {"scissors"}, "paper": {"rock"}, "scissors": {"paper"}})
LIZARD_SPOCK = Rules(
    {
        "rock": {"scissors", "lizard"},
        "paper": {"rock", "spock"},
        "scissors": {"paper", "lizard"},
        "lizard": {"spock", "paper"},
        "spock": {"scissors", "rock"},
    }
)
