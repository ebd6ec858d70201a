# caught-by: test_every_refused_take
# advice: You raise the exception, but the pile has already changed. Test `count` before you
#   change `self.markers`.
class Pile:

    def __init__(self, markers: int) -> None:
        self.markers = markers

    def take(self, count: int) -> None:
        self.markers = self.markers - count
        if count < 1 or count > 3 or self.markers < 0:
            raise ValueError("you cannot take that number of markers")

    @property
    def empty(self) -> bool:
        return self.markers == 0
