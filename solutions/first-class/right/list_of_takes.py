class Pile:
    def __init__(self, markers):
        self.start = markers
        self.takes = []

    @property
    def markers(self):
        return self.start - sum(self.takes)

    def take(self, count):
        if count not in range(1, min(3, self.markers) + 1):
            raise ValueError(count)
        self.takes.append(count)
        return self.markers

    @property
    def empty(self):
        return not self.markers
