# caught-by: test_empty
# advice: Put the line `@property` above `def empty`. Then `pile.empty` works without brackets.
class Pile:

    def __init__(self, markers: int) -> None:
        self.markers = markers

    def take(self, count: int) -> None:
        if count < 1 or count > 3 or count > self.markers:
            raise ValueError("you cannot take that number of markers")
        self.markers = self.markers - count

    def empty(self) -> bool:
        return self.markers == 0
