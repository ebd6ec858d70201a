import abc
import dataclasses
import enum


class TooSmall(Exception):
    pass


@dataclasses.dataclass
class Point:
    x: float
    y: float


class Side(enum.Enum):
    LEFT = 1
    RIGHT = 2


class Figure(abc.ABC):
    @abc.abstractmethod
    def area(self): ...

    def twice(self):
        return 2 * self.area()
