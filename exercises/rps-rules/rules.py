"""The rules of any fair game like rock, paper, scissors."""


class Rules:
    """A game, made from a dictionary of each move and the set of moves that it beats."""

    def __init__(self, beats: dict[str, set[str]]) -> None:
        """Raise ValueError unless `beats` is a sound and fair game: see README.md."""
        self.moves: tuple[str, ...] = ()

    def outcome(self, a: str, b: str) -> str:
        """Return "win", "lose" or "draw" for the player of `a`. ValueError for a non-move."""
        return "not written yet"

    def counters(self, move: str) -> set[str]:
        """Return the moves that beat `move`. ValueError for a non-move."""
        return set()


# Fill in these two tables before you make Rules refuse bad ones.
CLASSIC = Rules({})
LIZARD_SPOCK = Rules({})


if __name__ == "__main__":
    print("The moves:", CLASSIC.moves)
    print("paper against rock:", CLASSIC.outcome("paper", "rock"))
