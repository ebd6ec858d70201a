# caught-by: test_take
# advice: The pile does not change. Store the new number in `self.markers`. The object does not
#   remember a variable without `self.`.
class Pile:

    def __init__(self, markers: int) -> None:
        self.markers = markers

    def take(self, count: int) -> None:
        if count < 1 or count > 3 or count > self.markers:
            raise ValueError("you cannot take that number of markers")
        markers = self.markers - count

    @property
    def empty(self) -> bool:
        return self.markers == 0
