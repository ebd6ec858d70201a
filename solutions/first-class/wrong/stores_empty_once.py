# caught-by: test_empty
# advice: `empty` is still False after the last marker is taken. It should look at `self.markers`
#   each time that it is read.
class Pile:

    def __init__(self, markers: int) -> None:
        self.markers = markers
        self.was_empty = markers == 0

    def take(self, count: int) -> None:
        if count < 1 or count > 3 or count > self.markers:
            raise ValueError("you cannot take that number of markers")
        self.markers = self.markers - count

    @property
    def empty(self) -> bool:
        return self.was_empty
