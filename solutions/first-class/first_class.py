"""Your first class."""


class Pile:
    """A pile of markers. Players take 1, 2 or 3 markers at a time."""

    def __init__(self, markers: int) -> None:
        self.markers = markers

    def take(self, count: int) -> None:
        """Remove `count` markers. If that is not allowed, raise ValueError and change nothing."""
        if count < 1 or count > 3 or count > self.markers:
            raise ValueError("you cannot take that number of markers")
        self.markers = self.markers - count

    @property
    def empty(self) -> bool:
        """Return True if no markers are left, and False otherwise."""
        return self.markers == 0
