"""Notice a check whose status could depend on two NumPy arrays sharing their memory.

If the student's code returns a slice of its argument, the check gets a copy of that slice. The
difference shows only if the check then changes one of the two arrays, or asks about their memory.
"""

from __future__ import annotations

from collections import deque
from types import CodeType
from typing import Any

from grader.check_process.callers import names_in

NOT_SHARED = (
    "The code returned a view of another array, and a guarded check gets a copy of that view."
)
_MEMORY_READERS = frozenset({"shares_memory", "may_share_memory", "base", "owndata", "ctypes"})
_MOST_ARRAYS = 100


class ArrayViews:
    """The last views that one check has received, and the arrays that they are views of."""

    def __init__(self) -> None:
        self._new: list[Any] = []
        self._digests: deque[tuple[Any, int]] = deque(maxlen=_MOST_ARRAYS)

    def add(self, view: Any, base: Any) -> None:
        self._new += [view, base]

    def remember(self) -> None:
        """Note what the new arrays hold. Their call has ended, so its own changes do not count."""
        while self._new:
            array = self._new.pop()
            self._digests.append((array, hash(array.tobytes())))

    def matter_to(self, check: CodeType) -> bool:
        """Tell whether a check may have noticed that it has copies."""
        self.remember()
        return bool(self._digests and names_in(check) & _MEMORY_READERS) or any(
            hash(array.tobytes()) != digest for array, digest in self._digests
        )
