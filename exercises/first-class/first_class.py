"""Your first class. Replace each `pass` with your own code."""


class Pile:
    """A pile of markers. Players take 1, 2 or 3 markers at a time."""

    def __init__(self, markers: int) -> None:
        """Store the number of markers in the attribute `markers`."""
        pass

    def take(self, count: int) -> None:
        """Remove `count` markers. If that is not allowed, raise ValueError and change nothing."""
        pass

    @property
    def empty(self) -> bool:
        """Return True if no markers are left, and False otherwise."""
        pass


if __name__ == "__main__":
    example = Pile(3)
    example.take(3)
    print("After taking 3 of 3 markers, empty should be True. It is", example.empty)
