"""Keep a matrix of +1, 0 and -1. In a fair game, every row adds up to 0."""


class Rules:
    def __init__(self, beats):
        self._names = list(beats)
        self._matrix = [[(b in beats[a]) - (a in beats[b]) for b in beats] for a in beats]
        for move, row in zip(beats, self._matrix, strict=True):
            if row.count(0) != 1 or sum(row) != 0 or row.count(1) != len(beats[move]):
                raise ValueError("bad table")

    @property
    def moves(self):
        return tuple(self._names)

    def outcome(self, a, b):
        return ["draw", "win", "lose"][self._matrix[self._names.index(a)][self._names.index(b)]]

    def counters(self, move):
        return frozenset(other for other in self._names if self.outcome(other, move) == "win")


def from_text(text):
    rows = [row.split() for row in text.split(",")]
    return Rules({move: set(beaten) for move, *beaten in rows})


CLASSIC = from_text("rock scissors, paper rock, scissors paper")
LIZARD_SPOCK = from_text(
    "rock scissors lizard, paper rock spock, scissors paper lizard,"
    "lizard spock paper, spock scissors rock"
)
