# caught-by: test_two_piles
# advice: All your piles share one number. Store the number in `self.markers`, not in the class or
#   in a global variable.
class Pile:

    def __init__(self, markers: int) -> None:
        Pile.markers = markers

    def take(self, count: int) -> None:
        if count < 1 or count > 3 or count > Pile.markers:
            raise ValueError("you cannot take that number of markers")
        Pile.markers = Pile.markers - count

    @property
    def empty(self) -> bool:
        return Pile.markers == 0
